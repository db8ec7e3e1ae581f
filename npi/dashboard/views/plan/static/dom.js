// Builds elements. Children are appended as nodes or as text, never as markup.

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

/** Replaces an element's children. Lists are flattened, and false or null is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

export function classes(flags) {
  return Object.keys(flags).filter((name) => flags[name]).join(" ");
}

export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

export function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Follows the mouse until it is released. `done` learns whether it moved; Escape calls it with null. */
export function drag(start, move, done) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let moved = false;
  const end = (outcome) => {
    listening.abort();
    done(outcome);
  };
  const follow = (event) => {
    moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 3;
    if (moved) move(event);
  };
  window.addEventListener("mousemove", follow, options);
  window.addEventListener("mouseup", () => end(moved), options);
  window.addEventListener("keydown", (event) => event.key === "Escape" && end(null), options);
}

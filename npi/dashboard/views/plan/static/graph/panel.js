// The details of what is chosen: its state and dates, what it waits for, and what waits for it.

import { button, html } from "../dom.js";

export function panelOf(graph) {
  const { chosen, words } = graph.data;
  const close = button("✕", () => graph.choose(""), { class: "plain", "aria-label": "Close the details" });
  const fact = ([name, value]) => html("div", { class: name === "In" && "wide" }, html("small", {}, name), html("b", {}, value));
  const neighbour = (driving) => (each) => {
    const notes = [each.when, each.servers && "servers"].filter(Boolean).join(", ");
    return html("li", {}, graph.item(each), html("small", {}, notes, each.drives && html("em", {}, ` ${driving}`)));
  };
  const side = (title, { listed, more }, driving) => {
    const rest = more > 0 && html("li", {}, `… and ${more.toLocaleString("en")} more`);
    const list = listed.length ? html("ul", {}, listed.map(neighbour(driving)), rest) : html("p", {}, "Nothing.");
    return html("section", { "aria-label": title }, html("h4", {}, title), list);
  };
  return [
    html("header", {}, html("h3", {}, chosen.title), close),
    html("p", { class: "pages" }, html("b", {}, graph.shape(chosen.look), words[chosen.look]), graph.link("Open", ...chosen.page)),
    chosen.notes.map((note) => html("p", { class: "said" }, note)),
    html("div", { class: "figures" }, chosen.facts.map(fact)),
    side("Waits for", chosen.before, "drives it"),
    side("What waits for it", chosen.after, "is driven by it"),
  ];
}

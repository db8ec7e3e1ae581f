// The boxes: a lane for each axis and a column for each phase. A phase that is not open shows only its exits and gate.

import { button, classes, fill, html, svg } from "../dom.js";
import { drawWires } from "./wires.js";

const WIDTH = { lanes: 100, past: 21, closed: 120, open: 276, signoffs: 132 };
const ZOOMS = [1.5, 1.35, 1.2, 1.1, 1, 0.95, 0.9, 0.85];
const WRAPPED_BOX = 42;
const HEADING_HEIGHT = 12;
const NEAR_DAYS = 150;
const FIRST_LANE_ROW = 3;
const BLOCKING = ["failed", "vetoed", "bug"];
const isSignoff = (box) => box.kind === "signoff" || box.kind === "veto";
const isInCell = (box) => !isSignoff(box) && box.kind !== "gate";
const isStacked = (box) => isInCell(box) && box.kind !== "axis";

export class Board {
  /** The ids of the open phases. */
  #open = null;
  /** By the id of a box or an opened task: the element that shows it. */
  #shown = new Map();
  #lastChosen = null;

  constructor(graph) {
    this.graph = graph;
    this.wires = svg("svg", { class: "wires", "aria-hidden": "true" });
    this.grid = html("div", { class: "board", onclick: (event) => event.target.closest("button, a") || graph.choose("") });
    const onscroll = () => this.element.classList.toggle("scrolled", this.element.scrollTop > HEADING_HEIGHT);
    this.element = html("div", { class: "stage", onscroll }, this.grid);
    const resized = new ResizeObserver(() => this.#open && requestAnimationFrame(() => this.#fit()));
    resized.observe(this.element);
    resized.observe(this.grid); // a font that arrives late moves the boxes
  }

  /** At first: the next phase, any that is blocked, and as many more as fit. A choice opens its own phase. */
  openPhases(gateChanged, nodeChanged) {
    const { phases, boxes, chosen, gate } = this.graph.data;
    this.inPhase = Map.groupBy(boxes, (box) => box.phase);
    if (!this.#open) {
      const filled = phases.filter(([id]) => this.inPhase.get(id).length > 1);
      const coming = filled.filter(([, , exited]) => !exited).map(([id]) => id);
      const blocked = coming.filter((id) => this.inPhase.get(id).some((box) => BLOCKING.includes(box.look)));
      this.#open = new Set([...coming.slice(0, 1), ...blocked]);
      // A tall phase keeps the width, so that its boxes take one line each.
      const isTall = (id) => this.inPhase.get(id).filter(isStacked).length * WRAPPED_BOX > this.element.clientHeight;
      for (const id of coming.length ? coming : filled.map(([id]) => id).reverse()) {
        const wider = new Set([...this.#open, id]);
        if (this.#open.size && (this.#width(wider) > this.element.clientWidth || [...wider].some(isTall))) break;
        this.#open = wider;
      }
    }
    if (gateChanged && this.inPhase.get(gate)?.length > 1) this.#open.add(gate);
    const home = nodeChanged && boxes.find((box) => box.id === chosen?.home);
    if (home && home.kind !== "gate") this.#open.add(home.phase);
  }

  /** An exited phase that nothing waits for any more needs only its gate. */
  #mode([id, , exited], open = this.#open) {
    const isLeft = (box) => box.kind === "tasks" && box.look !== "done";
    return open.has(id) ? "open" : exited && !this.inPhase.get(id).some(isLeft) ? "past" : "closed";
  }

  #signoffWidth(phase, open = this.#open) {
    return open.has(phase[0]) && this.inPhase.get(phase[0]).some(isSignoff) ? WIDTH.signoffs : 0;
  }

  #width(open) {
    const widths = this.graph.data.phases.map((phase) => WIDTH[this.#mode(phase, open)] + this.#signoffWidth(phase, open));
    return widths.reduce((sum, width) => sum + width, WIDTH.lanes);
  }

  draw() {
    const { phases, axes, route, ties, stepBoxes, chosen } = this.graph.data;
    const drawn = phases.flatMap((phase) => (this.#mode(phase) === "past" ? [] : this.inPhase.get(phase[0])));
    const used = new Set(drawn.filter(isInCell).map((box) => box.axis));
    const lanes = [...axes, ["", "No axis"]].filter(([id]) => used.has(id));
    const focused = this.grid.contains(document.activeElement) && document.activeElement.dataset.id;
    const next = phases.find(([, , exited]) => !exited);
    const track = (phase) => {
      const mode = this.#mode(phase);
      const share = { past: 0, closed: 1, open: phase === next ? 6 : 5 }[mode];
      return `minmax(${WIDTH[mode]}px, ${share}fr) ${this.#signoffWidth(phase)}px`;
    };
    this.grid.style.gridTemplate = `max-content max-content repeat(${Math.max(1, lanes.length)}, auto) / ${WIDTH.lanes}px ${phases.map(track).join(" ")}`;
    this.grid.style.minWidth = `${this.#width(this.#open)}px`;
    this.grid.classList.toggle("choosing", Boolean(chosen));
    this.#shown = new Map();
    const lane = ([, name], n) => [
      html("div", { class: "lane", style: `grid-row:${FIRST_LANE_ROW + n}` }),
      html("div", { class: "lane-name", style: `grid-row:${FIRST_LANE_ROW + n}` }, name),
    ];
    const empty = !lanes.length && next && html("p", { class: "empty" }, "Give tasks a phase, or add criteria, and they appear here.");
    const columns = phases.map((phase, n) => this.#column(phase, 2 + 2 * n, lanes));
    fill(this.grid, html("div", { class: "corner" }), lanes.map(lane), this.wires, columns, empty);
    for (const id of [...route, ...ties.flat()]) this.#shown.get(id)?.classList.add("driving");
    for (const [element, steps] of Map.groupBy(stepBoxes.keys(), (n) => this.#shown.get(stepBoxes[n]))) {
      if (!element.matches(".past *")) element.append(html("i", { class: "step" }, stepsText(steps.map((n) => n + 1))));
    }
    const near = chosen ? [...homesOf(chosen.before), ...homesOf(chosen.after)] : [];
    for (const id of chosen ? [chosen.home, ...chosen.related, ...near] : []) this.#shown.get(id)?.classList.add("related");
    this.#chosenElement?.setAttribute("aria-current", "true");
    if (focused) this.grid.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    this.graph.drawLegend(new Set([...this.grid.querySelectorAll(".shape")].map((each) => each.dataset.look)));
    this.#fit();
  }

  /** The largest size at which all of it shows, or else its width. It keeps its size while a box is chosen. */
  #fit() {
    const { element, grid } = this;
    const fitsWidth = (zoom) => ((grid.style.zoom = zoom), element.scrollWidth <= element.clientWidth);
    const fits = (zoom) => fitsWidth(zoom) && element.scrollHeight <= element.clientHeight;
    if (!this.graph.data.chosen) {
      const { scrollLeft, scrollTop } = element;
      fill(this.wires);
      const small = ZOOMS.filter((zoom) => zoom <= 1);
      grid.style.zoom = (document.fullscreenElement ? ZOOMS : small).find(fits) ?? small.find(fitsWidth) ?? 1;
      element.scrollTo(scrollLeft, scrollTop);
    }
    this.#drawWires();
  }

  get #chosenElement() {
    const { chosen } = this.graph.data;
    return chosen && (this.#shown.get(chosen.id) ?? this.#shown.get(chosen.home));
  }

  showChosen(focus) {
    const element = this.#chosenElement ?? this.#shown.get(this.#lastChosen);
    this.#lastChosen = this.graph.data.chosen?.home;
    element?.closest(".fold")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    element?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (focus) element?.focus({ preventScroll: true });
  }

  #column(phase, column, lanes) {
    const [id, name] = phase;
    const [mode, boxes] = [this.#mode(phase), this.inPhase.get(id)];
    const at = (rows, offset = 0, span = 1) => `grid-row:${rows};grid-column:${column + offset} / span ${span}`;
    const toggle = () => (this.#open.delete(id) || this.#open.add(id), this.draw());
    const about = { class: `plain phase-name ${mode}`, "aria-expanded": String(mode === "open"), "data-id": `phase ${id}` };
    const gate = this.#box(boxes.find((box) => box.kind === "gate"), mode);
    for (const box of boxes) this.#shown.set(box.id, gate); // until a nearer box is drawn for it
    const band = html("div", { class: `band ${mode}`, style: at("1 / -1", 0, 2) }, this.#pinnedHeading(phase));
    if (mode === "past") {
      const label = button(name, toggle, { ...about, style: at("2 / -1") });
      return [band, html("div", { class: "head past", style: at(1, 0, 2) }, gate), label];
    }
    const head = html("div", { class: "head", style: at(1, 0, 2) }, button(name, toggle, about), gate);
    const inLane = Map.groupBy(boxes.filter(isInCell), (box) => box.axis);
    const cell = ([axis], n) => inLane.has(axis) && this.#cell(inLane.get(axis), mode, at(FIRST_LANE_ROW + n));
    if (mode === "closed") return [band, head, lanes.map(cell)];
    const signoffs = boxes.filter(isSignoff);
    const captions = [
      inLane.size && html("div", { class: "captions", style: at(2) }, html("span", {}, "Criteria and tasks"), html("span", {}, "Axis exit")),
      signoffs.length && html("div", { class: "captions of-signoffs", style: at(2, 1) }, "Sign-off"),
    ];
    const cells = lanes.map(cell);
    const side = html("div", { class: "signoffs", style: at(`${FIRST_LANE_ROW} / -1`, 1) }, signoffs.map((box) => this.#fold(box)));
    return [band, head, captions, cells, signoffs.length && side];
  }

  /** Takes the place of the heading once that scrolls away. The gate's box cannot stay, since wires lead to it. */
  #pinnedHeading(phase) {
    const words = (text, style) => html("span", { "data-words": text, style });
    const [mode, signoffs] = [this.#mode(phase), this.#signoffWidth(phase)];
    const captions = mode === "open" && [words("Axis exit"), signoffs > 0 && words("Sign-off", `width:${signoffs - 10}px`)];
    return html("div", { class: "pinned", "aria-hidden": "true" }, mode !== "past" && [words(phase[1]), captions]);
  }

  #cell(boxes, mode, style) {
    const exit = boxes.find((box) => box.kind === "axis");
    const inner = boxes.filter((box) => box !== exit);
    if (mode === "open") {
      const stack = html("div", { class: "stack" }, inner.map((box) => this.#fold(box)));
      return html("div", { class: "cell", style }, stack, exit && this.#box(exit));
    }
    // One box stands for the cell, with the shape of each thing in it.
    const face = exit ?? inner[0];
    const shapes = html("span", { class: "shapes" }, inner.map((box) => this.graph.shape(box.look)));
    const one = this.#button({ ...face, kind: "folded" }, shapes, html("small", {}, exit ? this.#short(exit.note) : face.title));
    for (const box of boxes) this.#shown.set(box.id, one);
    return html("div", { class: "cell closed", style }, one);
  }

  /** A box, with what is folded into it if it is open. */
  #fold(box) {
    const { graph } = this;
    const { chosen } = graph.data;
    const element = this.#box(box);
    if (chosen?.home !== box.id || !chosen.opened.length) return html("div", { class: `fold of-${box.kind}` }, element);
    const row = (item) => {
      const inner = this.#button({ ...item, kind: "inner", note: item.when }, graph.shape(item.look), text(item.title), html("small", {}, this.#short(item.when)));
      inner.classList.add("related", ...(item.onPath ? ["driving"] : []));
      this.#shown.set(item.id, inner);
      return inner;
    };
    const more = chosen.moreOpened > 0 && graph.link(`… and ${chosen.moreOpened.toLocaleString("en")} more`, ...chosen.list);
    return html("div", { class: `fold of-${box.kind}` }, element, html("div", { class: "opened" }, chosen.opened.map(row), more));
  }

  #box(box, mode = "open") {
    const { words, chosen } = this.graph.data;
    const shape = this.graph.shape(box.look);
    const holds = box.count > 0 && box.kind === "criterion" && !box.shared && html("span", { class: "count" }, box.count.toLocaleString("en"));
    const state = box.kind === "criterion" && box.note && !box.shared && words[box.look];
    const content = {
      axis: () => box.note && html("small", {}, this.#short(box.note)),
      gate: () =>
        mode === "open"
          ? text(`${box.title}: ${words[box.look].toLowerCase()}`, box.note)
          : mode === "closed" && text(words[box.look], box.note.replace("no earlier than", "≥")),
    }[box.kind] ?? (() => [text(box.title, [state, box.kind === "tasks" ? box.note : this.#short(box.note)].filter(Boolean).join(" · ")), holds]);
    const element = this.#button(box, shape, content());
    if (box.count) element.ariaExpanded = chosen?.home === box.id;
    this.#shown.set(box.id, element);
    return element;
  }

  /** A date that is near needs no year. */
  #short(note) {
    const [day] = /\d+ \w{3} \d{4}$/.exec(note) ?? [];
    const isNear = Math.abs(Date.parse(day) - Date.parse(this.graph.data.today)) < NEAR_DAYS * 86_400_000;
    return isNear ? note.slice(0, -5) : note;
  }

  #button({ id, kind, title, look, note }, ...content) {
    const { graph } = this;
    const said = [`${title}: ${graph.data.words[look]}`, note].filter(Boolean).join(", ");
    const { colours } = graph.config;
    return button(content, () => graph.choose(graph.data.chosen?.id === id ? "" : id), {
      class: `box is-${kind} ${classes({ blocking: BLOCKING.includes(look) })}`,
      style: `--state:${colours[look] ?? colours.other}`,
      title: said,
      "aria-label": said,
      "data-id": id,
      "data-look": look,
    });
  }

  #drawWires() {
    const { links, route, ties, chosen } = this.graph.data;
    const between = (look) => ([from, to]) => ({ from: this.#shown.get(from), to: this.#shown.get(to), look });
    const lit = new Set(chosen ? [chosen.home, ...chosen.related] : []);
    const plain = links.map((link) => between(link.every((id) => lit.has(id)) ? "related" : "plain")(link));
    // Boxes that share an element count once, at their last turn, so that the line never comes back.
    const stops = [...new Set(route.map((id) => this.#shown.get(id)).reverse())].reverse();
    const driving = stops.slice(1).map((to, n) => ({ from: stops[n], to, look: "driving" }));
    const near = (side, link) => homesOf(chosen[side]).map(link);
    const own = chosen ? [...near("before", (id) => [id, chosen.home]), ...near("after", (id) => [chosen.home, id])] : [];
    drawWires(this.wires, this.grid, [...plain, ...driving, ...ties.map(between("driving")), ...own.map(between("chosen"))]);
  }
}

/** Finished tasks hold nothing back, so no line leads to their boxes. */
function homesOf({ listed }) {
  return listed.filter((each) => !each.done || each.id === each.home).map((each) => each.home);
}

/** Such as "2–4, 7". */
function stepsText(numbers) {
  const firsts = numbers.filter((number, n) => numbers[n - 1] !== number - 1);
  const lasts = numbers.filter((number, n) => numbers[n + 1] !== number + 1);
  const runs = firsts.map((first, n) => (first === lasts[n] ? first : `${first}–${lasts[n]}`));
  return runs.length > 2 ? `${runs[0]} … ${runs.at(-1)}` : runs.join(", ");
}

function text(title, note) {
  return html("span", { class: "text" }, html("span", { class: "title" }, title), note && html("small", {}, note));
}

// The graph: its choices, the bars above and below the board, and the requests that fill them.

import { button, fill, html } from "../dom.js";
import { draftKey, pageUrl, post } from "../site.js";
import { Board } from "./board.js";
import { panelOf } from "./panel.js";
import { shapeOf } from "./shapes.js";

const MAX_TIES = 3;

export class Graph {
  /** The server's last answer (npi/api/editor/graph.py). */
  data = null;
  #choices = { gate: null, node: "" };
  #asked = 0;

  /** `tellPage` is given the choices when the address should change. */
  constructor(config, tellPage) {
    Object.assign(this, { config, tellPage });
    this.board = new Board(this);
    this.gates = html("select", { onchange: () => this.#change({ gate: this.gates.value }) });
    this.steps = html("ol", { class: "steps", "aria-label": "The driving path" });
    this.path = html("div", { class: "path", hidden: true }, html("label", {}, "What drives", this.gates), this.steps);
    this.message = html("div", { class: "message error", role: "alert" });
    this.panel = html("aside", { "aria-label": "Details", hidden: true });
    this.legend = html("div", { class: "legend" }, "Loading the graph…");
    const present = () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen());
    const foot = html("div", { class: "foot" }, this.legend, document.fullscreenEnabled && button("Full screen", present));
    const main = html("div", { class: "main" }, this.board.element, this.panel);
    const onkeydown = (event) => event.key === "Escape" && this.choose("");
    this.root = html("div", { class: "npi-plan npi-graph", onkeydown }, this.path, this.message, main, foot);
  }

  /** A box, or any task or node. With "", nothing. */
  choose(node) {
    if (node !== this.#choices.node) this.#change({ node });
  }

  #change(choices) {
    this.ask(choices);
    this.tellPage(this.#choices);
  }

  async ask(choices = {}) {
    const { gate, node } = Object.assign(this.#choices, choices);
    const draft = JSON.parse(sessionStorage.getItem(draftKey(this.config)));
    const asked = ++this.#asked;
    this.root.ariaBusy = true;
    const body = { draft, gate, task: node, within: this.data?.chosen?.home ?? "" };
    const answer = await post(this.config, "graph", body).catch((error) => error);
    if (asked !== this.#asked) return;
    if (answer instanceof Error) fill(this.message, answer.message);
    else {
      fill(this.message, node && !answer.chosen && `The graph has no “${node}” now.`);
      this.data = answer;
      this.#draw(choices);
    }
    this.root.ariaBusy = false;
  }

  #draw(changed) {
    const { data, panel } = this;
    const hadFocus = this.root.contains(document.activeElement) && document.activeElement !== this.gates;
    this.#drawPath();
    // Which phases are open is settled at full width, so that the panel does not change it.
    this.board.openPhases("gate" in changed, "node" in changed);
    panel.hidden = !data.chosen;
    fill(panel, data.chosen && panelOf(this));
    if (changed.node) panel.scrollTop = 0;
    this.board.draw();
    if ("node" in changed) this.board.showChosen(hadFocus);
  }

  #drawPath() {
    const { gate, phases, steps, stepBoxes, ties, boxes } = this.data;
    this.path.hidden = !gate;
    if (!gate) return;
    fill(this.gates, phases.map(([value, name, exited]) => !exited && html("option", { value }, `${name} gate`)));
    this.gates.value = gate;
    const end = boxes.find((box) => box.id === `gate:${gate}`);
    const step = (item, n) => html("li", {}, this.item(item, html("i", { class: "step" }, String(n + 1))));
    const moreSteps = stepBoxes.length - steps.length;
    const rest = this.link(`${moreSteps.toLocaleString("en")} more`, "plan", { show: "critical", gate });
    const none = !steps.length && html("li", {}, "Nothing that takes time");
    const tied = boxes.filter((box) => ties.some(([id]) => id === box.id)).slice(0, MAX_TIES);
    const also = tied.length && html("li", { class: "tied" }, "Just as critical:", tied.map((box) => this.item(box)));
    fill(this.steps, none, steps.map(step), moreSteps && html("li", {}, rest), html("li", {}, html("b", {}, end.note)), also);
  }

  /** `used` are the looks that the board shows. */
  drawLegend(used) {
    const { words, unplaced, unsaved, route } = this.data;
    const key = (look) => used.has(look) && html("span", {}, this.shape(look), words[look]);
    fill(
      this.legend,
      unsaved && html("span", { class: "chip later" }, "With your unsaved changes"),
      route.length && html("span", {}, html("i", { class: "driving-key" }), "Drives the date"),
      Object.keys(words).map(key),
      unplaced && this.link(unplaced, "plan", { columns: "placement" }),
    );
  }

  shape(look) {
    const { colours } = this.config;
    return shapeOf(look, colours[look] ?? colours.other, this.data.words[look]);
  }

  /** A task or node in a list. Choosing it shows it on the board. */
  item({ id, title, look, when }, mark = this.shape(look)) {
    const attributes = { class: "plain item", title: [title, when].filter(Boolean).join(": ") };
    return button([mark, html("span", {}, title)], () => this.choose(id), attributes);
  }

  link(text, path, parameters) {
    return html("a", { href: pageUrl(this.config, path, parameters), target: "_self" }, text);
  }
}

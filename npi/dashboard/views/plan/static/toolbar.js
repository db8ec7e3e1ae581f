// The controls above the grid: what is listed, and the buttons of the actions.

import { ACTIONS, keyText, perform } from "./actions.js";
import { COLUMN_SETS } from "./columns.js";
import { button, fill, html } from "./dom.js";
import { ORDERS, SHOW } from "./lines.js";

const SEARCH_DELAY_MS = 150;

export class Toolbar {
  #selects = new Map();
  #buttons = new Map();
  #gates = "";

  constructor(editor) {
    this.editor = editor;
    const { config, mayRestructure, mayEdit } = editor;
    let timer;
    const search = () => editor.setView({ search: this.search.value });
    this.search = html("input", {
      type: "search",
      placeholder: "Name, id or owner",
      "aria-label": "Search",
      oninput: () => (clearTimeout(timer), (timer = setTimeout(search, SEARCH_DELAY_MS))),
      onkeydown: (event) => event.key === "Enter" && (clearTimeout(timer), search(), editor.input.focus()),
    });
    const sets = Object.entries(COLUMN_SETS).map(([key, [title]]) => [key, `Columns: ${title}`]);
    const views = [
      this.search,
      this.#select("show", "Show", Object.entries(SHOW)),
      this.#select("phase", "Phase", [["", "All phases"], ...Object.entries(config.phases)]),
      this.#select("axis", "Axis", [["", "All axes"], ...Object.entries(config.axes)]),
      this.#select("order", "Order", Object.entries(ORDERS)),
      this.#select("columns", "Columns", sets),
      html("label", { class: "goal" }, html("span", {}, "Float ", html("span", { class: "roomy" }, "and red bars "), "to"), this.#select("gate", "Float and red bars to", [])),
    ];
    const actions = [
      mayEdit && this.#group("undo", "redo"),
      mayRestructure && [this.#group("insert", "remove"), this.#group("outdent", "indent", "up", "down")],
      mayRestructure && this.#group("link", "unlink"),
      mayEdit && this.#group("fill"),
      html("span", { class: "gap" }),
      this.#group("foldAll", "details"),
      this.#group("zoomOut", "zoomIn", "fit"),
      this.#group("keys"),
    ];
    const rows = [html("div", { class: "tools" }, views), html("div", { class: "tools", role: "toolbar" }, actions)];
    this.element = html("div", { class: "toolbar" }, rows);
  }

  #select(key, label, options) {
    const onchange = (event) => this.editor.setView({ [key]: event.target.value });
    const select = html("select", { "aria-label": label, title: label, onchange }, optionsOf(options));
    this.#selects.set(key, select);
    return select;
  }

  #group(...names) {
    const buttons = names.map((name) => {
      const action = ACTIONS[name];
      const about = action.about ?? action.label;
      const attributes = {
        title: `${about} (${keyText(action.keys[0])})`,
        "aria-label": action.label.length === 1 && about,
        // The grid keeps the focus, so that typing goes on where it was.
        onmousedown: (event) => (event.preventDefault(), this.editor.input.focus()),
      };
      this.#buttons.set(action, button(action.label, () => perform(this.editor, action), attributes));
      return this.#buttons.get(action);
    });
    return html("span", { class: "buttons" }, buttons);
  }

  draw() {
    const { view, session, detail, folded } = this.editor;
    const gates = [...session.state.gates, ["", "The plan's finish"]];
    if (String(gates) !== this.#gates) fill(this.#selects.get("gate"), optionsOf(gates));
    this.#gates = String(gates);
    for (const [key, select] of this.#selects) {
      const value = key === "gate" ? (view.gate ?? session.state.gate) : view[key];
      if (select.value !== value) select.value = value;
    }
    if (document.activeElement !== this.search) this.search.value = view.search;
    for (const [action, element] of this.#buttons) element.disabled = !(action.enabled?.(this.editor) ?? true);
    this.#buttons.get(ACTIONS.details).ariaPressed = detail.isOpen;
    this.#buttons.get(ACTIONS.foldAll).ariaPressed = folded.size > 0;
  }
}

function optionsOf(pairs) {
  return pairs.map(([value, label]) => html("option", { value }, label));
}

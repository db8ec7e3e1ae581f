// The panel beside the bars: why a task has its dates, its neighbours, and every field of the selected rows.

import { cellText, whyLocked } from "./columns.js";
import { button, fill, html, plural } from "./dom.js";
import { pageUrl } from "./site.js";

const ASK_DELAY_MS = 80;
const WIDE = ["name", "after", "axis", "tags", "manual", "splits", "notes"];
const FIELDS = `name estimate owner actual_start actual_finish remaining percent_complete promised supplier
  quantity received after phase group axis best
  worst constraint constraint_date deadline kind servers priority levelling_delay resume active tags manual
  splits notes`.split(/\s+/);

export class Detail {
  isOpen = false;
  #drawn = {};
  #timer = null;

  constructor(editor) {
    this.editor = editor;
    this.title = html("h3");
    this.facts = html("div");
    this.why = html("div");
    this.neighbours = html("div");
    this.fields = FIELDS.map((key) => this.#field(editor.columns[key]));
    this.form = html("div", { class: "fields" }, this.fields.map((field) => field.label));
    const close = button("✕", () => this.close(), { class: "plain", "aria-label": "Close the details" });
    const onkeydown = (event) => event.key === "Escape" && this.close();
    const parts = [html("header", {}, this.title, close), this.facts, this.why, this.neighbours, this.form];
    this.element = html("aside", { "aria-label": "Details", hidden: true, onkeydown }, parts);
  }

  open() {
    this.#show(true);
  }

  close() {
    this.editor.input.focus();
    this.#show(false);
  }

  toggle() {
    this.isOpen ? this.close() : this.open();
  }

  #show(isOpen) {
    this.isOpen = isOpen;
    this.element.hidden = !isOpen;
    this.#drawn = {};
    this.editor.viewport.layOut();
    this.editor.selected();
    this.editor.tellPage();
  }

  /** What is typed goes to the rows that were selected when the field got the focus. */
  #field(column) {
    let ids = [];
    const tag = column.key === "notes" ? "textarea" : column.choices ? "select" : "input";
    const onfocus = () => (ids = this.editor.editableIds([column]));
    const onchange = () => {
      if (tag === "select") onfocus();
      this.editor.run({ do: "set", ids, cells: { [column.key]: control.value } });
    };
    const options = column.choices && ["", ...column.choices].map((value) => html("option", { value }, value));
    const control = html(tag, { onfocus, onchange, title: column.hint, "aria-label": column.title }, options);
    const label = html("label", { class: WIDE.includes(column.key) && "wide" }, column.title, control);
    return { column, control, label };
  }

  draw() {
    if (!this.isOpen) return;
    const { selection, session, table } = this.editor;
    const { rows } = selection;
    const key = rows.map((row) => table.get("id", row)).join("\n");
    if (this.#drawn.key === key && this.#drawn.state === session.state) return;
    const moved = this.#drawn.key !== key;
    this.#drawn = { key, state: session.state };
    const row = rows.length === 1 ? rows[0] : undefined;
    const tasks = rows.filter((each) => !table.get("node", each));
    const several = rows.length ? `${plural(rows.length, "row")} selected` : "Select a row";
    this.title.textContent = row === undefined ? several : table.get("name", row);
    this.form.hidden = !tasks.length;
    this.fields.forEach((field) => this.#drawField(field, tasks, moved));
    clearTimeout(this.#timer);
    if (moved) [this.facts, this.why, this.neighbours].forEach((part) => fill(part));
    if (moved) this.editor.tellPage();
    if (row !== undefined) this.#timer = setTimeout(() => this.#explain(key), ASK_DELAY_MS);
    else if (tasks.length) fill(this.facts, html("p", {}, "What you enter here goes to all of them."));
  }

  #drawField({ column, control, label }, rows, moved) {
    const { table, config } = this.editor;
    label.hidden = Boolean(column.appliesTo) && !rows.some(column.appliesTo);
    control.disabled = rows.every((row) => whyLocked(table, config, column, row));
    if (document.activeElement === control && !moved) return;
    const first = rows.length ? cellText(table, column, rows[0]) : "";
    const same = rows.every((row) => cellText(table, column, row) === first);
    control.value = same ? first : "";
    control.placeholder = same ? "" : "Several";
  }

  async #explain(id) {
    const { session, table, columns } = this.editor;
    const asked = this.#drawn;
    const found = await session.post("detail", { draft: session.draft, task: id }).catch((error) => error);
    const row = table.rowOf.get(id);
    if (asked !== this.#drawn || row === undefined) return;
    if (found instanceof Error) return fill(this.facts, html("p", {}, found.message));
    const goal = session.state.gates.find(([phase]) => phase === session.state.gate)?.[1] ?? "the finish";
    const done = table.is("done", row) || table.is("takenAsDone", row);
    const figures = [
      ["Start", columns.start.text(row)],
      ["Finish", columns.finish.text(row)],
      [`Float to ${goal}`, done ? "Done" : columns.float.text(row) || "Does not lead there"],
      ["Total float", found.totalFloat || "Done"],
    ];
    const figure = ([name, value]) => html("div", {}, html("small", {}, name), html("b", {}, value));
    fill(this.facts, html("div", { class: "figures" }, figures.map(figure)), this.#pages(id, row, found));
    const causes = found.causes.map(([text, task]) => (task ? this.#link(text, task) : text));
    const said = section("What its owner said", found.updates, 0);
    fill(this.why, section("Why it has these dates", causes, found.moreCauses), said);
    const neighbour = ([task, title, drives, servers]) => [
      this.#link(title, task),
      servers && html("small", {}, " (servers)"),
      drives && html("em", {}, " drives it"),
    ];
    const side = (title, { listed, more }) => section(title, listed.map(neighbour), more);
    fill(this.neighbours, side("Waits for", found.before), side("Followed by", found.after));
  }

  #link(text, id) {
    return button(text, () => this.editor.goTo(id), { class: "plain link" });
  }

  #pages(id, row, { page }) {
    const { editor } = this;
    const link = (text, ...address) => html("a", { href: pageUrl(editor.config, ...address), target: "_self" }, text);
    const isWork = !editor.table.get("node", row) && !editor.table.is("done", row);
    const late = isWork && link("What if it is late?", "options", { view: "what-if", task: id });
    return html("p", { class: "pages" }, html("small", {}, `Id: ${id}`), page && link("Open", ...page), late);
  }
}

function section(title, items, more) {
  const rest = more > 0 && html("li", {}, `… and ${more.toLocaleString("en")} more`);
  return items.length > 0 && [html("h4", {}, title), html("ul", {}, items.map((item) => html("li", {}, item)), rest)];
}

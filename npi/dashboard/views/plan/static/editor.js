// The plan editor: the state that its parts share, and what they ask of each other.

import { CellInput } from "./cell-input.js";
import { Chart } from "./chart.js";
import { attachClipboard } from "./clipboard.js";
import { COLUMN_SETS, columnsFor, whyLocked } from "./columns.js";
import { Detail } from "./detail.js";
import { fill, html } from "./dom.js";
import { Grid } from "./grid.js";
import { attachKeyboard } from "./keyboard.js";
import { isOutline, linesOf } from "./lines.js";
import { attachMenu } from "./menu.js";
import { Review } from "./review.js";
import { Selection } from "./selection.js";
import { Session } from "./session.js";
import { Status } from "./status.js";
import { TOP } from "./table.js";
import { Toolbar } from "./toolbar.js";
import { Viewport } from "./viewport.js";

/** None is red or amber, which mean critical and late. */
const AXIS_COLOURS = ["#4c86d6", "#2a9d8f", "#8e66cc", "#6a9f3a", "#2fa4c9", "#b565a7", "#5c6bc0", "#94835f"];
const NO_AXIS_COLOUR = "#7d8fa9";

export class Editor {
  view = { show: "all", search: "", phase: "", axis: "", order: "outline", columns: "plan", gate: null };
  lines = [];
  /** By row: its line, or -1. */
  lineOf = [];
  folded = new Set();
  /** The unsaved edit of each task. */
  changed = new Map();
  /** The ids that stay listed until the view is next chosen. */
  justEdited = new Set();
  insertingBefore = null;
  /** The ids and the text of the rows that the next paste moves. */
  cutRows = null;
  selection = new Selection();
  #frame = null;

  /** `tellPage` is called when the address should change. */
  constructor(config, tellPage) {
    Object.assign(this, { config, tellPage });
    this.mayRestructure = config.isTpm || config.ownAxes.length > 0;
    this.mayEdit = this.mayRestructure || config.ownsTasks;
    this.session = new Session(config, this);
    this.table = this.session.table;
    this.columns = columnsFor(this.table, config);
    this.input = new CellInput(this);
    this.grid = new Grid(this, this.input);
    this.chart = new Chart(this);
    this.viewport = new Viewport(this, this.grid, this.chart);
    this.toolbar = new Toolbar(this);
    this.detail = new Detail(this);
    this.status = new Status(this);
    this.review = new Review(this);
    const main = html("div", { class: "main" }, this.viewport.element, this.detail.element);
    this.root = html("div", { class: "npi-plan" }, this.toolbar.element, main, this.status.element);
    attachKeyboard(this);
    attachClipboard(this);
    attachMenu(this);
  }

  get mayOutline() {
    return this.mayRestructure && isOutline(this.view);
  }

  get shownColumns() {
    return COLUMN_SETS[this.view.columns][1].split(" ").map((key) => this.columns[key]);
  }

  get chosenColumns() {
    return this.shownColumns.slice(this.selection.left, this.selection.right + 1);
  }

  get chosenIds() {
    return this.editableIds([]);
  }

  /** The selected tasks in which the viewer may type into all those columns. */
  editableIds(columns) {
    const { table, config } = this;
    const open = (row) => !table.get("node", row) && !columns.some((each) => whyLocked(table, config, each, row));
    return this.selection.rows.filter(open).map((row) => table.get("id", row));
  }

  axisColour(axis) {
    const n = Object.keys(this.config.axes).indexOf(axis);
    return n < 0 ? NO_AXIS_COLOUR : AXIS_COLOURS[n % AXIS_COLOURS.length];
  }

  colourOf(row) {
    return this.axisColour(this.table.get("axis", row));
  }

  async run(command) {
    if (!this.session.waiting) this.say("");
    for (const id of command.ids ?? []) this.justEdited.add(id);
    const answer = await this.session.run(command);
    if (answer?.added.length && this.selection.line?.isBlank) this.selected();
    return answer;
  }

  answered(answer, restructured) {
    this.changed = new Map(answer.draft.edits?.map((edit) => [edit.id, edit]));
    for (const id of answer.added) this.justEdited.add(id);
    if (answer.refusal) this.failed(answer.refusal);
    else if (answer.notes.length) this.say(answer.notes.join("\n"));
    if (this.view.gate !== null && this.session.waiting < 2) this.view.gate = answer.gate;
    this.chart.measure();
    // Other lists keep their rows in place, so that a person can type down a column.
    if (restructured || ["critical", "changed"].includes(this.view.show)) this.relist();
    else if (this.table.nodes.some((row) => this.table.isWorthShowing(row) !== this.#shownNodes.has(row))) this.relist();
    if (this.review.isOpen) this.review.draw();
    this.draw();
  }

  #shownNodes = new Set();

  failed(text) {
    if (this.review.isOpen) fill(this.review.error, text);
    else this.say(text, "error");
  }

  say(text, look = "note") {
    this.status.say(text, look);
  }

  setView(changes) {
    this.input.commit();
    Object.assign(this.view, changes);
    if ("gate" in changes) {
      this.session.gate = changes.gate;
      this.session.refresh().then(() => this.view.order === "float" && this.relist());
    }
    if (Object.keys(changes).some((key) => key !== "columns" && key !== "gate")) {
      this.justEdited.clear();
      if (changes.search) this.folded.clear();
      this.relist();
      this.selection.moveTo(0);
      this.viewport.top = 0;
      this.viewport.layOut();
      this.chart.fit(1);
    } else this.relist();
    this.tellPage();
  }

  relist() {
    if (!this.session.state) return;
    const { table } = this;
    this.lines = linesOf(this);
    this.lineOf = new Int32Array(table.count).fill(-1);
    this.lines.forEach(({ row }, n) => row !== undefined && (this.lineOf[row] = n));
    this.#shownNodes = new Set(table.nodes.filter((row) => table.isWorthShowing(row)));
    this.selection.relist(this.lines, this.shownColumns.length);
    this.draw();
  }

  fold(key) {
    if (!this.folded.delete(key) && (key?.startsWith("\n") || this.table.isSummary(this.table.rowOf.get(key)))) {
      this.folded.add(key);
    }
    this.relist();
  }

  foldAll() {
    const { table } = this;
    const summaries = [...table.children.keys()].filter((row) => row !== TOP).map((row) => table.get("id", row));
    const headings = this.lines.filter((line) => line.title).map((line) => line.key);
    this.folded = new Set(this.folded.size ? [] : [...summaries, ...headings]);
    this.relist();
    this.selected();
  }

  /** Opens a blank line above the active row. Other orders than the outline have only the last one. */
  insert() {
    if (!this.mayRestructure) return;
    if (this.view.show === "critical") this.setView({ show: "all" });
    const { row, key } = this.selection.line;
    if (this.selection.line.isBlank) return this.selectLines(this.selection.active.line, this.selection.active.line, false);
    this.insertingBefore = this.mayOutline && row !== undefined && !this.table.get("node", row) ? key : null;
    this.relist();
    const line = this.lines.findIndex((each) => each.isBlank);
    this.selectLines(line, line, false);
  }

  /** Above that line, or last if no task is on it. */
  moveRows(ids, line) {
    if (!this.mayOutline) return this.say("Rows are moved in the Outline.");
    const last = this.lines.findIndex((each) => each.isBlank && !each.before);
    const after = line >= last;
    const beside = after ? this.lines[last - 1]?.key : (this.lines[line].before ?? this.lines[line].key);
    return beside && !ids.includes(beside) && this.run({ do: "move", ids, beside, after });
  }

  clearCells() {
    const columns = this.chosenColumns.filter((column) => !column.computed);
    const ids = this.editableIds(columns);
    if (!ids.length) return this.input.begin(true);
    this.run({ do: "set", ids, cells: Object.fromEntries(columns.map((column) => [column.key, ""])) });
  }

  escape() {
    this.say("");
    if (this.insertingBefore) this.#stopInserting();
    else if (this.detail.isOpen) this.detail.close();
    else this.selection.moveTo(this.selection.active.line);
  }

  #stopInserting() {
    this.insertingBefore = null;
    this.relist();
  }

  selectLines(first, last, wholeRows = true) {
    this.selection.moveTo(first, 0, wholeRows);
    this.selected();
    this.selection.extendTo(last);
  }

  selectTasks(ids) {
    this.#stopInserting();
    const [first, last] = [ids[0], ids.at(-1)].map((id) => this.lineOf[this.table.rowOf.get(id)]);
    if (first < 0 || last < 0) return;
    this.viewport.bringIntoView(last);
    this.viewport.bringIntoView(Math.max(0, first - 3)); // what they were put under stays in view
    this.selectLines(first, last);
  }

  /** Lists that task or node, whatever hid it, and opens its details. */
  goTo(id) {
    const { table } = this;
    const row = table.rowOf.get(id);
    if (row === undefined) return this.failed(`The plan has no task “${id}”.`);
    if (this.lineOf[row] < 0) {
      for (const key of this.folded) if (key.startsWith("\n")) this.folded.delete(key);
      for (let up = row; up !== TOP; up = table.parentOf(up)) this.folded.delete(table.get("id", up));
      if (table.isSummary(row) && !isOutline(this.view)) Object.assign(this.view, { order: "outline", show: "all" });
      this.justEdited.add(id);
      this.relist();
    }
    this.selection.moveTo(this.lineOf[row], 0);
    this.viewport.bringIntoView(this.lineOf[row] + 3);
    this.detail.open();
    this.input.focus();
  }

  /** Call it once the selection has moved. */
  selected(scroll = true) {
    const { selection, lines } = this;
    const next = lines[selection.active.line + 1];
    const nearBlank = selection.line?.before || (next?.before && this.justEdited.has(selection.line.key));
    if (this.insertingBefore && !nearBlank) this.#stopInserting();
    if (scroll) {
      this.viewport.bringIntoView(selection.corner.line);
      this.grid.bringIntoView(selection.corner.column);
    }
    this.chart.bringIntoView(this.lines[selection.corner.line]?.row);
    this.draw();
  }

  draw() {
    this.#frame ??= requestAnimationFrame(() => this.drawNow());
  }

  drawNow() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.root.ariaBusy = this.session.waiting > 0;
    this.status.draw();
    if (!this.session.state || !this.root.isConnected) return;
    this.viewport.layOut();
    for (const part of [this.chart, this.input, this.grid, this.toolbar, this.detail]) part.draw();
  }
}

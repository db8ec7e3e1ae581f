// Draws the cells in view, and takes the mouse: selecting, folding, moving rows and sizing columns.

import { cellText, whyLocked } from "./columns.js";
import { button, clamp, classes, drag, fill, html } from "./dom.js";
import { isOutline } from "./lines.js";

const INDENT = 14;
const MIN_COLUMN = 36;
const MIN_FITTED_NAME = 160;
/** The fields behind the columns that are not fields themselves. */
const FIELD_OF = { best: "range", worst: "range", start: "constraint", constraint_date: "constraint" };

export class Grid {
  #dropAt = null;

  constructor(editor, input) {
    this.editor = editor;
    this.head = html("div", { class: "head", role: "row" });
    this.body = html("div", { role: "rowgroup", onmousedown: (event) => this.#pressed(event) });
    const attributes = { class: "cells", role: "grid", "aria-label": "Tasks", "aria-multiselectable": "true" };
    this.cells = html("div", attributes, this.head, this.body);
    const all = () => editor.setView({ show: "all", phase: "", axis: "", ...(editor.view.show === "all" && { search: "" }) });
    this.nothing = html("p", { class: "nothing", hidden: true }, "No task matches. ", button("Show more", all));
    const parts = [this.cells, this.nothing, input.element];
    this.element = html("div", { class: "grid", onscroll: () => editor.draw() }, parts);
  }

  get numberWidth() {
    return Math.max(34, 12 + 8 * String(this.editor.table.count).length);
  }

  get fullWidth() {
    return this.leftOf(this.editor.shownColumns.length);
  }

  /** The width of the whole columns that fit. To include Finish it takes up to `most`, and narrows the name. */
  fit(room, most) {
    const { shownColumns, columns } = this.editor;
    const { name, finish } = columns;
    name.width = name.wantedWidth ??= name.width;
    const needed = this.leftOf(shownColumns.indexOf(finish) + 1);
    const excess = Math.max(0, Math.ceil(needed - most));
    if (needed > room && (!excess || (!name.isSized && name.width - excess >= MIN_FITTED_NAME))) {
      name.width -= excess;
      return needed - excess;
    }
    const edges = shownColumns.map((_, column) => this.leftOf(column + 1));
    return edges.findLast((edge) => edge <= room) ?? room;
  }

  leftOf(column) {
    return this.editor.shownColumns.slice(0, column).reduce((sum, each) => sum + each.width, this.numberWidth);
  }

  /** The name stays in view while the other columns scroll, if that leaves them room. */
  get #pinsName() {
    return this.element.clientWidth > this.leftOf(1) + 110;
  }

  /** Where a column begins now, which for a pinned name depends on the scroll. */
  placeOf(column) {
    return this.leftOf(column) + (column === 0 && this.#pinsName ? this.element.scrollLeft : 0);
  }

  bringIntoView(column) {
    const { scrollLeft, clientWidth } = this.element;
    const most = this.leftOf(column) - this.leftOf(this.#pinsName && column ? 1 : 0);
    this.element.scrollLeft = Math.min(most, Math.max(scrollLeft, this.leftOf(column + 1) - clientWidth));
  }

  draw() {
    const { viewport, lines, shownColumns } = this.editor;
    this.cells.style.width = `${this.fullWidth}px`;
    this.cells.style.setProperty("--number", `${this.numberWidth}px`);
    this.cells.classList.toggle("pins-name", this.#pinsName);
    this.cells.ariaRowCount = lines.length + 1;
    const corner = html("div", { class: "number", role: "columnheader" }, "#");
    fill(this.head, corner, shownColumns.map((column) => this.#header(column)));
    const drop = this.#dropAt !== null && html("div", { class: "drop", style: `top:${viewport.yOf(this.#dropAt)}px` });
    fill(this.body, viewport.shown.map((n) => this.#line(n)), drop);
    this.nothing.hidden = !this.editor.table.outline.length || lines.some((line) => !line.isBlank);
  }

  #header(column) {
    const sizer = html("span", { class: "sizer", onmousedown: (event) => this.#resize(event, column) });
    const look = classes({ [column.key]: true, figure: column.figure });
    const attributes = { role: "columnheader", class: look, style: `width:${column.width}px`, title: column.hint };
    return html("div", attributes, column.title, sizer);
  }

  #line(n) {
    const { table, lines, selection, viewport, shownColumns, changed } = this.editor;
    const line = lines[n];
    const { row } = line;
    const look = classes({
      line: true,
      chosen: selection.hasLine(n),
      blank: line.isBlank,
      heading: line.title,
      ...(row !== undefined && {
        summary: table.isSummary(row),
        node: table.get("node", row),
        done: table.is("done", row),
        critical: table.is("critical", row),
        inactive: !table.get("active", row),
        unsaved: changed.has(line.key),
      }),
    });
    const number = html("div", { class: "number", role: "rowheader" }, String(table.number[row] || ""));
    const attributes = { class: look, role: "row", "aria-rowindex": n + 2, style: `top:${viewport.yOf(n)}px` };
    return html("div", attributes, number, shownColumns.map((column, at) => this.#cell(n, column, at)));
  }

  #cell(n, column, at) {
    const { table, config, lines, selection, changed, input } = this.editor;
    const line = lines[n];
    const isRow = line.row !== undefined;
    const pending = input.pending(line.key, column.key);
    const text = pending ?? (isRow ? cellText(table, column, line.row) : "");
    const isStored = text && pending === undefined;
    const selected = selection.hasLine(n) && selection.left <= at && at <= selection.right;
    const active = selection.active.line === n && selection.active.column === at;
    const locked = isRow ? whyLocked(table, config, column, line.row) : !line.isBlank;
    const edited = (FIELD_OF[column.key] ?? column.key) in (changed.get(line.key)?.fields ?? {});
    const attributes = {
      role: "gridcell",
      id: active && "npi-plan-cell",
      class: classes({ [column.key]: true, figure: column.figure, selected, active, edited, pending }),
      style: `width:${column.width}px`,
      title: (isStored && column.tooltip?.(line.row)) || text,
      "data-column": at,
      "aria-selected": String(selected),
      "aria-readonly": String(Boolean(locked)),
    };
    return html("div", attributes, column.key === "name" ? this.#name(line, text) : (isStored && column.shown?.(line.row)) || text);
  }

  #name(line, text) {
    const { table, view, folded } = this.editor;
    const { row, key } = line;
    const depth = isOutline(view) ? (table.depth[row ?? table.rowOf.get(line.before)] ?? 0) : 0;
    const style = `margin-left:${Math.min(depth, 10) * INDENT}px`;
    if (line.isBlank) return html("span", { class: "text", style }, text || "Type a new task, or paste rows");
    const folds = line.title || (table.isSummary(row) && isOutline(view));
    const mark = folds
      ? html("span", { class: "fold", style }, folded.has(key) ? "▸" : "▾")
      : html("span", { class: "dot", style: `${style};--axis:${this.editor.colourOf(row)}` });
    const words = line.title ? `${line.title} (${line.rows.length.toLocaleString("en")})` : text;
    const overdue = table.is("overdue", row) && html("span", { class: "late" }, "Overdue");
    const hint = "Its time has run out. It counts as finished until the next weekly update says otherwise";
    const unreported = table.is("takenAsDone", row) && html("span", { class: "late unsure", title: hint }, "Done?");
    return [mark, html("span", { class: "text" }, words), overdue || unreported];
  }

  #pressed(event) {
    if (event.button) return;
    event.preventDefault();
    const { editor } = this;
    const { selection, viewport, input } = editor;
    const line = Math.floor(viewport.lineAt(event));
    const cell = event.target.closest("[data-column]");
    const column = Number(cell?.dataset.column ?? 0);
    input.commit();
    input.focus();
    if (!editor.lines[line]) return;
    const movesRows = !cell && selection.wholeRows && selection.hasLine(line) && editor.mayOutline;
    if (event.target.matches(".fold")) editor.fold(editor.lines[line].key);
    else if (event.shiftKey) selection.extendTo(line, column);
    else if (event.ctrlKey || event.metaKey) selection.toggle(line, column, !cell);
    else if (event.detail === 2) cell ? input.begin() : editor.detail.open();
    else if (movesRows) this.#moveRows(event, line);
    else this.#select(event, line, column, !cell);
    editor.draw();
  }

  #select(start, line, column, wholeRows) {
    const { selection, viewport, shownColumns } = this.editor;
    selection.moveTo(line, column, wholeRows);
    const move = (event) => {
      const x = event.clientX - this.cells.getBoundingClientRect().left;
      const over = shownColumns.findLastIndex((_, at) => this.placeOf(at) <= x);
      selection.extendTo(Math.floor(viewport.lineAt(event)), over);
      viewport.bringIntoView(selection.corner.line);
      this.editor.draw();
    };
    drag(start, move, () => this.editor.selected(false));
  }

  #moveRows(start, line) {
    const { editor } = this;
    const last = editor.lines.findIndex((each) => each.isBlank && !each.before);
    const move = (event) => {
      this.#dropAt = clamp(Math.round(editor.viewport.lineAt(event)), 0, last);
      editor.viewport.bringIntoView(this.#dropAt);
      editor.draw();
    };
    drag(start, move, (moved) => {
      if (moved) editor.moveRows(editor.chosenIds, this.#dropAt);
      if (moved === false) editor.selection.moveTo(line, 0, true);
      this.#dropAt = null;
      editor.draw();
    });
  }

  #resize(start, column) {
    start.preventDefault();
    const { width } = column;
    const move = (event) => {
      column.width = column.wantedWidth = Math.max(MIN_COLUMN, width + event.clientX - start.clientX);
      column.isSized = true;
      this.editor.draw();
    };
    drag(start, move, () => {});
  }
}

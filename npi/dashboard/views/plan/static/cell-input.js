// The one text field of the grid. It keeps the focus, so that typing, input methods and the clipboard all
// reach it, and it shows only while a cell is being edited.

import { cellText, whyLocked } from "./columns.js";
import { clamp, fill, html } from "./dom.js";
import { HEADER, LINE } from "./viewport.js";

export class CellInput {
  /** While a cell is edited: its line, its column, and whether the arrow keys move the caret. */
  editing = null;
  #pending = new Map();
  /** The answer to come for the task that was just begun on a blank line, while its other cells are typed. */
  #newTask = null;

  constructor(editor) {
    this.editor = editor;
    this.choices = html("datalist", { id: "npi-plan-choices" });
    this.field = html("input", {
      "aria-label": "Cell",
      "aria-activedescendant": "npi-plan-cell",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.editing || this.begin(true),
      onblur: () => document.hasFocus() && this.commit(),
    });
    this.element = html("div", { class: "cell-input" }, this.field, this.choices);
  }

  focus() {
    // A dialog gives the focus back without the caret, and typing is then lost.
    if (!this.editing) this.field.blur();
    this.field.focus({ preventScroll: true });
  }

  /** What was entered into a cell, until the server has answered. */
  pending(key, column) {
    return this.#pending.get(`${column} ${key}`);
  }

  /** With `typed`, the keystroke in the field replaces the cell's text. */
  begin(typed = false) {
    const { table, config, selection, shownColumns } = this.editor;
    const { line } = selection;
    const column = shownColumns[selection.active.column];
    const isRow = line?.row !== undefined;
    const locked = isRow ? whyLocked(table, config, column, line.row) : "";
    if (locked || !(isRow || (line?.isBlank && !column.computed))) {
      this.field.value = "";
      return this.editor.say(locked);
    }
    const shown = this.pending(line.key, column.key) ?? (isRow ? cellText(table, column, line.row) : "");
    this.editing = { line, column, shown, typed };
    // A browser offers only the choices that match the field's text, so a cell with choices opens empty.
    if (!typed) this.field[column.choices ? "placeholder" : "value"] = shown;
    fill(this.choices, (column.choices ?? []).map((value) => html("option", { value })));
    if (column.choices) this.field.setAttribute("list", this.choices.id);
    this.editor.selected();
    this.editor.drawNow();
  }

  cancel() {
    this.editing = null;
    this.field.value = this.field.placeholder = "";
    this.field.removeAttribute("list");
    this.editor.draw();
  }

  /** `toAll` enters it in every selected row. `staysOnRow` says that more of the same task will be typed. */
  commit({ toAll = false, staysOnRow = false } = {}) {
    const { editing } = this;
    const text = this.field.value || this.field.placeholder;
    const newTask = this.#newTask;
    if (!staysOnRow) this.#newTask = null;
    if (!editing) return;
    this.cancel();
    const { line, column, shown, typed } = editing;
    const cells = { [column.key]: text };
    // The same time left, typed again, says that it still holds today.
    if (text === shown && !toAll && !(typed && column.key === "remaining")) return;
    const answer = line.isBlank
      ? this.#enterNew(line, cells, newTask, staysOnRow)
      : this.editor.run({ do: "set", ids: toAll ? this.editor.editableIds([column]) : [line.key], cells });
    const place = `${column.key} ${line.key}`;
    if (!line.isBlank || staysOnRow) this.#pending.set(place, text);
    answer.then(() => this.#pending.get(place) === text && this.#pending.delete(place));
  }

  #enterNew(line, cells, earlier, staysOnRow) {
    const { editor } = this;
    const answer = editor.run(async () => {
      const ids = (await earlier)?.added;
      return ids?.length ? { do: "set", ids, cells } : { do: "insert", beside: line.before, cells };
    });
    if (staysOnRow && !earlier) {
      this.#newTask = answer;
      answer.then((made) => this.#follow(answer, made?.added[0]));
    }
    return answer;
  }

  /** The cursor, and any cell that is half typed, move from the blank line to the task that it has become. */
  #follow(answer, id) {
    const { selection, lines } = this.editor;
    if (this.#newTask !== answer) return;
    this.#newTask = null;
    const line = lines.findIndex((each) => each.key === id);
    if (line < 0 || !selection.line.isBlank) return;
    selection.moveTo(line);
    if (this.editing) this.editing.line = lines[line];
    this.editor.draw();
  }

  draw() {
    const { selection, viewport, grid, shownColumns } = this.editor;
    const { line, column } = selection.active;
    const { key, width } = shownColumns[column];
    const { scrollLeft, clientWidth, clientHeight } = grid.element;
    const wanted = Math.min(this.editing && key === "after" ? Math.max(width, 200) : width, clientWidth);
    // It stays inside the pane, or the browser would scroll to it.
    const left = clamp(grid.placeOf(column), scrollLeft, scrollLeft + clientWidth - wanted);
    const top = clamp(viewport.yOf(line), HEADER, clientHeight - LINE);
    this.element.style.cssText = `top:${top}px;left:${left}px;width:${wanted}px`;
    this.element.classList.toggle("editing", Boolean(this.editing));
  }
}

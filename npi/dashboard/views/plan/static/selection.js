// The active cell, the rectangle that it spans with an anchor, and further rows picked with Ctrl.

import { clamp } from "./dom.js";

export class Selection {
  lines = [];
  width = 1;
  active = { line: 0, column: 0 };
  corner = { line: 0, column: 0 };
  wholeRows = false;
  /** The keys of lines outside the rectangle. */
  picked = new Set();

  get top() {
    return Math.min(this.active.line, this.corner.line);
  }

  get bottom() {
    return Math.max(this.active.line, this.corner.line);
  }

  get left() {
    return this.wholeRows ? 0 : Math.min(this.active.column, this.corner.column);
  }

  get right() {
    return this.wholeRows ? this.width - 1 : Math.max(this.active.column, this.corner.column);
  }

  get line() {
    return this.lines[this.active.line];
  }

  /** The rows of the selected lines, from the top. */
  get rows() {
    const lines = this.picked.size
      ? this.lines.filter((_, n) => this.hasLine(n))
      : this.lines.slice(this.top, this.bottom + 1);
    return lines.map((line) => line.row).filter((row) => row !== undefined);
  }

  hasLine(n) {
    return (this.top <= n && n <= this.bottom) || this.picked.has(this.lines[n].key);
  }

  moveTo(line, column = this.active.column, wholeRows = false) {
    this.active = this.corner = this.#within(line, column);
    this.wholeRows = wholeRows;
    this.picked = new Set();
  }

  extendTo(line, column = this.corner.column) {
    this.corner = this.#within(line, column);
  }

  /** Adds a line to those that are selected, or takes it out. */
  toggle(line, column, wholeRows) {
    const picked = this.lines.filter((_, n) => this.hasLine(n) !== (n === line));
    if (!picked.length) return;
    this.moveTo(this.hasLine(line) ? this.lines.indexOf(picked[0]) : line, column, wholeRows);
    this.picked = new Set(picked.map((each) => each.key));
  }

  /** Stays on the same tasks, where they are still listed. */
  relist(lines, width) {
    const followed = ({ line, column }) => {
      const key = this.lines[line]?.key;
      const found = lines[line]?.key === key ? line : lines.findIndex((each) => each.key === key);
      return [found, column];
    };
    const [active, corner, top] = [followed(this.active), followed(this.corner), this.top];
    Object.assign(this, { lines, width });
    if (active[0] < 0 || corner[0] < 0) return this.moveTo(active[0] < 0 ? top : active[0]);
    [this.active, this.corner] = [this.#within(...active), this.#within(...corner)];
  }

  #within(line, column) {
    return { line: clamp(line, 0, this.lines.length - 1), column: clamp(column, 0, this.width - 1) };
  }
}

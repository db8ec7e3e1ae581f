// Scrolls the grid and the chart together. Only the lines in view exist.
//
// The panes stick to the top while a tall spacer scrolls, so a fast scroll never uncovers undrawn rows.

import { clamp, drag, html } from "./dom.js";

export const LINE = 26;
export const HEADER = 40;
/** The grid takes the larger share only to show the finish dates. */
const [GRID_SHARE, MOST_GRID_SHARE] = [0.62, 0.74];
const MIN_PANE = 120;

export class Viewport {
  top = 0;
  #gridWidth = null;

  constructor(editor, grid, chart) {
    Object.assign(this, { editor, grid, chart });
    const splitter = html("div", { class: "splitter", onmousedown: (event) => this.#split(event) });
    this.panes = html("div", { class: "panes" }, grid.element, splitter, chart.element);
    this.spacer = html("div", {}, this.panes);
    const onscroll = () => {
      this.top = this.element.scrollTop;
      editor.drawNow();
    };
    this.element = html("div", { class: "scroller", tabindex: -1, onscroll }, this.spacer);
    new ResizeObserver(() => editor.draw()).observe(this.element);
  }

  get pageLines() {
    return Math.max(1, Math.floor((this.element.clientHeight - HEADER) / LINE) - 1);
  }

  /** The numbers of the lines in view. */
  get shown() {
    const first = Math.floor(this.top / LINE);
    const count = Math.min(this.pageLines + 3, this.editor.lines.length - first);
    return Array.from({ length: Math.max(0, count) }, (_, n) => first + n);
  }

  yOf(line) {
    return HEADER + line * LINE - this.top;
  }

  /** With a fraction, for how far down the line the mouse is. */
  lineAt(event) {
    return (event.clientY - this.panes.getBoundingClientRect().top - HEADER + this.top) / LINE;
  }

  layOut() {
    const { clientWidth, clientHeight } = this.element;
    const height = Math.max(clientHeight, HEADER + (this.editor.lines.length + 2) * LINE);
    const width = this.#gridWidth ?? this.grid.fit(clientWidth * GRID_SHARE, clientWidth * MOST_GRID_SHARE);
    this.spacer.style.height = `${height}px`;
    this.panes.style.height = `${clientHeight}px`;
    this.grid.element.style.width = `${clamp(width, MIN_PANE, clientWidth - MIN_PANE)}px`;
    this.top = clamp(this.top, 0, height - clientHeight);
    if (Math.abs(this.element.scrollTop - this.top) >= 1) this.element.scrollTop = this.top;
  }

  bringIntoView(line) {
    this.top = clamp(this.top, (line + 1 - this.pageLines) * LINE, line * LINE);
  }

  #split(start) {
    start.preventDefault();
    const width = this.grid.element.offsetWidth;
    const move = (event) => {
      this.#gridWidth = width + event.clientX - start.clientX;
      this.editor.draw();
    };
    drag(start, move, () => {});
  }
}

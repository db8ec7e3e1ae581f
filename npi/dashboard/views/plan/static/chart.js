// The pane of bars: scrolling and zooming it, and dragging a bar, its end or a link.

import { arrows, lineShapes, spanOf } from "./bars.js";
import { whyLocked } from "./columns.js";
import { DAY, dateText, dayOf, isoDate, minutesOf } from "./dates.js";
import { clamp, drag, fill, html, svg } from "./dom.js";
import { MAX_DAY_WIDTH, MIN_DAY_WIDTH, Scale } from "./scale.js";
import { HEADER, LINE } from "./viewport.js";

const MARGIN = 40;

export class Chart {
  scale = new Scale();
  /** The days that the plan spans, with today. */
  days = { first: 0, last: 0 };
  #ghost = null;
  #scrolledTo = 0;
  #originDay = 0;

  constructor(editor) {
    this.editor = editor;
    this.canvas = svg("svg", { "aria-hidden": "true", onmousedown: (event) => this.#pressed(event) });
    this.spacer = html("div", {}, this.canvas);
    const attributes = { class: "chart", tabindex: -1, onscroll: () => this.#scrolled() };
    this.element = html("div", { ...attributes, onwheel: (event) => this.#wheeled(event) }, this.spacer);
  }

  get #today() {
    return dayOf(minutesOf(this.editor.session.state.today));
  }

  measure() {
    const { table } = this.editor;
    let [first, last] = [this.#today * DAY, this.#today * DAY];
    for (let row = 0; row < table.count; row++) {
      if (table.times.flags[row]) {
        first = Math.min(first, table.times.start[row]);
        last = Math.max(last, table.times.finish[row]);
      }
    }
    this.days = { first: dayOf(first), last: dayOf(last) + 1 };
  }

  /** Shows what lies ahead for the listed rows, at no less than that width for a day. */
  fit(leastDayWidth = MIN_DAY_WIDTH) {
    const { table, lines } = this.editor;
    const rows = lines.map((line) => line.row).filter((row) => table.is("scheduled", row));
    const open = rows.filter((row) => !table.is("done", row));
    const fitted = open.length ? open : rows;
    const first = fitted.reduce((day, row) => Math.min(day, dayOf(table.times.start[row])), this.days.last);
    const last = fitted.reduce((day, row) => Math.max(day, dayOf(table.times.finish[row])), first + 30);
    const width = (this.element.clientWidth - 2 * MARGIN) / (last + 1 - first);
    this.scale.dayWidth = clamp(width, leastDayWidth, 20);
    const pastDays = clamp((this.element.clientWidth / 3 - MARGIN) / this.scale.dayWidth, 0, 28);
    const from = fitted.length ? Math.max(first, open.length ? this.#today - pastDays : first) : this.#today;
    this.scale.leftDay = from - MARGIN / this.scale.dayWidth;
    this.editor.draw();
  }

  zoom(factor, x = this.element.clientWidth / 4) {
    const { scale } = this;
    const day = scale.leftDay + x / scale.dayWidth;
    scale.dayWidth = clamp(scale.dayWidth * factor, MIN_DAY_WIDTH, MAX_DAY_WIDTH);
    scale.leftDay = day - x / scale.dayWidth;
    this.editor.draw();
  }

  bringIntoView(row) {
    if (!this.editor.table.is("scheduled", row)) return;
    const { left, right } = spanOf(this.editor, row);
    const width = this.element.clientWidth;
    if (right < 0 || left > width) this.scale.leftDay += (left - width / 4) / this.scale.dayWidth;
  }

  draw() {
    const { editor, scale } = this;
    const { clientWidth: width, clientHeight: height } = this.element;
    const margin = MARGIN / scale.dayWidth;
    const lastLeft = this.days.last - width / 2 / scale.dayWidth;
    this.#originDay = Math.min(this.days.first - margin, scale.leftDay);
    const scrollable = (Math.max(lastLeft, scale.leftDay) - this.#originDay) * scale.dayWidth;
    this.spacer.style.width = `${Math.ceil(scrollable) + width}px`;
    this.element.scrollLeft = (scale.leftDay - this.#originDay) * scale.dayWidth;
    this.#scrolledTo = this.element.scrollLeft;
    this.canvas.style.cssText = `width:${width}px;height:${height}px`;
    const { shown } = editor.viewport;
    const { lines, flags, covered } = this.#dateLines(width, height);
    const { behind, labels } = scale.axis(width, height, covered);
    const band = (n) => svg("rect", { class: "band", y: editor.viewport.yOf(n), width, height: LINE });
    const bands = shown.filter((n) => editor.selection.hasLine(n)).map(band);
    const bars = shown.map((n) => lineShapes(editor, n, width));
    fill(this.canvas, behind, bands, lines, arrows(editor), bars, labels, flags, this.#ghost);
  }

  /** Today and the open gates. A label that would cover another is left out; the chosen gate's comes first. */
  #dateLines(room, height) {
    const { table, session } = this.editor;
    const gates = session.state.gates.toSorted(([a], [b]) => (b === session.state.gate) - (a === session.state.gate));
    const marks = [
      { x: this.scale.dayX(this.#today), look: "today", words: "Today" },
      ...gates.map(([phase, words]) => {
        return { x: this.scale.x(table.times.finish[table.rowOf.get(`gate:${phase}`)]), look: "gate", words };
      }),
    ];
    const flags = [];
    const covered = (from, to) => flags.some(({ left, width }) => from <= left + width && left <= to);
    for (const { x, look, words } of marks.filter((mark) => mark.x >= 0 && mark.x <= room)) {
      const width = 6 * words.length + 6;
      const left = [x, x - width].find((at) => at >= 0 && at + width <= room && !covered(at, at + width));
      if (left !== undefined) flags.push({ left, width, look, words });
    }
    const label = ({ left, width, look, words }) => [
      svg("rect", { class: `date-flag ${look}`, x: left, y: HEADER - 19, width, height: 19 }),
      svg("text", { class: "date-label", x: left + width / 2, y: HEADER - 6 }, words),
    ];
    return {
      lines: marks.map(({ x, look }) => svg("path", { class: `date-line ${look}`, d: `M${x + 0.5},0V${height}` })),
      flags: flags.map(label),
      covered,
    };
  }

  #scrolled() {
    if (this.element.scrollLeft === this.#scrolledTo) return;
    this.scale.leftDay = this.#originDay + this.element.scrollLeft / this.scale.dayWidth;
    this.editor.drawNow();
  }

  #wheeled(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, this.#xOf(event));
  }

  #xOf(event) {
    return event.clientX - this.canvas.getBoundingClientRect().left;
  }

  #pressed(event) {
    if (event.button) return;
    event.preventDefault();
    const { editor } = this;
    const line = Math.floor(editor.viewport.lineAt(event));
    const { grip } = event.target.dataset;
    editor.input.commit();
    editor.input.focus();
    if (editor.lines[line] && editor.viewport.yOf(line) + LINE > HEADER) {
      event.shiftKey ? editor.selection.extendTo(line) : editor.selection.moveTo(line);
    }
    editor.draw();
    if (!grip) this.#pan(event);
    else if (grip === "beyond") this.bringIntoView(editor.lines[line].row);
    else if (grip === "bar" || grip === "end") this.#dragDate(event, line, grip === "end" ? "finish" : "start");
    else this.#dragLink(event, line, grip);
  }

  #pan(start) {
    const { leftDay } = this.scale;
    const move = (event) => {
      this.scale.leftDay = leftDay - (event.clientX - start.clientX) / this.scale.dayWidth;
      this.editor.draw();
    };
    drag(start, move, () => {});
  }

  /** It proposes a day. The engine says what then follows. */
  #dragDate(start, line, key) {
    const { editor, scale } = this;
    const { table, config, columns, viewport } = editor;
    const { row, key: id } = editor.lines[line];
    const { left, right } = spanOf(editor, row);
    const locked = whyLocked(table, config, columns[key], row);
    const [was, begins] = [dayOf(table.times[key][row]), dayOf(table.times.start[row])];
    let day = was;
    const move = (event) => {
      if (locked) return editor.say(locked);
      day = Math.max(was + Math.round((event.clientX - start.clientX) / scale.dayWidth), key === "finish" ? begins : 0);
      const shift = (day - was) * scale.dayWidth;
      const [x, y] = [key === "start" ? left + shift : left, viewport.yOf(line)];
      this.#ghost = [
        svg("rect", { class: "ghost", x, y: y + 4, width: Math.max(3, right + shift - x), height: LINE - 8, rx: 3 }),
        svg("text", { class: "ghost-label", x: this.#xOf(event) - 8, y: y < HEADER + LINE ? y + 38 : y - 2 }, dateText(day * DAY)),
      ];
      editor.draw();
    };
    drag(start, move, async (moved) => {
      if (moved === false) editor.detail.open();
      if (moved && day !== was) await editor.run({ do: "set", ids: [id], cells: { [key]: isoDate(day * DAY) } });
      this.#ghost = null;
      editor.draw();
    });
  }

  #dragLink(start, line, type) {
    const { editor } = this;
    const { viewport, lines } = editor;
    const x = this.#xOf(start);
    let target = null;
    const move = (event) => {
      const over = viewport.lineAt(event);
      target = Math.floor(over) === line ? null : lines[Math.floor(over)];
      viewport.bringIntoView(clamp(Math.floor(over), 0, lines.length - 1));
      const band = { class: "band", y: viewport.yOf(Math.floor(over)), width: "100%", height: LINE };
      const d = `M${x},${viewport.yOf(line) + LINE / 2}L${this.#xOf(event)},${viewport.yOf(over)}`;
      this.#ghost = [target?.row !== undefined && svg("rect", band), svg("path", { class: "ghost", d })];
      editor.draw();
    };
    drag(start, move, (moved) => {
      if (moved && target?.row !== undefined) editor.run({ do: "link", ids: [lines[line].key, target.key], type });
      this.#ghost = null;
      editor.draw();
    });
  }
}

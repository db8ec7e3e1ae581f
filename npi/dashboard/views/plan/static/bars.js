// The shapes of one line of the chart, and the arrows between lines.

import { whyLocked } from "./columns.js";
import { dateText, dayOf, minutesOf } from "./dates.js";
import { classes, svg } from "./dom.js";
import { LINE } from "./viewport.js";

const HEIGHT = 14;
const MIN_WIDTH = 3;
const RADIUS = 7;

export function spanOf({ table, chart }, row) {
  const [start, finish] = [table.times.start[row], table.times.finish[row]];
  const left = chart.scale.x(start);
  const isPoint = start >= finish;
  return { left, right: isPoint ? left : Math.max(chart.scale.x(finish), left + MIN_WIDTH), isPoint };
}

export function lineShapes(editor, n, width) {
  const { table, lines, viewport, chart } = editor;
  const { row, rows } = lines[n];
  const y = viewport.yOf(n) + LINE / 2;
  if (rows) {
    const dated = rows.filter((each) => table.is("scheduled", each));
    const end = (key, pick) => chart.scale.x(dated.map((each) => table.times[key][each]).reduce((a, b) => pick(a, b)));
    return dated.length > 0 && bracket(end("start", Math.min), end("finish", Math.max), y);
  }
  if (row === undefined || !table.is("scheduled", row)) return null;
  const span = spanOf(editor, row);
  const look = classes({
    task: true,
    critical: table.is("critical", row),
    done: table.is("done", row),
    overdue: table.is("overdue", row),
    node: table.get("node", row),
    chosen: editor.selection.active.line === n,
  });
  const attributes = { class: look, style: `--axis:${editor.colourOf(row)}`, "data-line": n };
  const body = table.isSummary(row) ? bracket(span.left, span.right, y) : shape(editor, row, span, y);
  const title = svg("title", {}, tooltip(editor, row));
  const owner = !table.isSummary(row) && !table.is("done", row) && table.get("owner", row);
  const label = owner && svg("text", { class: "owner", x: span.right + (span.isPoint ? 21 : 17), y: y + 4 }, owner);
  const parts = [marks(editor, row, span, y), label, body, handles(editor, row, span, y), pointer(span, y, width)];
  return svg("g", attributes, title, parts);
}

/** Towards a bar that is out of view. A click goes there. */
function pointer({ left, right }, y, width) {
  const d = right < 0 ? `M3,${y}l8,-6v12z` : left > width && `M${width - 3},${y}l-8,-6v12z`;
  return d && svg("path", { class: "beyond", d, "data-grip": "beyond" });
}

function bracket(left, right, y) {
  const tip = Math.min(4, (right - left) / 2);
  const d = `M${left},${y - 4}H${right}v10l${-tip},-5H${left + tip}l${-tip},5z`;
  return svg("path", { class: "bracket", d, "data-grip": "bar" });
}

function shape({ table, chart }, row, { left, right, isPoint }, y) {
  if (isPoint) {
    const kind = table.get("id", row).startsWith("gate:") ? "gate" : table.get("kind", row);
    const diamond = `M${left},${y - RADIUS}l${RADIUS},${RADIUS}l${-RADIUS},${RADIUS}l${-RADIUS},${-RADIUS}z`;
    const triangle = `M${left},${y - RADIUS}l${RADIUS},${2 * RADIUS}h${-2 * RADIUS}z`;
    return svg("path", { class: `bar ${kind}`, d: kind === "tapeout" ? triangle : diamond, "data-grip": "bar" });
  }
  const box = { x: left, y: y - HEIGHT / 2, width: right - left, height: HEIGHT, rx: 2.5 };
  const done = table.is("done", row) ? 0 : doneWidth(table, chart.scale, row, box);
  return [
    svg("rect", { class: "bar", ...box, "data-grip": "bar" }),
    done > 0 && svg("rect", { class: "progress", x: left, y: y - 2, width: Math.min(done, box.width), height: 4 }),
  ];
}

/** Up to where the work that is left begins. Progress that nobody has reported is not drawn. */
function doneWidth(table, scale, row, box) {
  if (table.get("actual_start", row)) return scale.x(table.times.resumes[row]) - box.x;
  return (box.width * table.get("percent_complete", row)) / 100;
}

/** The baseline's finish with the slip since, and any deadline. */
function marks({ table, chart }, row, { right }, y) {
  const [baseline, deadline] = [table.get("baseline", row), table.get("deadline", row)];
  const finishDay = dayOf(table.times.finish[row]);
  const shapes = [];
  if (baseline !== null && !table.is("done", row)) {
    const x = dayOf(baseline) === finishDay ? right : chart.scale.dayX(dayOf(baseline) + 1);
    shapes.push(svg("path", { class: x < right ? "slip" : "lead", d: `M${x},${y + 10}H${right}` }));
    shapes.push(svg("path", { class: "baseline", d: `M${x},${y + 7}l3.5,5.5h-7z` }));
  }
  if (deadline) {
    const day = dayOf(minutesOf(deadline));
    const d = `M${chart.scale.dayX(day + 1) - 4},${y - 9}h4v18h-4`;
    shapes.push(svg("path", { class: classes({ deadline: true, missed: day < finishDay }), d }));
  }
  return shapes;
}

function handles(editor, row, { left, right, isPoint }, y) {
  const { table, config, columns } = editor;
  const resizes = !isPoint && !table.is("done", row) && !whyLocked(table, config, columns.finish, row);
  const reach = isPoint ? RADIUS + 7 : 10;
  const inside = Math.min(5, (right - left) / 2);
  const dot = (cx, grip) => svg("circle", { class: "dot", cx, cy: y, r: 4, "data-grip": grip });
  return [
    resizes && svg("rect", { class: "end", x: right - inside, y: y - 9, width: inside + 4, height: 18, "data-grip": "end" }),
    editor.mayRestructure && [dot(right + reach, "FS"), !isPoint && dot(left - reach, "SS")],
  ];
}

function tooltip({ table, config, columns }, row) {
  const [start, finish] = [columns.start.text(row), columns.finish.text(row)];
  const baseline = table.get("baseline", row);
  const facts = [
    table.get("owner", row),
    config.axes[table.get("axis", row)],
    table.is("done", row) && "Done",
    table.is("overdue", row) && "Overdue",
    table.float(row) !== null && `${columns.float.text(row)} of float`,
    baseline !== null && `Baseline finish ${dateText(baseline)}`,
  ];
  const dates = start === finish ? finish : `${start} to ${finish}`;
  return [table.get("name", row), dates, facts.filter(Boolean).join(" · ")].join("\n");
}

/** From the unfinished lines in view, and to and from the active one. More would be a tangle. */
export function arrows(editor) {
  const { table, lines, viewport, selection, lineOf } = editor;
  const { shown } = viewport;
  return shown.map((n) => {
    const { row } = lines[n];
    if (row === undefined || !table.is("scheduled", row)) return null;
    return table.links(row).map((link) => {
      const from = lineOf[link.row] ?? -1;
      const chosen = [n, from].includes(selection.active.line);
      const inView = shown[0] <= from && from <= shown.at(-1) && !table.is("done", link.row);
      if (from < 0 || !(inView || chosen) || !table.is("scheduled", link.row)) return null;
      const critical = table.is("critical", row) && table.is("critical", link.row);
      const d = arrowPath(editor, link, row, viewport.yOf(from) + LINE / 2, viewport.yOf(n) + LINE / 2);
      return svg("path", { class: classes({ arrow: true, critical, chosen }), d });
    });
  });
}

function arrowPath(editor, { type, row: source }, target, y0, y1) {
  const [from, to] = [spanOf(editor, source), spanOf(editor, target)];
  const x0 = type[0] === "F" ? from.right : from.left;
  const x1 = type[1] === "S" ? to.left : to.right;
  const down = Math.sign(y1 - y0);
  if (type === "FS" && x1 >= x0 - 1) {
    const x = to.isPoint ? x1 : Math.min(x1 + 4, to.right);
    return `M${x0},${y0}H${x}V${y1 - down * 8}m-3,${-down * 3}l3,${down * 3}l3,${-down * 3}`;
  }
  const inwards = type[1] === "S" ? 1 : -1;
  const turn = inwards > 0 ? Math.min(x0, x1) - 7 : Math.max(x0, x1) + 7;
  return `M${x0},${y0}H${turn}V${y1}H${x1}m${-inwards * 3},-3l${inwards * 3},3l${-inwards * 3},3`;
}

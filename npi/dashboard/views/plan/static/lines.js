// Which rows are listed, and in which order. A line is a row, a heading, or the blank that takes a new task.

import { DAY, minutesOf } from "./dates.js";
import { TOP } from "./table.js";

export const SHOW = {
  all: "All tasks",
  open: "Unfinished",
  critical: "Critical path",
  due: "Under way or due soon",
  overdue: "Overdue",
  mine: "My tasks",
  changed: "Unsaved changes",
};
export const ORDERS = { outline: "Outline", phase: "By phase and axis", start: "By start", finish: "By finish", float: "By float", owner: "By owner" };
const DUE_DAYS = 15;
const ALPHABET = new Intl.Collator();

// A control character, which no task's id holds, sets the other lines' keys apart.
const heading = (name, title, rows) => ({ key: `\n${name}`, title, rows });
const blank = (before) => ({ key: before ? "\ninserted" : "\nlast", isBlank: true, before });

export function isOutline(view) {
  return view.order === "outline" && view.show !== "critical";
}

export function linesOf(editor) {
  const { table, view, folded, config } = editor;
  const matches = matcher(editor);
  const line = (row) => ({ key: table.get("id", row), row });
  const under = (head) => [head, ...(folded.has(head.key) ? [] : head.rows.map(line))];
  const byStart = (rows) => rows.sort((a, b) => table.times.start[a] - table.times.start[b] || a - b);
  const asked = (row) => editor.justEdited.has(table.get("id", row));
  const nodes = table.nodes.filter((row) => (table.isWorthShowing(row) && matches(row)) || asked(row));
  const last = editor.mayRestructure && view.show !== "critical" ? [blank(null)] : [];
  if (isOutline(view)) {
    const gates = nodes.length ? under(heading("nodes", "Gates, rework and reviews", nodes)) : [];
    return [...outline(editor, matches, line), ...last, ...gates];
  }
  const rows = byStart([...table.outline.filter((row) => !table.isSummary(row) && matches(row)), ...nodes]);
  const owner = (row) => table.get("owner", row) ?? "";
  const compare = {
    finish: (a, b) => table.times.finish[a] - table.times.finish[b],
    float: (a, b) => table.times.float[a] - table.times.float[b],
    owner: (a, b) => !owner(a) - !owner(b) || ALPHABET.compare(owner(a), owner(b)),
  }[view.order];
  if (compare) rows.sort(compare);
  if (view.order !== "phase") return [...rows.map(line), ...last];
  const groups = Map.groupBy(rows, (row) => cellKey(table, row));
  const lines = [];
  for (const [phase, phaseName] of [...Object.entries(config.phases), ["", "No phase"]]) {
    for (const [axis, axisName] of [...Object.entries(config.axes), ["", "No axis"]]) {
      const key = `${phase}:${axis}`;
      if (groups.has(key)) lines.push(under(heading(key, `${phaseName} · ${axisName}`, groups.get(key))));
    }
    lines.push((groups.get(`gate:${phase}\n`) ?? []).map(line));
  }
  return [...lines.flat(), ...last];
}

function cellKey(table, row) {
  const id = table.get("id", row);
  return id.startsWith("gate:") ? `${id}\n` : `${table.get("phase", row) ?? ""}:${table.get("axis", row) ?? ""}`;
}

/** A match is shown with the summaries above it. */
function outline({ table, folded, insertingBefore }, matches, line) {
  const shown = new Uint8Array(table.count);
  for (const row of table.outline) {
    for (let up = matches(row) ? row : TOP; up !== TOP && !shown[up]; up = table.parentOf(up)) shown[up] = 1;
  }
  const lines = [];
  let foldedAt = Infinity;
  for (const row of table.outline) {
    if (!shown[row] || table.depth[row] > foldedAt) continue;
    const next = line(row);
    if (next.key === insertingBefore) lines.push(blank(insertingBefore));
    lines.push(next);
    foldedAt = folded.size && folded.has(next.key) ? table.depth[row] : Infinity;
  }
  return lines;
}

export function isMine({ table, config }, row) {
  const mine = table.get("owner", row) === config.user || config.ownAxes.includes(table.get("axis", row));
  return mine && !table.is("done", row);
}

function matcher(editor) {
  const { table, view, session, changed, justEdited } = editor;
  const [id, name, owner, phase, axis] = ["id", "name", "owner", "phase", "axis"].map((key) => (row) => table.get(key, row));
  const soon = minutesOf(session.state.today) + DUE_DAYS * DAY;
  const open = (row) => !table.is("done", row);
  const shows = {
    all: () => true,
    open,
    critical: (row) => table.is("critical", row),
    due: (row) => open(row) && table.is("scheduled", row) && table.times.start[row] < soon,
    overdue: (row) => table.is("overdue", row),
    mine: (row) => isMine(editor, row),
    changed: (row) => changed.has(id(row)),
  }[view.show];
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = (row) => {
    const text = `${id(row)} ${name(row)} ${owner(row) ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const placed = (row) => (!view.phase || phase(row) === view.phase) && (!view.axis || axis(row) === view.axis);
  // A row does not vanish from under the person who is editing it.
  return (row) => (shows(row) && placed(row) && (!words.length || found(row))) || justEdited.has(id(row));
}

// Everything that a button or a shortcut does. "Ctrl" stands for Command too.

import { cellText } from "./columns.js";
import { askAboutChildren, showKeys } from "./dialogs.js";

const onRows = (name) => (editor) => editor.run({ do: name, ids: editor.chosenIds });
const hasRows = (editor) => editor.mayRestructure && editor.chosenIds.length > 0;
const inOutline = (editor) => editor.mayOutline && hasRows(editor);
const unfinished = (editor) =>
  editor.editableIds([editor.columns.actual_finish]).filter((id) => !editor.table.is("done", editor.table.rowOf.get(id)));

export const ACTIONS = {
  undo: {
    label: "Undo",
    keys: ["Ctrl+Z"],
    run: (editor) => editor.session.undo(),
    enabled: ({ session }) => session.history.length > 0 || session.waiting > 0,
  },
  redo: {
    label: "Redo",
    keys: ["Ctrl+Y", "Ctrl+Shift+Z"],
    run: (editor) => editor.session.redo(),
    enabled: ({ session }) => session.undone.length > 0 || session.waiting > 0,
  },
  insert: { label: "Insert", about: "Insert a task above", keys: ["Insert", "Ctrl+I"], run: (editor) => editor.insert() },
  remove: { label: "Remove", about: "Remove the rows", keys: ["Ctrl+Delete", "Ctrl+Backspace"], run: remove, enabled: hasRows },
  outdent: { label: "Outdent", keys: ["Alt+Shift+ArrowLeft"], run: onRows("outdent"), enabled: inOutline },
  indent: { label: "Indent", keys: ["Alt+Shift+ArrowRight"], run: indent, enabled: inOutline },
  up: { label: "Up", about: "Move the rows up", keys: ["Alt+Shift+ArrowUp"], run: (editor) => step(editor, false), enabled: inOutline },
  down: { label: "Down", about: "Move the rows down", keys: ["Alt+Shift+ArrowDown"], run: (editor) => step(editor, true), enabled: inOutline },
  link: { label: "Link", about: "Link the rows, each after the last", keys: ["Ctrl+K", "Ctrl+F2"], run: onRows("link"), enabled: hasRows },
  unlink: { label: "Unlink", about: "Remove the links among the rows", keys: ["Ctrl+U", "Ctrl+Shift+F2"], run: onRows("unlink"), enabled: hasRows },
  fill: {
    label: "Fill down",
    about: "Copy the top cells into the rows below",
    keys: ["Ctrl+D"],
    run: fillDown,
    enabled: (editor) => editor.chosenIds.length > 1,
  },
  finish: {
    about: "Mark as finished today",
    keys: ["Ctrl+Shift+Enter"],
    run: (editor) => editor.run({ do: "set", ids: unfinished(editor), cells: { actual_finish: "today" } }),
    enabled: (editor) => unfinished(editor).length > 0,
  },
  details: { label: "Details", about: "Open or close the task's details", keys: ["Alt+Enter"], run: (editor) => editor.detail.toggle() },
  fold: { about: "Fold or unfold a summary", keys: ["Ctrl+Space"], run: (editor) => editor.fold(editor.selection.line?.key) },
  foldAll: { label: "Fold", about: "Fold or unfold all summaries", keys: ["Ctrl+Shift+Space"], run: (editor) => editor.foldAll() },
  zoomOut: { label: "−", about: "Zoom out", keys: ["Ctrl+,"], run: (editor) => editor.chart.zoom(1 / 1.5) },
  zoomIn: { label: "+", about: "Zoom in", keys: ["Ctrl+."], run: (editor) => editor.chart.zoom(1.5) },
  fit: { label: "Fit", about: "Fit the work ahead", keys: ["Ctrl+;"], run: (editor) => editor.chart.fit() },
  search: { about: "Search", keys: ["Ctrl+F"], run: (editor) => editor.toolbar.search.select() },
  save: { about: "Review and save", keys: ["Ctrl+S"], run: (editor) => editor.review.open() },
  keys: { label: "?", about: "Keys and colours", keys: ["F1", "Ctrl+/"], run: (editor) => showKeys(editor, ACTIONS) },
};

export const keyText = (key) => key.replace("Arrow", "");

export function perform(editor, action) {
  editor.input.commit();
  if (action.enabled?.(editor) ?? true) action.run(editor);
  else if (action.enabled === inOutline && hasRows(editor)) editor.say("Rows are indented and moved in the Outline.");
}

/** The next listed row above or below the selection that has the same summary. Filtered rows do not count. */
function neighbour({ table, lines, lineOf, selection }, below) {
  const { rows } = selection;
  const level = Math.min(...new Set(rows.map((row) => table.depth[row])));
  const outermost = rows.filter((row) => table.depth[row] === level && !table.get("node", row));
  const edge = outermost.at(below ? -1 : 0);
  const siblings = table.children.get(table.parentOf(edge)).filter((row) => lineOf[row] >= 0);
  const next = siblings[siblings.indexOf(edge) + (below ? 1 : -1)];
  return { sibling: lines[lineOf[next]]?.key, summary: table.get("parent", edge) };
}

// These wait for earlier commands, since those may change which row is the neighbour.
function indent(editor) {
  editor.run(() => {
    const { sibling } = neighbour(editor, false);
    editor.folded.delete(sibling);
    return sibling ? { do: "indent", ids: editor.chosenIds, beside: sibling } : editor.say("No row above is at the same level.");
  });
}

function step(editor, after) {
  const moved = editor.run(() => {
    const { sibling, summary } = neighbour(editor, after);
    return (sibling ?? summary) && { do: "move", ids: editor.chosenIds, beside: sibling ?? summary, after };
  });
  moved.then(() => editor.selected());
}

async function remove(editor) {
  const { table, selection, chosenIds: ids } = editor;
  const rows = new Set(selection.rows);
  const summaries = [...rows].filter((row) => table.children.get(row)?.some((child) => !rows.has(child)));
  const withChildren = summaries.length ? await askAboutChildren(editor, summaries) : false;
  if (withChildren !== null) editor.run({ do: "remove", ids, with_children: withChildren });
}

function fillDown(editor) {
  const columns = editor.chosenColumns.filter((column) => !column.computed);
  const [top] = editor.selection.rows;
  const cells = Object.fromEntries(columns.map((column) => [column.key, cellText(editor.table, column, top)]));
  const ids = editor.editableIds(columns).filter((id) => id !== editor.table.get("id", top));
  editor.run({ do: "set", ids, cells });
}

// Copies cells as tab-separated text, as spreadsheets do. The server reads what is pasted.

import { cellText } from "./columns.js";

export function attachClipboard(editor) {
  const on = (name, handle) =>
    editor.input.field.addEventListener(name, (event) => editor.lines.length && handle(editor, event));
  on("copy", copy);
  on("cut", cut);
  on("paste", paste);
}

function copy(editor, event) {
  const { input, table, selection, chosenColumns } = editor;
  if (input.editing) return false;
  event.preventDefault();
  editor.cutRows = null;
  const line = (row) => chosenColumns.map((column) => escaped(cellText(table, column, row))).join("\t");
  event.clipboardData.setData("text/plain", selection.rows.map(line).join("\n"));
  return true;
}

/** Whole rows stay until they are pasted, and then move with their ids, links and progress. */
function cut(editor, event) {
  if (!copy(editor, event)) return;
  if (!editor.selection.wholeRows) return editor.clearCells();
  if (!editor.mayOutline) return editor.say(editor.mayRestructure ? "Rows are moved in the Outline." : "");
  editor.cutRows = { ids: editor.chosenIds, text: event.clipboardData.getData("text/plain") };
  editor.say("Paste on another row to move these above it.");
}

async function moveCutRows(editor) {
  const { ids } = editor.cutRows;
  editor.cutRows = null;
  if (await editor.moveRows(ids, editor.selection.top)) editor.selectTasks(ids);
}

/** A name such as "=SUM(A1)" must not become a formula. */
function escaped(text) {
  const guarded = /^'*\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return /["\t\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

async function paste(editor, event) {
  const { input, lines, selection, shownColumns, table } = editor;
  const text = event.clipboardData.getData("text/plain");
  if (input.editing && !/[\t\n]/.test(text.trimEnd())) return;
  event.preventDefault();
  input.cancel();
  if (!text) return;
  if (editor.cutRows?.text === text.replaceAll("\r", "")) return moveCutRows(editor);
  const fill = selection.rows.length > 1 && selection.rows.length >= text.trimEnd().split("\n").length;
  const below = lines.slice(selection.top, selection.top + text.split("\n").length);
  const stop = below.findIndex((line) => line.isBlank);
  const rows = fill ? selection.rows : below.slice(0, stop < 0 ? undefined : stop).map((line) => line.row);
  const ids = rows.filter((row) => row !== undefined && !table.get("node", row)).map((row) => table.get("id", row));
  const columns = shownColumns.slice(selection.left).map((column) => column.key);
  const answer = await editor.run({ do: "paste", text, ids, columns, fill, beside: below[stop]?.before });
  if (answer?.added.length) editor.selectTasks(answer.added);
}

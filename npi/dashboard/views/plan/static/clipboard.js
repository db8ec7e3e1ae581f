// Copies cells as tab-separated text, as spreadsheets do. The server reads what is pasted.

import { cellText } from "./columns.js";

export function attachClipboard(editor) {
  const on = (name, handle) =>
    editor.input.field.addEventListener(name, (event) => editor.lines.length && handle(editor, event));
  on("copy", copy);
  on("cut", (_, event) => copy(editor, event) && editor.clearCells());
  on("paste", paste);
}

function copy({ input, table, selection, chosenColumns }, event) {
  if (input.editing) return false;
  event.preventDefault();
  const line = (row) => chosenColumns.map((column) => escaped(cellText(table, column, row))).join("\t");
  event.clipboardData.setData("text/plain", selection.rows.map(line).join("\n"));
  return true;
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
  const fill = selection.rows.length > 1 && selection.rows.length >= text.trimEnd().split("\n").length;
  const below = lines.slice(selection.top, selection.top + text.split("\n").length);
  const stop = below.findIndex((line) => line.isBlank);
  const rows = fill ? selection.rows : below.slice(0, stop < 0 ? undefined : stop).map((line) => line.row);
  const ids = rows.filter((row) => row !== undefined && !table.get("node", row)).map((row) => table.get("id", row));
  const columns = shownColumns.slice(selection.left).map((column) => column.key);
  const answer = await editor.run({ do: "paste", text, ids, columns, fill, beside: below[stop]?.before });
  if (answer?.added.length) editor.selectTasks(answer.added);
}

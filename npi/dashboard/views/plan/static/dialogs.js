// The editor's modal dialogs.

import { button, html, plural } from "./dom.js";

export function dialog(editor, title, ...content) {
  const onclose = () => {
    element.remove();
    editor.input.focus();
  };
  const element = html("dialog", { "aria-label": title, onclose }, html("h2", {}, title), content);
  editor.root.append(element);
  element.showModal();
  return element;
}

export function tableOf(headers, rows) {
  const line = (tag) => (cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, html("thead", {}, line("th")(headers)), html("tbody", {}, rows.map(line("td"))));
}

function notice(editor, title, ...content) {
  const close = html("div", { class: "tools" }, button("Close", () => element.close(), { autofocus: true }));
  const element = dialog(editor, title, html("div", { class: "content" }, content), close);
  return element;
}

/** Resolves to whether the children go too, or to null if nothing is to be removed. */
export function askAboutChildren(editor, summaries) {
  const { table } = editor;
  const under = new Set(summaries.flatMap((row) => table.children.get(row)));
  for (const row of under) table.children.get(row)?.forEach((child) => under.add(child));
  const what = summaries.length > 1 ? plural(summaries.length, "summary row") : `“${table.get("name", summaries[0])}”`;
  return new Promise((resolve) => {
    const choice = (label, answer, look) => button(label, () => (resolve(answer), element.close()), look);
    const choices = [
      choice("Cancel", null),
      choice("Remove them too", true),
      choice("Keep them, one level up", false, { class: "primary", autofocus: true }),
    ];
    const question = html("p", {}, `What becomes of the ${plural(under.size, "task")} under ${what}?`);
    const element = dialog(editor, "Remove a summary", question, html("div", { class: "tools" }, choices));
    element.addEventListener("close", () => resolve(null));
  });
}

export async function showPaths(editor) {
  const { session } = editor;
  try {
    const paths = await session.post("paths", { draft: session.draft, gate: session.state.gate });
    const go = (path) => button(path.titles, () => (element.close(), editor.goTo(path.task)), { class: "plain link" });
    const listed = tableOf(["Float", "Where it leaves the critical path"], paths.map((path) => [path.float, go(path)]));
    const content = [html("p", {}, session.state.goal), paths.length ? listed : html("p", {}, "No other path leads there.")];
    const element = notice(editor, "The next-longest paths", content);
  } catch (error) {
    editor.failed(error.message);
  }
}

const GRID_KEYS = [
  ["Edit a cell", "Type, Enter or F2"],
  ["Enter it in every selected row", "Ctrl+Enter"],
  ["Select cells; whole rows", "Shift+arrows; Shift+Space"],
  ["Copy, cut and paste cells or rows", "Ctrl+C, Ctrl+X, Ctrl+V"],
  ["Move whole rows", "Ctrl+X, then Ctrl+V on another row"],
  ["Clear the cells", "Delete"],
  ["Leave the grid", "Escape, then Tab"],
];
const MOUSE =
  "Drag a bar to set its start, its end to set its length, or the dot beside it onto another row to link them. " +
  "Drag the number of a selected row to move it. Ctrl with the wheel zooms.";
const MARKS =
  "Red bars have no float to the chosen gate. A dark line in a bar is progress, and a pale bar is done. " +
  "A small triangle is the baseline's finish, and an amber line from it is the slip. A bracket is a deadline. " +
  "Dashed bars are rework, vetoes and reviews.";

export function showKeys(editor, actions) {
  const keys = Object.values(actions).map((each) => [each.about ?? each.label, each.keys.join(" or ").replaceAll("Arrow", "")]);
  const swatch = ([axis, name]) =>
    html("span", { class: "swatch" }, html("span", { class: "dot", style: `--axis:${editor.axisColour(axis)}` }), name);
  const legend = html("p", {}, Object.entries(editor.config.axes).map(swatch));
  notice(editor, "Keys and colours", legend, html("p", {}, MARKS), html("p", {}, MOUSE), tableOf(["To", "Press"], [...GRID_KEYS, ...keys]));
}

// Moving about the grid and editing it from the keyboard.

import { ACTIONS, perform } from "./actions.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ANYWHERE = [ACTIONS.save, ACTIONS.search, ACTIONS.keys];

export function attachKeyboard(editor) {
  let leaving = false;
  editor.root.addEventListener("keydown", (event) => {
    event.stopPropagation(); // Streamlit has shortcuts of its own
    if (event.isComposing || !editor.session.state || event.target.closest("dialog, [role=menu]")) return;
    const { input } = editor;
    const inGrid = event.target === input.field;
    // Tab moves between cells, so Escape and then Tab is the way out of the grid.
    const leaves = leaving && event.key === "Tab";
    if (event.key !== "Shift") leaving = event.key === "Escape" && !input.editing;
    const action = Object.values(ACTIONS).find((each) => each.keys.includes(nameOf(event)));
    const typing = inGrid ? input.editing : event.target.matches("input, textarea, select");
    if (action && (!typing || ANYWHERE.includes(action))) {
      event.preventDefault();
      if (!inGrid && action === ACTIONS.save) input.focus(); // so that a field in the details is entered
      perform(editor, action);
    } else if (inGrid && !leaves && (input.editing ? whileEditing : whileMoving)(editor, event)) {
      event.preventDefault();
    }
  });
}

function nameOf(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const held = { Ctrl: event.ctrlKey || event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return [...Object.keys(held).filter((name) => held[name]), key].join("+");
}

/** Returns whether it took the key. */
function whileEditing(editor, event) {
  const { input } = editor;
  const { typed, column } = input.editing;
  const { key } = event;
  const sideways = key === "Tab" || STEPS[key]?.[1];
  if (key === "Escape") input.cancel();
  else if (key === "F2") input.editing.typed = false;
  else if (key === "Enter" && (event.ctrlKey || event.metaKey)) input.commit({ toAll: true });
  else if (key === "Enter" || key === "Tab" || (key in STEPS && (sideways ? typed : !column.choices))) {
    const onBlank = input.editing.line.isBlank && key === "Enter";
    input.commit({ staysOnRow: Boolean(sideways) });
    // The new task will appear above the blank line, which then waits for the next.
    const next = editor.lines[editor.selection.active.line + 1];
    if (onBlank) editor.selection.moveTo(editor.selection.active.line, 0);
    else if (key === "Enter" && next?.isBlank && !event.shiftKey) editor.selection.moveTo(editor.selection.active.line + 1, 0);
    else step(editor, key === "Enter" ? [event.shiftKey ? -1 : 1, 0] : (STEPS[key] ?? [0, event.shiftKey ? -1 : 1]));
    editor.selected();
  } else return false;
  return true;
}

function whileMoving(editor, event) {
  const { selection, input, lines } = editor;
  const { key, shiftKey } = event;
  const far = event.ctrlKey || event.metaKey;
  const page = editor.viewport.pageLines;
  const [all, edge] = [lines.length, selection.width];
  const jumps = {
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [far ? -all : 0, -edge],
    End: far ? [all, 0] : [0, edge],
  };
  if (key in STEPS && !event.altKey) step(editor, STEPS[key].map((by) => by * (far ? all + edge : 1)), shiftKey);
  else if (key in jumps) step(editor, jumps[key], shiftKey);
  else if (key === "Tab") step(editor, [0, shiftKey ? -1 : 1]);
  else if (key === "Enter" || key === "F2") selection.line?.title ? editor.fold(selection.line.key) : input.begin();
  else if (key === " " && shiftKey) selection.wholeRows = true;
  else if (key.toLowerCase() === "a" && far) editor.selectLines(0, all - 1);
  else if (key === "Delete" || key === "Backspace") {
    selection.wholeRows ? perform(editor, ACTIONS.remove) : editor.clearCells();
  } else if (key === "Escape") editor.escape();
  else return false;
  editor.draw();
  return true;
}

function step(editor, [down, right], extend = false) {
  const { selection, input } = editor;
  const { line, column } = extend ? selection.corner : selection.active;
  input.commit({ staysOnRow: !down });
  if (extend) selection.extendTo(line + down, column + right);
  else selection.moveTo(line + down, column + right);
  editor.selected();
}

// The menu that a right click on a row opens.

import { ACTIONS, keyText, perform } from "./actions.js";
import { button, clamp, html } from "./dom.js";

const OF_ANYONE = ["details"];
const OF_OWNERS = ["finish", "fill"];
const OF_PLANNERS = ["insert", "remove", "indent", "outdent", "link", "unlink"];

export function attachMenu(editor) {
  editor.viewport.element.addEventListener("contextmenu", (event) => {
    const { input, selection, viewport, lines } = editor;
    const byKey = event.target === input.field;
    const line = byKey ? selection.active.line : Math.floor(viewport.lineAt(event));
    if ((byKey && input.editing) || event.target.closest(".head") || lines[line]?.row === undefined) return;
    event.preventDefault();
    input.commit();
    if (!selection.hasLine(line)) selection.moveTo(line);
    editor.draw();
    const cell = input.element.getBoundingClientRect();
    openMenu(editor, ...(byKey ? [cell.left, cell.bottom] : [event.clientX, event.clientY]));
  });
}

function openMenu(editor, x, y) {
  const close = () => editor.input.focus();
  const item = (action) => {
    const content = [action.about ?? action.label, html("small", {}, keyText(action.keys[0]))];
    // Safari gives a clicked button no focus, and the menu would close before the click.
    const attributes = { role: "menuitem", class: "plain", onmousedown: (event) => event.preventDefault() };
    return button(content, () => (close(), perform(editor, action)), attributes);
  };
  const names = [OF_ANYONE, editor.mayEdit ? OF_OWNERS : [], editor.mayRestructure ? OF_PLANNERS : []].flat();
  const items = names.map((name) => ACTIONS[name]).filter((action) => action.enabled?.(editor) ?? true).map(item);
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) items.at((items.indexOf(event.target) + step) % items.length).focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
  };
  const onfocusout = (event) => menu.contains(event.relatedTarget) || menu.remove();
  const menu = html("div", { role: "menu", onkeydown, onfocusout }, items);
  editor.root.append(menu);
  menu.style.left = `${clamp(x, 0, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${clamp(y, 0, innerHeight - menu.offsetHeight)}px`;
  items[0].focus();
}

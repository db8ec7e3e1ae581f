// Puts the editor into the Streamlit page, and keeps its view and the page's address equal.

import { COLUMN_SETS } from "./columns.js";
import { Editor } from "./editor.js";
import { ORDERS, SHOW, isMine } from "./lines.js";
import { fillWindow } from "./site.js";
import { LINE } from "./viewport.js";

const ADDRESS_DELAY_MS = 500;
const BASELINE_RETRY_MS = 5000;
const READABLE_DAY_WIDTH = 3.4;

/** It outlives the page, so that coming back needs only what has changed since. */
let held = null;

/** Streamlit calls this whenever the page's data changes. */
export default async function mount({ parentElement, data, setTriggerValue }) {
  const { config, address, version } = data;
  if (held?.settings !== JSON.stringify(config)) {
    held?.editor.root.remove();
    held = { settings: JSON.stringify(config), editor: new Editor(config, tellPage) };
  }
  const { editor } = held;
  const arrived = editor.root.parentNode !== parentElement;
  const outdated = held.version !== version;
  Object.assign(held, { version, setTriggerValue });
  if (arrived) parentElement.append(editor.root);
  if (arrived) held.clickedOutside = false;
  fillWindow(editor.root);
  if (arrived) await arrive(editor, address);
  else if (outdated) await editor.session.refresh();
  awaitBaseline();
}

/** On a large program, the worker may still be working out the baseline's dates. */
function awaitBaseline() {
  const { session, root } = held.editor;
  clearTimeout(held.retry);
  if (session.state?.baselineDue && root.isConnected) {
    held.retry = setTimeout(() => session.refresh().then(awaitBaseline), BASELINE_RETRY_MS);
  }
}

async function arrive(editor, address) {
  const { session } = editor;
  const resumes = session.state && !Object.keys(address).length;
  if (!resumes) session.gate = editor.view.gate = address.gate ?? null;
  await session.refresh();
  if (!session.state) return;
  if (resumes) tellPage();
  else openView(editor, address);
  if (document.activeElement?.matches("body, a")) editor.input.focus();
}

function openView(editor, address) {
  const { table, config, view } = editor;
  const known = (key, options, otherwise) => {
    if (key in address && !Object.hasOwn(options, address[key])) {
      editor.say(`“${address[key]}” is not on offer here as the ${key}, so it is left out.`);
    }
    return Object.hasOwn(options, address[key]) ? address[key] : otherwise;
  };
  const owner = !config.isTpm && !address.task && table.outline.some((row) => isMine(editor, row));
  const hasWorkLeft = table.outline.some((row) => !table.is("done", row));
  known("gate", { "": "", ...Object.fromEntries(editor.session.state.gates) });
  Object.assign(view, {
    show: known("show", SHOW, owner ? "mine" : hasWorkLeft ? "open" : "all"),
    order: known("order", ORDERS, "outline"),
    columns: known("columns", COLUMN_SETS, owner ? "progress" : "plan"),
    phase: known("phase", config.phases, ""),
    axis: known("axis", config.axes, ""),
    search: address.search ?? "",
  });
  editor.justEdited.clear();
  editor.relist();
  const first = editor.lines.findIndex((line) => line.row !== undefined && !table.is("done", line.row));
  editor.selection.moveTo(Math.max(0, editor.lines[0]?.isBlank ? 0 : first), 0);
  editor.viewport.top = first > editor.viewport.pageLines / 2 ? (first - 1) * LINE : 0;
  editor.viewport.layOut();
  editor.chart.fit(editor.lines.length > editor.viewport.pageLines ? READABLE_DAY_WIDTH : undefined);
  if (address.task) editor.goTo(address.task);
  else if (editor.detail.isOpen) editor.detail.close();
}

function tellPage() {
  clearTimeout(held.timer);
  held.timer = setTimeout(() => {
    const { view, detail, selection, root } = held.editor;
    const task = detail.isOpen && selection.line?.row !== undefined ? selection.line.key : "";
    const given = Object.entries({ ...view, task }).filter(([key, value]) => value || (key === "gate" && value === ""));
    // The rerun that this starts would undo a click that has just been made elsewhere on the page.
    if (root.isConnected && !held.clickedOutside) held.setTriggerValue("address", Object.fromEntries(given));
  }, ADDRESS_DELAY_MS);
}

addEventListener("resize", () => fillWindow(held?.editor.root));

for (const name of ["pointerdown", "keydown"]) {
  addEventListener(name, (event) => held && (held.clickedOutside = !held.editor.root.contains(event.target)), true);
}

addEventListener("popstate", () => {
  const address = Object.fromEntries(new URLSearchParams(location.search));
  if (held?.editor.root.isConnected && location.pathname.endsWith("/plan")) arrive(held.editor, address);
});

// Unsaved edits outlast a link to another page of the dashboard, but not the closing of the tab.
let followsLink = false;
addEventListener("click", (event) => (followsLink = event.target.closest?.("a")?.origin === location.origin), true);
addEventListener("beforeunload", (event) => held?.editor.session.hasChanges && !followsLink && event.preventDefault());

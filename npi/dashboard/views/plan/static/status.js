// The bar under the grid: the last message, what the unsaved changes do to the gates, and Save.

import { showPaths } from "./dialogs.js";
import { button, classes, fill, html, plural } from "./dom.js";

const MAX_MOVES = 3;

export class Status {
  #drawn = [];

  constructor(editor) {
    this.editor = editor;
    this.message = html("div", { class: "message", role: "alert" });
    this.effect = html("div", { class: "effect", role: "status" }, "Loading the plan…");
    this.discard = button("Discard", () => this.#discard(), { hidden: true });
    this.save = button("", () => editor.review.open(), { class: "primary", title: "Ctrl+S", hidden: true });
    const bar = html("div", { class: "tools" }, this.effect, this.discard, this.save);
    this.element = html("div", { class: "status" }, this.message, bar);
  }

  /** `look` is "error", "good" or "note". */
  say(text, look) {
    const close = button("✕", () => this.say(""), { class: "plain", "aria-label": "Close the message" });
    this.message.className = `message ${look}`;
    fill(this.message, text && [html("span", {}, text), close]);
  }

  async #discard() {
    await this.editor.session.discard();
    this.editor.say("Your unsaved changes are discarded. Undo brings them back.");
    this.editor.input.focus();
  }

  draw() {
    const { state, hasChanges, draft } = this.editor.session;
    this.discard.hidden = !hasChanges;
    this.save.hidden = !(hasChanges && state);
    if (!state || this.#drawn === state) return;
    this.#drawn = state;
    const conflicts = draft?.conflicts?.length;
    const count = plural(state.changeCount, "change");
    this.save.textContent = conflicts || state.fault ? "Review…" : `Save ${count}…`;
    const paths = button("Next-longest paths", () => showPaths(this.editor), { class: "plain link" });
    const moved = state.moves.filter((move) => move.days || move.before !== move.after);
    const flagged = (text) => html("span", { class: "chip later" }, text);
    fill(
      this.effect,
      conflicts && flagged(`${plural(conflicts, "conflict")} with someone's saved changes`),
      state.fault && flagged("Your changes no longer fit the plan, and are not shown"),
      state.warnings.length && flagged(`⚠ ${state.warnings[0]}`),
      moved.slice(0, MAX_MOVES).map(moveChip),
      !moved.length && html("b", {}, state.goal),
      !moved.length && state.moves.length && html("span", {}, "Your changes move no gate."),
      !hasChanges && paths,
    );
  }
}

function moveChip({ title, before, after, days, words }) {
  const look = classes({ chip: true, later: days > 0, earlier: days < 0 });
  return html("span", { class: look, title: `It was ${before}` }, html("b", {}, title), ` ${after}, ${words}`);
}

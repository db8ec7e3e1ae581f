// The step before saving: conflicts, warnings, the effect on each gate, and each change with its own undo.

import { dialog, tableOf } from "./dialogs.js";
import { button, fill, html, plural } from "./dom.js";

export class Review {
  #dialog = null;

  constructor(editor) {
    this.editor = editor;
    this.content = html("div", { class: "content" });
    this.error = html("p", { class: "message error", role: "alert" });
    this.note = html("input", { placeholder: "Why? (optional, for the ledger)", "aria-label": "Note for the ledger" });
    this.save = html("button", { class: "primary" }, "Save");
  }

  get isOpen() {
    return Boolean(this.#dialog?.open);
  }

  async open() {
    const { editor } = this;
    editor.input.commit();
    await editor.session.refresh();
    if (this.isOpen) return;
    if (!editor.session.hasChanges) return editor.say("There is nothing to save.");
    const back = button("Keep editing", () => this.#dialog.close());
    const onsubmit = (event) => (event.preventDefault(), this.#save());
    const form = html("form", { class: "tools", onsubmit }, this.note, back, this.save);
    fill(this.error);
    this.#dialog = dialog(editor, "Save your changes", this.content, this.error, form);
    this.draw();
    this.note.focus();
  }

  draw() {
    const { session } = this.editor;
    const { moves, changes, changeCount, warnings, fault } = session.state;
    const conflicts = session.draft?.conflicts ?? [];
    if (!session.hasChanges) return this.#dialog.close();
    const run = (label, command) => button(label, () => this.editor.run(command).then(() => this.note.focus()));
    const settle = ({ text }) => [
      text[0].toUpperCase() + text.slice(1),
      run("Keep mine", { do: "keep mine", text }),
      run("Keep theirs", { do: "keep theirs", text }),
    ];
    const change = ([id, field, title, what]) => [title, what, run("Undo", { do: "revert", ids: [id], text: field })];
    const more = changeCount - changes.length;
    fill(
      this.content,
      fault && html("p", { class: "message error" }, `${fault}\nUndo the change that causes this.`),
      conflicts.length && tableOf(["Someone else saved a change to the same thing", "", ""], conflicts.map(settle)),
      warnings.length && html("p", { class: "message warning" }, warnings.join("\n")),
      moves.length && tableOf(["", "Now", "After saving", "Move"], moves.map((m) => [m.title, m.before, m.after, m.words])),
      changes.length && tableOf([plural(changeCount, "change"), "", ""], changes.map(change)),
      more > 0 && html("p", {}, `… and ${more.toLocaleString("en")} more. Show “Unsaved changes” lists every task.`),
    );
    this.save.textContent = warnings.length ? "Save anyway" : "Save";
    this.save.disabled = Boolean(fault || conflicts.length);
  }

  async #save() {
    const { editor } = this;
    this.save.disabled = true;
    fill(this.error);
    const saved = await editor.session.save(this.note.value);
    if (!saved) return editor.session.refresh().then(() => this.isOpen && this.draw());
    this.note.value = "";
    const done = saved.changed ? "Saved. History can undo it." : "Nothing had changed.";
    editor.say(saved.waiting.length ? `Proposed, and waiting for confirmation: ${saved.waiting.join(" ")}` : done, "good");
  }
}

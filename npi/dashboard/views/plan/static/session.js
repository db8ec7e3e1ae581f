// The unsaved edits, their undo history, and the requests that change them. Requests go one at a time.

import { draftKey, post } from "./site.js";
import { Table } from "./table.js";

const MAX_UNDO = 100;

export class Session {
  table = new Table();
  /** The server's last answer, without its sheet. */
  state = null;
  gate = null;
  waiting = 0;
  undone = [];
  history = [];
  #queue = Promise.resolve();

  /** `listener` has `answered(answer, restructured)`, `failed(text)` and `draw()`. */
  constructor(config, listener) {
    this.config = config;
    this.listener = listener;
    this.storageKey = draftKey(config);
    this.draft = JSON.parse(sessionStorage.getItem(this.storageKey));
  }

  get hasChanges() {
    return Boolean(this.draft?.edits?.length || this.draft?.conflicts?.length);
  }

  refresh() {
    return this.#inTurn(() => this.#edit(this.draft));
  }

  /** `command` may be a function, which is called once the earlier commands have been answered. */
  run(command) {
    return this.#inTurn(async () => {
      const given = typeof command === "function" ? await command() : command;
      return given && this.#undoable(() => this.#edit(this.draft, given));
    });
  }

  discard() {
    return this.#inTurn(() => this.#undoable(() => this.#edit(null)));
  }

  undo() {
    return this.#inTurn(() => this.#travel(this.history, this.undone));
  }

  redo() {
    return this.#inTurn(() => this.#travel(this.undone, this.history));
  }

  save(reason) {
    return this.#inTurn(async () => {
      const saved = await this.post("save", { draft: this.draft, reason });
      this.history.length = this.undone.length = 0;
      this.#keep(null);
      await this.#edit(null);
      return saved;
    });
  }

  post(route, body) {
    return post(this.config, route, body);
  }

  /** Resolves to null if the work failed. The listener is told why. */
  #inTurn(work) {
    this.waiting++;
    this.listener.draw();
    const failed = (error) => {
      this.listener.failed(error.message);
      return null;
    };
    const ended = () => {
      this.waiting--;
      this.listener.draw();
    };
    this.#queue = this.#queue.then(work).catch(failed).finally(ended);
    return this.#queue;
  }

  async #edit(draft, command = null) {
    const asked = { draft, command, gate: this.gate, shown: this.table.token };
    const { sheet, ...answer } = await this.post("edit", asked);
    const restructured = await this.table.apply(sheet);
    this.state = answer;
    this.#keep(answer.draft);
    this.listener.answered(answer, restructured);
    return answer;
  }

  async #undoable(change) {
    const content = (draft) => JSON.stringify([draft?.edits, draft?.conflicts]);
    const before = this.draft;
    const answer = await change();
    if (content(before) !== content(this.draft)) {
      this.history = [...this.history.slice(1 - MAX_UNDO), before];
      this.undone = [];
    }
    return answer;
  }

  async #travel(from, to) {
    if (!from.length) return;
    const present = this.draft;
    await this.#edit(from.at(-1));
    from.pop();
    to.push(present);
  }

  #keep(draft) {
    this.draft = draft;
    try {
      sessionStorage.removeItem(this.storageKey);
      if (this.hasChanges) sessionStorage.setItem(this.storageKey, JSON.stringify(draft));
    } catch {
      this.listener.failed("These changes are too large for the browser to keep. Save before you leave.");
    }
  }
}

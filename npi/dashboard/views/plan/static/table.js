// The plan's rows, column by column, kept equal to the server's sheet (npi/api/editor/sheets.py).

const TIMES = ["start", "finish", "resumes", "float", "left", "flags"];
const NO_FLOAT = 2 ** 31 - 1;
const FLAGS = { scheduled: 1, done: 2, overdue: 4, critical: 8, takesTime: 16, takenAsDone: 32 };
export const TOP = -1;

export class Table {
  token = null;
  count = 0;
  times = {};
  rowOf = { get: (id) => this.#rows[this.#slotOf.get(id)] };
  /** By a summary's row, or TOP. */
  children = new Map();
  /** The gates, criteria and sign-offs, which follow the tasks. */
  nodes = [];
  /** An id keeps its slot for good, and its cells stay there, so a new row moves none of them. */
  #slotOf = new Map();
  /** By row. */
  #slots = new Int32Array();
  /** By slot. */
  #cells = {};
  #parentSlots = [];
  #rows = [];

  /** Returns whether rows came, went or moved. */
  async apply({ token, count, runs, changed, columns, times }) {
    const differences = await unpacked(times);
    if (runs) this.#slots = rearranged(this.#slots, runs, count);
    const slots = changed.map((row, n) => (this.#slots[row] = this.#slotFor(columns.id[n])));
    const reparented = slots.some((slot, n) => this.#cells.parent?.[slot] !== columns.parent[n]);
    for (const [key, values] of Object.entries(columns)) {
      const cells = (this.#cells[key] ??= []);
      slots.forEach((slot, n) => (cells[slot] = values[n]));
    }
    slots.forEach((slot, n) => (this.#parentSlots[slot] = this.#slotOf.get(columns.parent[n])));
    TIMES.forEach((key, n) => {
      if (runs) this.times[key] = rearranged(this.times[key], runs, count);
      const values = this.times[key];
      for (let row = 0; row < count; row++) values[row] += differences[n * count + row];
    });
    Object.assign(this, { token, count });
    if (runs || reparented) this.#buildOutline();
    return Boolean(runs || reparented);
  }

  #slotFor(id) {
    if (!this.#slotOf.has(id)) this.#slotOf.set(id, this.#slotOf.size);
    return this.#slotOf.get(id);
  }

  #buildOutline() {
    const { node } = this.#cells;
    this.#rows = new Array(this.#slotOf.size);
    for (let row = 0; row < this.count; row++) this.#rows[this.#slots[row]] = row;
    this.children = new Map([[TOP, []]]);
    this.nodes = [];
    for (let row = 0; row < this.count; row++) {
      const above = this.parentOf(row);
      if (node[this.#slots[row]]) this.nodes.push(row);
      else if (this.children.has(above)) this.children.get(above).push(row);
      else this.children.set(above, [row]);
    }
    this.outline = [];
    this.number = new Int32Array(this.count);
    this.depth = new Int32Array(this.count);
    const waiting = this.children.get(TOP).toReversed();
    while (waiting.length) {
      const row = waiting.pop();
      this.number[row] = this.outline.push(row);
      if (!this.children.has(row)) continue;
      for (const child of this.children.get(row).toReversed()) {
        this.depth[child] = this.depth[row] + 1;
        waiting.push(child);
      }
    }
  }

  get(key, row) {
    return this.#cells[key][this.#slots[row]];
  }

  is(flag, row) {
    return Boolean(this.times.flags[row] & FLAGS[flag]);
  }

  isSummary(row) {
    return this.children.has(row);
  }

  /** A criterion or sign-off that takes no time is only passed through. */
  isWorthShowing(row) {
    return this.get("node", row) !== "with time" || this.is("takesTime", row);
  }

  parentOf(row) {
    const slot = this.#parentSlots[this.#slots[row]];
    return slot === undefined ? TOP : (this.#rows[slot] ?? TOP);
  }

  /** Working days to the chosen gate, or null if it is done or does not lead there. */
  float(row) {
    const hundredths = this.times.float[row];
    return hundredths === NO_FLOAT || !this.is("scheduled", row) ? null : hundredths / 100;
  }

  links(row) {
    return (this.get("after", row) ?? []).map((link) => {
      const [id, type, lag] = typeof link === "string" ? [link, "FS", ""] : link;
      return { id, type, lag, row: this.rowOf.get(id) };
    });
  }
}

function rearranged(old, runs, count) {
  const numbers = new Int32Array(count);
  let at = 0;
  for (const [source, length] of runs) {
    if (source >= 0) numbers.set(old.subarray(source, source + length), at);
    at += length;
  }
  return numbers;
}

async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Int32Array(await new Response(stream).arrayBuffer());
}

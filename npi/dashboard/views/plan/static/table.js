// The plan's rows, column by column, kept equal to the server's sheet (npi/api/editor/sheets.py).

const TIMES = ["start", "finish", "resumes", "float", "left", "flags"];
const NO_FLOAT = 2 ** 31 - 1;
const FLAGS = { scheduled: 1, done: 2, overdue: 4, critical: 8, takesTime: 16, takenAsDone: 32 };
const MAX_ARGUMENTS = 10_000;
export const TOP = -1;

export class Table {
  token = null;
  count = 0;
  columns = {};
  times = {};
  rowOf = new Map();
  /** By a summary's row, or TOP. */
  children = new Map();
  /** The gates, criteria and sign-offs, which follow the tasks. */
  nodes = [];
  #parents = [];

  /** Returns whether rows came, went or moved. */
  async apply({ token, count, runs, changed, columns, times }) {
    const differences = await unpacked(times);
    const reparented = changed.some((row, n) => this.columns.parent?.[row] !== columns.parent[n]);
    for (const [key, values] of Object.entries(columns)) {
      if (runs) this.columns[key] = rearranged(this.columns[key], runs);
      changed.forEach((row, n) => (this.columns[key][row] = values[n]));
    }
    TIMES.forEach((key, n) => {
      if (runs) this.times[key] = rearrangedTimes(this.times[key], runs, count);
      const values = this.times[key];
      for (let row = 0; row < count; row++) values[row] += differences[n * count + row];
    });
    Object.assign(this, { token, count });
    if (runs || reparented) this.#buildOutline();
    return Boolean(runs || reparented);
  }

  #buildOutline() {
    const { id, parent, node } = this.columns;
    this.rowOf = new Map();
    this.#parents = new Int32Array(this.count);
    id.forEach((name, row) => this.rowOf.set(name, row));
    this.children = new Map([[TOP, []]]);
    this.nodes = [];
    for (let row = 0; row < this.count; row++) {
      const above = (this.#parents[row] = this.rowOf.get(parent[row]) ?? TOP);
      if (node[row]) this.nodes.push(row);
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
    return this.columns[key][row];
  }

  is(flag, row) {
    return Boolean(this.times.flags[row] & FLAGS[flag]);
  }

  isSummary(row) {
    return this.children.has(row);
  }

  /** A criterion or sign-off that takes no time is only passed through. */
  isWorthShowing(row) {
    return this.columns.node[row] !== "with time" || this.is("takesTime", row);
  }

  parentOf(row) {
    return this.#parents[row] ?? TOP;
  }

  /** Working days to the chosen gate, or null if it is done or does not lead there. */
  float(row) {
    const hundredths = this.times.float[row];
    return hundredths === NO_FLOAT || !this.is("scheduled", row) ? null : hundredths / 100;
  }

  links(row) {
    return (this.columns.after[row] ?? []).map((link) => {
      const [id, type, lag] = typeof link === "string" ? [link, "FS", ""] : link;
      return { id, type, lag, row: this.rowOf.get(id) };
    });
  }
}

function rearranged(old, runs) {
  const parts = runs.map(([source, length]) => (source < 0 ? Array(length).fill(null) : old.slice(source, source + length)));
  let joined = [];
  for (let n = 0; n < parts.length; n += MAX_ARGUMENTS) joined = joined.concat(...parts.slice(n, n + MAX_ARGUMENTS));
  return joined;
}

function rearrangedTimes(old, runs, count) {
  const times = new Int32Array(count);
  let at = 0;
  for (const [source, length] of runs) {
    if (source >= 0) times.set(old.subarray(source, source + length), at);
    at += length;
  }
  return times;
}

async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Int32Array(await new Response(stream).arrayBuffer());
}

// The plan's rows, column by column, kept equal to the server's sheet (npi/api/editor/sheets.py).

const TIMES = ["start", "finish", "resumes", "float", "left", "flags"];
const NO_FLOAT = 2 ** 31 - 1;
const FLAGS = { scheduled: 1, done: 2, overdue: 4, critical: 8, takesTime: 16, takenAsDone: 32 };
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

  /** Returns whether rows came, went or moved. */
  async apply({ token, count, runs, changed, columns, times }) {
    const differences = await unpacked(times);
    const reparented = changed.some((row, n) => this.columns.parent?.[row] !== columns.parent[n]);
    for (const [key, values] of Object.entries(columns)) {
      if (runs) this.columns[key] = rearranged(this.columns[key], runs, new Array(count).fill(null));
      changed.forEach((row, n) => (this.columns[key][row] = values[n]));
    }
    TIMES.forEach((key, n) => {
      if (runs) this.times[key] = rearranged(this.times[key], runs, new Int32Array(count));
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
    id.forEach((name, row) => this.rowOf.set(name, row));
    this.children = new Map([[TOP, []]]);
    this.nodes = [];
    for (let row = 0; row < this.count; row++) {
      const above = this.rowOf.get(parent[row]) ?? TOP;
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
      for (const child of this.children.get(row)?.toReversed() ?? []) {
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
    return this.rowOf.get(this.columns.parent[row]) ?? TOP;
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

function rearranged(old, runs, fresh) {
  let at = 0;
  for (const [source, length] of runs) {
    for (let n = 0; source >= 0 && n < length; n++) fresh[at + n] = old[source + n];
    at += length;
  }
  return fresh;
}

async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Int32Array(await new Response(stream).arrayBuffer());
}

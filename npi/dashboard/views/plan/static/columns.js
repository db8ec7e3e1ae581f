// What each column shows, and who may type into it. The server checks every edit again.

import { dateText, typedDateText } from "./dates.js";

const CONSTRAINTS = [
  ...["As soon as possible", "Start no earlier than", "Start no later than", "Finish no earlier than"],
  ...["Finish no later than", "Must start on", "Must finish on", "As late as possible"],
];
const KINDS = { task: "Task", milestone: "Milestone", tapeout: "Tape-out", delivery: "Delivery" };

export const COLUMN_SETS = {
  plan: ["Plan", "name estimate after start finish float owner"],
  progress: ["Progress", "name actual_start actual_finish remaining percent_complete finish float estimate owner"],
  placement: ["Phase and axis", "name phase axis group owner kind servers priority tags"],
  limits: ["Ranges and limits", "name estimate best worst constraint constraint_date deadline"],
};

const sentence = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
const rounded = (number, places) => String(Number(number.toFixed(places)));

export function columnsFor(table, config) {
  const stored = (key) => (row) => String(table.get(key, row) ?? "");
  const day = (key) => ({ width: 92, text: (row) => typedDateText(table.get(key, row)) });
  const forecast = (key) => (row) => (table.is("scheduled", row) ? dateText(table.times[key][row]) : "");
  const choice = (key, names) => ({
    text: (row) => names[table.get(key, row)] ?? stored(key)(row),
    choices: Object.values(names),
  });
  const end = (n) => (row) => table.get("range", row)?.[n] ?? "";
  const isDelivery = (row) => table.get("kind", row) === "delivery";
  const all = {
    name: { title: "Task", width: 250, text: stored("name") },
    estimate: { title: "Estimate", width: 66, figure: true, ofWork: true, hint: "Unpadded: 5d, 4h or 2w" },
    after: {
      title: "Waits for",
      width: 84,
      hint: "Row numbers, names or ids, each with any link type and lag: 12, 15SS+2d, gate:dvt",
      text: (row) => table.links(row).map((link) => linkText(table, link)).join(", "),
      shown: (row) => table.links(row).map((link) => linkText(table, link, table.get("name", link.row))).join(", "),
      tooltip: (row) => table.links(row).map((link) => `${linkText(table, link)}: ${table.get("name", link.row)}`).join("\n"),
    },
    start: { width: 90, text: forecast("start"), hint: "A typed day becomes “start no earlier than”" },
    finish: { width: 90, text: forecast("finish"), ofWork: true, hint: "A typed day sets the length" },
    float: {
      width: 52,
      figure: true,
      computed: true,
      hint: "Working days that it can slip before the chosen gate does. Empty if it does not lead there",
      text: (row) => (table.float(row) === null ? "" : `${rounded(table.float(row), 1)}d`),
    },
    owner: { width: 100 },
    actual_start: { title: "Started", ...day("actual_start"), ofWork: true, hint: "A day, or “today”" },
    actual_finish: { title: "Finished", ...day("actual_finish"), ofWork: true, hint: "A day, or “today”" },
    remaining: {
      title: "Time left",
      width: 68,
      figure: true,
      ofWork: true,
      hint: "From today. It counts down as days pass",
      text: (row) => timeLeft(table, row, config.minutesPerDay),
    },
    percent_complete: {
      title: "Done",
      width: 52,
      figure: true,
      ofWork: true,
      text: (row) => {
        const percent = table.is("done", row) ? 100 : table.get("percent_complete", row);
        return percent ? `${rounded(percent, 1)}%` : "";
      },
    },
    phase: { width: 84, ...choice("phase", config.phases) },
    axis: { width: 150, ...choice("axis", config.axes) },
    group: { title: "Product group", width: 100, ...choice("group", config.groups) },
    kind: { width: 80, ...choice("kind", KINDS) },
    servers: { width: 62, figure: true, ofWork: true, text: (row) => serversText(table.get("servers", row)) },
    priority: { width: 62, figure: true, ofWork: true, hint: "When servers are short, the higher goes first" },
    tags: { width: 130, text: (row) => table.get("tags", row).join(", "), hint: "Such as enablement, tooling" },
    best: { title: "Best case", width: 72, figure: true, ofWork: true, text: end(0) },
    worst: { title: "Worst case", width: 80, figure: true, ofWork: true, text: end(1) },
    constraint: {
      width: 150,
      choices: CONSTRAINTS,
      text: (row) => (table.get("constraint", row) ? sentence(table.get("constraint", row)[0]) : ""),
    },
    constraint_date: { width: 110, text: (row) => typedDateText(table.get("constraint", row)?.[1]) },
    deadline: { ...day("deadline"), hint: "It gives negative total float, and never pins the forecast" },
    manual: {
      title: "Typed dates",
      hint: "The imported plan schedules it manually. Clear this to let its links move it",
      text: (row) => (table.get("manual", row) ?? []).filter(Boolean).map(typedDateText).join(" to "),
      appliesTo: (row) => table.get("manual", row),
    },
    levelling_delay: { ofWork: true, hint: "Elapsed time that it waits once its links and dates let it start" },
    splits: { hint: "Pauses in its work. Clear this to remove them", appliesTo: (row) => table.get("splits", row) },
    resume: { title: "Resumes", ...day("resume"), appliesTo: (row) => table.get("resume", row) },
    promised: { ...day("promised"), appliesTo: isDelivery },
    supplier: { appliesTo: isDelivery },
    quantity: { appliesTo: isDelivery },
    received: { appliesTo: isDelivery },
    active: { choices: ["Yes", "No"], text: (row) => (table.get("active", row) ? "Yes" : "No") },
    notes: {},
  };
  const whole = ([key, column]) => [key, { key, title: sentence(key), text: stored(key), ...column }];
  return Object.fromEntries(Object.entries(all).map(whole));
}

/** A summary has no length or progress of its own, and a gate or criterion has only dates. */
export function cellText(table, column, row) {
  if (["name", "start", "finish", "float"].includes(column.key)) return column.text(row);
  if (table.get("node", row)) return ["phase", "axis", "owner"].includes(column.key) ? column.text(row) : "";
  return column.ofWork && table.isSummary(row) ? "" : column.text(row);
}

/** Why the viewer cannot type into that cell, or "" if they can. */
export function whyLocked(table, config, column, row) {
  if (column.computed) return "Float is worked out from the links.";
  if (table.get("node", row)) return "Gates, rework and reviews follow from the program's criteria and decisions.";
  if (column.ofWork && table.isSummary(row)) return "A summary takes this from its tasks.";
  if (config.isTpm || config.ownAxes.includes(table.get("axis", row))) return "";
  if (table.get("owner", row) !== config.user) return "Only a TPM, its axis's owner or its own owner edits a task.";
  const field = { best: "range", worst: "range", finish: "estimate" }[column.key] ?? column.key;
  return config.ownersFields.includes(field) ? "" : "As its owner you may change its progress, estimate and notes.";
}

/** A gate or criterion has no row number, so it is read by its title and typed by its id. */
function linkText(table, { id, type, lag, row }, title = id) {
  const name = table.number[row] || title;
  const gap = typeof name === "number" ? "" : " ";
  return type === "FS" && !lag ? name : `${name}${gap}${type}${lag && !lag.startsWith("-") ? "+" : ""}${lag}`;
}

/** What is left today of the time that was stated. Once that has run out, the cell asks for more. */
function timeLeft(table, row, minutesPerDay) {
  const stated = table.is("done", row) ? null : table.get("remaining", row);
  const left = table.times.left[row];
  if (!stated || left < 0) return stated ?? "";
  const elapsed = (table.get("estimate", row) ?? stated).includes("e");
  return left ? `${rounded(left / (elapsed ? 1440 : minutesPerDay), 2)}${elapsed ? "ed" : "d"}` : "";
}

function serversText(servers) {
  if (typeof servers === "number") return servers ? String(servers) : "";
  return Object.entries(servers).map(([pool, count]) => `${pool}: ${count}`).join(", ");
}

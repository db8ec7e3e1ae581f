// Each state's shape, so that none is told by colour alone. They are drawn in a square of 16.

import { svg } from "../dom.js";

const CIRCLE = "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13z";
const OCTAGON = "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3z";
const TRIANGLE = "M8 1.8l6.8 12.2H1.2z";
const SQUARE = "M2.5 2.5h11v11h-11z";
const TICK = "M5 8.2l2.1 2.1l3.9-4.3";

/** The states that share a shape, its outline, the mark in it, and how the outline is painted. */
const SHAPES = [
  ["met approved ready", CIRCLE, TICK, "solid"],
  ["failed off_track blocked", OCTAGON, "M5.6 5.6l4.8 4.8m0-4.8l-4.8 4.8", "solid"],
  ["vetoed", OCTAGON, "M4.6 8h6.8", "solid"],
  ["bug", "M1.5 2.5h13L8 14.5z", "M8 4.8v3m0 2.2v.1", "solid"],
  ["at_risk overdue", TRIANGLE, "M8 6.4v3m0 2.3v.1", "solid"],
  ["stale awaiting_signoff", CIRCLE, "M8 4.5V8l2.4 1.6", "solid"],
  ["waived", "M8 1l7 7l-7 7l-7-7z", "", "solid"],
  ["on_track", CIRCLE, "M5 8h6M8.6 5.4L11.2 8l-2.6 2.6", "solid"],
  ["exited done", SQUARE, TICK, "solid"],
  ["declared", SQUARE, TICK, "hollow"],
  ["open", SQUARE, "", "hollow"],
  ["missing", CIRCLE, "M6.2 6.3a1.8 1.8 0 1 1 1.8 2v.6m0 2.4v.1", "hollow"],
  ["pending", CIRCLE, "", "hollow"],
  ["not_due", CIRCLE, "", "hollow dotted"],
  ["unjudged unplanned", "M4 8h8", "", "hollow"],
];

export function shapeOf(look, colour, label) {
  const [, outline, mark, paint] = SHAPES.find(([looks]) => looks.split(" ").includes(look));
  const attributes = { class: `shape ${paint}`, viewBox: "0 0 16 16", style: `color:${colour}`, role: "img" };
  return svg("svg", { ...attributes, "aria-label": label, "data-look": look }, svg("path", { d: outline }), mark && svg("path", { class: "mark", d: mark }));
}

// The lines between boxes. They run in the gaps between columns, so those that share a gap merge into one.

import { fill, svg } from "../dom.js";

const GAP = 10;
const CORNER = 5;
const ORDER = ["plain", "related", "driving", "chosen"];

/** Each wire has two elements of `board`, `from` and `to`, and a `look` of ORDER. */
export function drawWires(layer, board, wires) {
  const origin = board.getBoundingClientRect();
  const zoom = origin.width / board.offsetWidth;
  const place = (element) => {
    const seen = element.getBoundingClientRect();
    const measures = [seen.left - origin.left, seen.top - origin.top, seen.width, seen.height];
    const [x, y, width, height] = measures.map((each) => Math.round(each / zoom));
    const kind = /\bis-(\w+)/.exec(element.className)?.[1];
    return { left: x, top: y, right: x + width, bottom: y + height, y: Math.round(y + height / 2), kind };
  };
  const places = new Map([...board.querySelectorAll(".box:not(.is-inner), .opened")].map((each) => [each, place(each)]));
  const obstacles = [...places.values()];
  const drawn = new Map(ORDER.map((look) => [look, new Set()]));
  const heads = new Map(ORDER.map((look) => [look, new Set()]));
  for (const { from, to, look } of wires) {
    if (from === to || !places.has(from) || !places.has(to)) continue;
    const points = route(places.get(from), places.get(to), obstacles);
    drawn.get(look).add(rounded(points));
    heads.get(look).add(arrowhead(points, look === "driving" ? 6 : 4));
  }
  const paths = (look) => [
    svg("path", { class: `wire ${look}`, d: [...drawn.get(look)].join("") }),
    svg("path", { class: `arrow ${look}`, d: [...heads.get(look)].join("") }),
  ];
  fill(layer, ORDER.map(paths));
}

function route(from, to, obstacles) {
  const out = [from.right, from.y];
  if (to.kind === "gate" && from.kind !== "gate" && from.right < to.right) {
    const x = Math.max(from.right + 4, to.right - 5);
    return [out, [x, from.y], [x, to.bottom]];
  }
  if (from.kind === "gate" && to.kind === "gate") return [out, [to.left, from.y]];
  if (to.left < from.right && from.left < to.right) {
    const above = to.top - from.bottom;
    if (above > 0 && above < 2 * GAP) return [[to.left + 14, from.bottom], [to.left + 14, to.top]];
    const x = Math.min(from.left, to.left) - GAP;
    return [[from.left, from.y], [x, from.y], [x, to.y], [to.left, to.y]];
  }
  const [first, last] = [from.right + GAP, to.left - GAP];
  const y = freeHeight(Math.min(first, last), Math.max(first, last), from.y, to.y, obstacles);
  const crossing = y === from.y ? [[last, y]] : [[first, from.y], [first, y], [last, y]];
  return [out, ...crossing, [last, to.y], [to.left, to.y]];
}

/** The height with the least detour at which a line from `left` to `right` crosses no box. */
function freeHeight(left, right, start, end, obstacles) {
  const inTheWay = obstacles.filter((box) => box.left < right && box.right > left);
  const isFree = (y) => inTheWay.every((box) => y < box.top - 2 || y > box.bottom + 2);
  const detour = (y) => Math.abs(y - start) + Math.abs(y - end);
  const heights = [start, end, ...inTheWay.flatMap((box) => [box.top - 4, box.bottom + 4])];
  return heights.sort((a, b) => detour(a) - detour(b)).find(isFree);
}

function rounded(corners) {
  const points = corners.filter((point, n) => String(point) !== String(corners[n - 1]));
  const towards = ([x, y], [toX, toY]) => {
    const share = Math.min(0.5, CORNER / Math.hypot(toX - x, toY - y));
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  const turn = (point, n) => `L${towards(point, points[n])}Q${point} ${towards(point, points[n + 2])}`;
  return `M${points[0]}${points.slice(1, -1).map(turn).join("")}L${points.at(-1)}`;
}

function arrowhead(points, size) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const [dx, dy] = [Math.sign(x - fromX) * size, Math.sign(y - fromY) * size];
  return `M${x},${y}l${-dx - dy * 0.7},${-dy + dx * 0.7}l${dy * 1.4},${-dx * 1.4}z`;
}

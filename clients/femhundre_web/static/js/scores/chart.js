// The totals, round by round. The rounds' tables hold the same figures as text.

import { monogram } from "../core/ui/avatar.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

const HEIGHT = 210;
const MARGIN = { left: 42, right: 40, top: 14, bottom: 24 };
const LEAST_TOP = 50;
const LABEL_HEIGHT = 20;
// The marks' numbers stand in a row above the chart, each with room for a finger.
const MARK_SIZE = 44;

/** @typedef {{ seat: number, rounds: number, onclick: () => void }} Mark A point on a seat's line, after so many rounds. */

/** Pushes labels apart along one axis, so that close ones stay readable. @param {number[]} wanted @param {number} size @param {number} end */
function unstacked(wanted, size, end) {
  const placed = [...wanted];
  const inOrder = [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b]);
  let floor = -Infinity;
  for (const label of inOrder) floor = placed[label] = Math.max(wanted[label], floor + size);
  let ceiling = end;
  for (const label of inOrder.reverse()) ceiling = placed[label] = Math.min(placed[label], ceiling - size);
  return placed;
}

/** The total on a seat's line between two rounds. @param {number[]} totals @param {number} rounds */
function totalAt(totals, rounds) {
  const before = totals[Math.floor(rounds)];
  return before + ((totals[Math.ceil(rounds)] ?? before) - before) * (rounds % 1);
}

/** @param {Pick<Api.Scoreboard, "setup" | "rounds">} scoreboard @param {Mark[]} [marks] */
export function chart({ setup, rounds }, marks = []) {
  const width = Math.min(600, innerWidth - 50);
  // A game of a fixed number of rounds has no target, and its chart has room for them all.
  const targets = setup.rules.rounds ? [] : [setup.rules.target];
  const lines = setup.seats.map((_, seat) => [0, ...rounds.map(({ scores }) => scores[seat].total)]);
  const [low, high] = [Math.min(...lines.flat()), Math.max(LEAST_TOP, ...targets, ...lines.flat())];
  const right = width - MARGIN.right;
  // A mark may lie in a last round that was never scored.
  const span = Math.max(
    rounds.length,
    setup.rules.rounds,
    ...marks.map((mark) => Math.floor(mark.rounds) + 1),
  );
  const x = (/** @type {number} */ round) => MARGIN.left + ((right - MARGIN.left) * round) / span;
  const y = (/** @type {number} */ total) =>
    MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (high - total)) / (high - low);

  const gap = [25, 50, 100, 250, 500, 1000].find((each) => (high - low) / each <= 7) ?? 5000;
  const levels = [...targets];
  for (let level = Math.ceil(low / gap) * gap; level <= high; level += gap) {
    if (targets.every((target) => Math.abs(level - target) > gap / 2)) levels.push(level);
  }
  const grid = levels.map((level) =>
    h(
      "g.level",
      { class: targets.includes(level) && "target" },
      h("path", { d: `M${MARGIN.left} ${y(level)}H${right}` }),
      h("text", { x: MARGIN.left - 6, y: y(level) }, level),
    ),
  );
  const every = Math.ceil((span * 34) / width);
  const numbers = Array.from({ length: span }, (_, at) => at + 1).map(
    (round) => round % every === 0 && h("text", { x: x(round), y: HEIGHT - 8 }, round),
  );

  const labels = unstacked(
    lines.map((totals) => y(totals[rounds.length])),
    LABEL_HEIGHT,
    HEIGHT,
  );
  const lineEnd = x(rounds.length);
  const series = lines.map((totals, seat) =>
    h(
      "g.series",
      { class: `seat-${seat}` },
      h("polyline", { points: totals.map((total, round) => `${x(round)},${y(total)}`).join(" ") }),
      totals.map((total, round) => h("circle", { cx: x(round), cy: y(total), r: 2.6 })),
      h("circle", { cx: lineEnd + 20, cy: labels[seat], r: 10 }),
      h("text", { x: lineEnd + 20, y: labels[seat] }, monogram(setup.seats, seat)),
    ),
  );

  const above = marks.length ? MARK_SIZE : 0;
  const columns = unstacked(
    marks.map((mark) => x(mark.rounds)),
    MARK_SIZE,
    width + MARK_SIZE / 2,
  );
  const pins = marks.map((mark, at) => {
    const point = { cx: x(mark.rounds), cy: y(totalAt(lines[mark.seat], mark.rounds)) };
    const head = { cx: columns[at], cy: -MARK_SIZE / 2 };
    return h(
      "g.mark",
      { onclick: mark.onclick },
      h("path", { d: `M${head.cx} ${head.cy}L${point.cx} ${point.cy}` }),
      h("circle", { ...point, r: 4 }),
      h("circle", { ...head, r: 12 }),
      h("text", { x: head.cx, y: head.cy }, at + 1),
      h("rect", { x: head.cx - MARK_SIZE / 2, y: -MARK_SIZE, width: MARK_SIZE, height: MARK_SIZE }),
    );
  });
  return h(
    "svg.chart",
    { viewBox: `0 ${-above} ${width} ${HEIGHT + above}`, role: "img", "aria-label": t.chart },
    grid,
    numbers,
    series,
    pins,
  );
}

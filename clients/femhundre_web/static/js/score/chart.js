// The totals, round by round. The rounds' tables hold the same figures as text.

import { monogram } from "../table/seats.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";

const HEIGHT = 210;
const MARGIN = { left: 42, right: 40, top: 14, bottom: 24 };
const LABEL_HEIGHT = 20;

/** Pushes labels apart so that close totals stay readable. @param {number[]} ys */
function unstacked(ys) {
  const placed = [...ys];
  const downwards = [...ys.keys()].sort((a, b) => ys[a] - ys[b]);
  let floor = -Infinity;
  for (const seat of downwards) floor = placed[seat] = Math.max(ys[seat], floor + LABEL_HEIGHT);
  let ceiling = HEIGHT;
  for (const seat of downwards.reverse())
    ceiling = placed[seat] = Math.min(placed[seat], ceiling - LABEL_HEIGHT);
  return placed;
}

/** @param {Api.Scoreboard} scoreboard */
export function chart({ setup, rounds }) {
  const width = Math.min(600, innerWidth - 50);
  const { target } = setup.rules;
  const lines = setup.seats.map((_, seat) => [0, ...rounds.map(({ scores }) => scores[seat].total)]);
  const [low, high] = [Math.min(...lines.flat()), Math.max(target, ...lines.flat())];
  const right = width - MARGIN.right;
  const x = (/** @type {number} */ round) => MARGIN.left + ((right - MARGIN.left) * round) / rounds.length;
  const y = (/** @type {number} */ total) =>
    MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (high - total)) / (high - low);

  const gap = [25, 50, 100, 250, 500, 1000].find((each) => (high - low) / each <= 7) ?? 5000;
  const levels = [target];
  for (let level = Math.ceil(low / gap) * gap; level <= high; level += gap) {
    if (Math.abs(level - target) > gap / 2) levels.push(level);
  }
  const grid = levels.map((level) =>
    h(
      "g.level",
      { class: level === target && "target" },
      h("path", { d: `M${MARGIN.left} ${y(level)}H${right}` }),
      h("text", { x: MARGIN.left - 6, y: y(level) }, level),
    ),
  );
  const every = Math.ceil((rounds.length * 34) / width);
  const numbers = rounds.map(
    ({ round }) => round % every === 0 && h("text", { x: x(round), y: HEIGHT - 8 }, round),
  );

  const labels = unstacked(lines.map((totals) => y(totals[rounds.length])));
  const series = lines.map((totals, seat) =>
    h(
      "g.series",
      { class: `seat-${seat}` },
      h("polyline", { points: totals.map((total, round) => `${x(round)},${y(total)}`).join(" ") }),
      totals.map((total, round) => h("circle", { cx: x(round), cy: y(total), r: 2.6 })),
      h("circle", { cx: right + 20, cy: labels[seat], r: 10 }),
      h("text", { x: right + 20, y: labels[seat] }, monogram(setup.seats, seat)),
    ),
  );
  return h(
    "svg.chart",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": t.chart },
    grid,
    numbers,
    series,
  );
}

// The rules shown as cards.

import { picture, spread } from "../core/cards/card.js";
import { cardName } from "../core/cards/deck.js";
import { signed } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

/** @typedef {Exclude<keyof typeof t.examples, "round">} Caption */
/** @typedef {[Caption, Record<string, number> | number][]} Sheet Each line is cards with their points, or only points. */

/** @type {Record<string, Sheet>} */
const ROUND = {
  Kari: [
    ["laid", { "7S": 5, "7H": 5, "7D": 5, JH: 10, QH: 10, KH: 10, AH: 15 }],
    ["wentOut", 50],
  ],
  Ola: [
    ["laid", { AC: 5, "2C": 5, "3C": 5 }],
    ["laidOff", { "10H": 10 }],
    ["inHand", { "4D": -5, KS: -10, AD: -15 }],
  ],
};

/** @param {Caption} caption @param {string[]} groups Cards, as in "7S 7H 7D". */
function figure(caption, ...groups) {
  const cards = groups.map((group, index) => [index > 0 && h("b", {}, "+"), spread(group.split(" "))]);
  return h("figure", {}, h("div", {}, cards), h("figcaption", {}, t.examples[caption]));
}

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** @param {Sheet[number]} line */
const pointsOf = ([, worth]) => (typeof worth === "number" ? worth : sum(Object.values(worth)));

/** @param {[string, Sheet]} player */
function scoreSheet([name, sheet]) {
  const lines = sheet.map((line) => {
    const [caption, worth] = line;
    const cards = Object.entries(typeof worth === "number" ? {} : worth).map(([card, points]) =>
      h(
        "span",
        { role: "img", "aria-label": `${cardName(card)}: ${t.points(points)}` },
        picture(card),
        signed(points),
      ),
    );
    return h("li", {}, t.examples[caption], h("b", {}, signed(pointsOf(line))), h("div", {}, cards));
  });
  const total = h("li.sum", {}, name, h("b", {}, signed(sum(sheet.map(pointsOf)))));
  return h("ul.score-sheet", { "aria-label": name }, total, lines);
}

export const EXAMPLES = {
  melds: () =>
    h(
      "div.examples",
      {},
      figure("set", "7S 7H 7D"),
      figure("lowRun", "AC 2C 3C"),
      figure("highRun", "JH QH KH AH"),
      figure("layOff", "10H", "JH QH KH AH"),
      figure("corner", "KS AS 2S"),
      figure("mixed", "4D 5D 6C"),
    ),
  round: () => [h("p", {}, t.examples.round), Object.entries(ROUND).map(scoreSheet)],
};

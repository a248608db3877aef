// The rules shown as cards.

import { picture, spread } from "../core/cards/card.js";
import { cardName } from "../core/cards/deck.js";
import { signed } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

/** @typedef {Exclude<keyof typeof t.examples, "round">} Caption */
/** @typedef {[Caption, Record<string, number> | number][]} Sheet Each line is cards with their points, or only points. */

/** @param {Api.Rules} rules @returns {Record<string, Sheet>} */
function scoredRound({ highAce, goingOutBonus, handSize, jokers, jokerPoints }) {
  // Each player must end with at least as many cards as were dealt.
  const fives = (/** @type {string[]} */ ...cards) => Object.fromEntries(cards.map((card) => [card, 5]));
  const queen = { [jokers ? "JK=QH" : "QH"]: jokers ? jokerPoints : 10 };
  const held = { [jokers > 1 ? "JK" : "KS"]: jokers > 1 ? -jokerPoints : -10 };
  const lowCards = handSize > 7 ? fives("7S", "7H", "7D", "2S", "3S", "4S") : fives("7S", "7H", "7D");
  const clubs = handSize > 7 ? fives("AC", "2C", "3C", "4C", "5C", "6C") : fives("AC", "2C", "3C");
  return {
    Kari: [
      ["laid", { ...lowCards, JH: 10, ...queen, KH: 10, AH: highAce }],
      ["wentOut", goingOutBonus],
    ],
    Ola: [
      ["laid", clubs],
      ["laidOff", { "10H": 10 }],
      ["inHand", { "4D": -5, ...held, AD: -highAce }],
    ],
  };
}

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

/** @type {Record<string, (rules: Api.Rules) => import("../core/ui/dom.js").Content>} */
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
  jokers: () =>
    h(
      "div.examples",
      {},
      figure("jokerInRun", "5H JK=6H 7H"),
      figure("jokerInSet", "9S 9D JK=9"),
      figure("besideJoker", "5C 6C JK=7C", "8C"),
    ),
  round: (rules) => [h("p", {}, t.examples.round), Object.entries(scoredRound(rules)).map(scoreSheet)],
};

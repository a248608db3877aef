// Chooses what to teach from the table as it is, so that the notes stay true whatever the newcomer has played.

import { rankOf, RANKS, suitOf } from "../core/cards/deck.js";
import { cardsOf } from "../play/offers.js";

/** @typedef {{ event: Api.Event }} Happening */

/**
 * @typedef {object} Lesson
 * @property {keyof typeof import("./texts.js").t.lessons} name
 * @property {Api.Move} [move] The move that it suggests.
 * @property {string[]} [cards] Those that it speaks of.
 */

const RUN_ORDER = [...RANKS, "A"];
const STRETCHES = RUN_ORDER.slice(2).map((_, low) => RUN_ORDER.slice(low, low + 3));

/** The sets, and the runs of three. @param {string[]} cards */
function meldsAmong(cards) {
  const sets = RANKS.map((rank) => cards.filter((card) => rankOf(card) === rank));
  const runs = [...new Set(cards.map(suitOf))].flatMap((suit) =>
    STRETCHES.map((ranks) => ranks.map((rank) => rank + suit).filter((card) => cards.includes(card))),
  );
  return [...sets, ...runs].filter((meld) => meld.length >= 3);
}

/** The cards under the pile's top, as far back as the happenings go. @param {Happening[]} round */
function buriedCards(round) {
  /** @type {string[]} */
  let pile = [];
  for (const { event } of round) {
    if (event.roundDealt) pile = [event.roundDealt.upcard];
    if (event.discarded) pile.push(event.discarded.card);
    if (event.took) pile.pop();
    if (event.tookPile) pile = [];
    if (event.stockRefilled) pile = pile.slice(-1);
  }
  return pile.slice(0, -1);
}

/** @param {Api.View} view @param {Happening[]} round @returns {Lesson} */
function pickup({ hand, pile: [top], pileCount, legalMoves, turns }, round) {
  const hasMelded = legalMoves.some((move) => move.takePile);
  if (turns === 0) return { name: "firstDraw", move: { draw: {} } };

  const buried = hasMelded ? buriedCards(round) : [];
  const withPile = meldsAmong([...hand, ...buried, top]).find((meld) => meld.some((c) => buried.includes(c)));
  if (withPile) return { name: "takePile", move: { takePile: {} }, cards: withPile };

  const withTop = meldsAmong([...hand, top]).find((meld) => meld.includes(top));
  if (withTop) return { name: "takeToMeld", move: { take: {} }, cards: withTop };

  return { name: hasMelded && pileCount > 1 ? "pileRisk" : "draw", move: { draw: {} }, cards: [top] };
}

/** The card with the fewest others that could share a meld with it, and of those the highest. @param {string[]} hand */
function spareCard(hand) {
  /** @param {string} a @param {string} b */
  const areNear = (a, b) =>
    rankOf(a) === rankOf(b) ||
    (suitOf(a) === suitOf(b) && STRETCHES.some((s) => s.includes(rankOf(a)) && s.includes(rankOf(b))));
  const neighbours = (/** @type {string} */ card) => hand.filter((other) => areNear(card, other)).length;
  const height = (/** @type {string} */ card) => RUN_ORDER.lastIndexOf(rankOf(card));
  return hand.toSorted((a, b) => neighbours(a) - neighbours(b) || height(b) - height(a))[0];
}

/** @param {Api.View} view @returns {Lesson} */
function afterPickup({ hand, legalMoves, mustMeld }) {
  const [meld] = legalMoves.filter((move) => move.meld).sort((a, b) => cardsOf(b).length - cardsOf(a).length);
  if (meld) {
    const cards = cardsOf(meld);
    const isSet = rankOf(cards[0]) === rankOf(cards[1]);
    return { name: isSet ? "set" : "run", move: meld, cards };
  }
  const layOff = legalMoves.find((move) => move.layOff);
  if (layOff)
    return { name: mustMeld ? "layOffPaysNothing" : "layOff", move: layOff, cards: cardsOf(layOff) };
  const card = spareCard(hand);
  const name = mustMeld ? "penalty" : hand.length === 1 ? "goOut" : "discard";
  return { name, move: { discard: { card } }, cards: [card] };
}

/** @param {Api.View} view @param {Happening[]} round @returns {Lesson} */
export function lessonAt(view, round) {
  if (!view.legalMoves.length) return { name: "watch" };
  return view.drawn ? afterPickup(view) : pickup(view, round);
}

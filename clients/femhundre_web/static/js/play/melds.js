// Sets and runs, and what their jokers can stand for. The view lists only the shortest melds with jokers and
// lay-offs of one card, so the page works out the rest. The tests compare this with the engine.

import { faceOf, isJoker, JOKER, rankOf, RANKS, suitOf } from "../core/cards/deck.js";

const [MIN_MELD, MAX_SET] = [3, 4];
const RUN_ORDER = [...RANKS, "A"];

/**
 * @typedef {object} Way
 * @property {string[]} cards Those that are laid, with each joker named.
 * @property {string[]} meld The whole meld as it would lie.
 */

/** @param {string[]} cards From the hand. @param {string[]} [laid] The meld that they would be added to. @returns {Way[]} */
export function waysToLay(cards, laid = []) {
  const known = [...laid, ...cards].filter((card) => card !== JOKER);
  const natural = known.find((card) => !isJoker(card));
  const length = laid.length + cards.length;
  if (!natural || !cards.length || length < MIN_MELD || length > RANKS.length) return [];

  /** @type {Map<string, Way>} */
  const ways = new Map();
  /** @param {string[]} jokers @param {string[]} meld */
  const add = (jokers, meld) =>
    ways.set(jokers.join(), { cards: [...cards.filter((card) => card !== JOKER), ...jokers], meld });

  if (length <= MAX_SET && known.every((card) => rankOf(card) === rankOf(natural))) {
    const jokers = Array(length - known.length).fill(`${JOKER}=${rankOf(natural)}`);
    add(jokers, [...known, ...jokers]);
  }
  for (let low = 0; low + length <= RUN_ORDER.length; low++) {
    const faces = RUN_ORDER.slice(low, low + length).map((rank) => rank + suitOf(natural));
    const run = faces.map((face) => known.find((card) => faceOf(card) === face) ?? `${JOKER}=${face}`);
    const jokers = run.filter((card) => !known.includes(card));
    if (jokers.length === length - known.length) add(jokers.sort(), run);
  }
  return [...ways.values()];
}

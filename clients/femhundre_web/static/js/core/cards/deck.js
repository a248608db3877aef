// Cards as the API writes them: "10H".

import { t } from "../texts/language.js";

export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
/** Black and red alternate, so that a sorted hand is easy to read. */
export const SUITS = ["S", "H", "C", "D"];
export const SYMBOLS = "♠♥♣♦";

export const rankOf = (/** @type {string} */ card) => card.slice(0, -1);
export const suitOf = (/** @type {string} */ card) => card.slice(-1);

/** "queen of hearts" @param {string} card */
export function cardName(card) {
  return t.cardName(t.ranks[RANKS.indexOf(rankOf(card))], t.suits[SUITS.indexOf(suitOf(card))]);
}

/** "Q♥ K♥" @param {string[]} cards */
export function written(...cards) {
  return cards.map((card) => rankOf(card) + SYMBOLS[SUITS.indexOf(suitOf(card))]).join(" ");
}

const rank = (/** @type {string} */ card) => RANKS.indexOf(rankOf(card));
const suit = (/** @type {string} */ card) => SUITS.indexOf(suitOf(card));

/** @param {string} a @param {string} b */
export function byRank(a, b) {
  return rank(a) - rank(b) || suit(a) - suit(b);
}

/** An ace lies above its king, unless the hand holds the 2 to go with it. @param {string[]} hand @returns {typeof byRank} */
export function bySuit(hand) {
  const place = (/** @type {string} */ card) =>
    rank(card) || (hand.includes(`2${suitOf(card)}`) ? 0 : RANKS.length);
  return (a, b) => suit(a) - suit(b) || place(a) - place(b);
}

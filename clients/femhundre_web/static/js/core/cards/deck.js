// Cards as the API writes them: "10H". A joker is "JK", and once laid "JK=6H" in a run or "JK=9" in a set.

import { t } from "../texts/language.js";

export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
/** Black and red alternate, so that a sorted hand is easy to read. */
export const SUITS = ["S", "H", "C", "D"];
export const SYMBOLS = "♠♥♣♦";
export const JOKER = "JK";

export const isJoker = (/** @type {string} */ card) => card.startsWith(JOKER);
export const asHeld = (/** @type {string} */ card) => (isJoker(card) ? JOKER : card);
/** The card itself, or what a joker stands for: a card, a rank or nothing. @param {string} card */
export const faceOf = (card) => card.replace(/^JK=?/, "");
export const rankOf = (/** @type {string} */ card) => faceOf(card).replace(/[SHCD]$/, "");
export const suitOf = (/** @type {string} */ card) => card.match(/[SHCD]$/)?.[0] ?? "";

/** "queen of hearts" @param {string} card */
export function cardName(card) {
  const [rank, suit] = [t.ranks[RANKS.indexOf(rankOf(card))], t.suits[SUITS.indexOf(suitOf(card))]];
  const face = suit ? t.cardName(rank, suit) : rank;
  return isJoker(card) ? t.joker(face) : face;
}

/** "Q♥ ★K♥", where a star is a joker. @param {string[]} cards */
export function written(...cards) {
  const symbol = (/** @type {string} */ card) => SYMBOLS[SUITS.indexOf(suitOf(card))] ?? "";
  return cards.map((card) => (isJoker(card) ? "★" : "") + rankOf(card) + symbol(card)).join(" ");
}

/** The card that `written` wrote so. @param {string} text */
export function readCard(text) {
  const card = text.replace(/[♠♥♣♦]/, (symbol) => SUITS[SYMBOLS.indexOf(symbol)]);
  return card === "★" ? JOKER : card.replace("★", `${JOKER}=`);
}

// Jokers come last.
const rank = (/** @type {string} */ card) => (card === JOKER ? RANKS.length : RANKS.indexOf(rankOf(card)));
const suit = (/** @type {string} */ card) => (card === JOKER ? SUITS.length : SUITS.indexOf(suitOf(card)));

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

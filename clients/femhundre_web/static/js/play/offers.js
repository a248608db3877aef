// The moves that the selected cards allow.

import { rankOf, RANKS, suitOf, written } from "../core/cards/deck.js";
import { t } from "./texts.js";

/** @param {Api.Move} move */
export function cardsOf({ meld, layOff, discard }) {
  return meld?.cards ?? layOff?.cards ?? (discard ? [discard.card] : []);
}

/** Equal for moves that differ only in the order of their cards. @param {Api.Move} move */
export function moveKey(move) {
  return [Object.keys(move), move.layOff?.meld, [...cardsOf(move)].sort()].join(" ");
}

/** The view lists lay-offs of one card only, so larger ones are worked out here. @param {string[]} cards */
function isMeld(cards) {
  const ranks = cards.map((card) => RANKS.indexOf(rankOf(card)));
  if (new Set(ranks).size === 1) return cards.length <= 4;
  if (new Set(cards.map(suitOf)).size > 1 || new Set(ranks).size < cards.length) return false;
  const aceHigh = ranks.map((rank) => rank || RANKS.length);
  return [ranks, aceHigh].some((run) => Math.max(...run) - Math.min(...run) === cards.length - 1);
}

/** @param {Api.View} view @param {string[]} cards The selection. @returns {Api.Move[]} */
export function offers(view, cards) {
  const { legalMoves } = view;
  if (!view.drawn) return legalMoves.filter((move) => !(move.takePile && view.pileCount === 1));
  const legal = new Set(legalMoves.map(moveKey));
  const layOffs = view.melds.flatMap((laid, index) => {
    const meld = index + 1;
    const joins = cards.some((card) => legal.has(moveKey({ layOff: { meld, cards: [card] } })));
    return joins && isMeld([...laid.cards.map(({ card }) => card), ...cards])
      ? { layOff: { meld, cards } }
      : [];
  });
  const listed = (/** @type {Api.Move} */ move) => (legal.has(moveKey(move)) ? [move] : []);
  const discard = cards.length === 1 ? listed({ discard: { card: cards[0] } }) : [];
  return [...listed({ meld: { cards } }), ...layOffs, ...discard];
}

/** The points that ending the turn now would cost. @param {Api.View} view */
export function penaltyDue(view) {
  return view.mustMeld ? view.setup.rules.pilePenalty : 0;
}

/** The points that a move costs, by ending the turn with no new meld. @param {Api.Move} move @param {Api.View} view */
export function penaltyOf(move, view) {
  const cards = cardsOf(move);
  const isOwedMeld =
    move.meld && (!view.meldFrom.length || cards.some((card) => view.meldFrom.includes(card)));
  const endsTurn = move.discard || cards.length === view.hand.length;
  return endsTurn && !isOwedMeld ? penaltyDue(view) : 0;
}

/** The words on a move's button. @param {Api.Move} move @param {Api.View} view */
export function offerWords(move, view) {
  if (move.draw) return t.offers.draw;
  if (move.take) return t.offers.take(written(...view.pile.slice(-1)));
  if (move.takePile) return t.offers.takePile(view.pileCount);
  if (move.layOff) return t.offers.layOff(move.layOff.meld);
  if (move.meld) return t.offers.meld;
  return t.offers.discard(written(...cardsOf(move)), penaltyDue(view));
}

// The moves that the selected cards allow.

import { asHeld, written } from "../core/cards/deck.js";
import { waysToLay } from "./melds.js";
import { t } from "./texts.js";

/** @param {Api.Move} move */
export function cardsOf({ meld, layOff, discard }) {
  return meld?.cards ?? layOff?.cards ?? (discard ? [discard.card] : []);
}

/** Equal for moves that differ only in the order of their cards, or in what their jokers stand for. @param {Api.Move} move */
export function moveKey(move) {
  return [Object.keys(move), move.layOff?.meld, cardsOf(move).map(asHeld).sort()].join(" ");
}

/** The ways in which a meld or a lay-off could lie. @param {Api.Move} move @param {Api.View} view */
export function waysOf({ meld, layOff }, view) {
  const laid = layOff && view.melds[layOff.meld - 1].cards.map(({ card }) => card);
  return waysToLay((meld ?? layOff)?.cards ?? [], laid);
}

/** @param {Api.View} view @param {string[]} cards */
export const mustKeepOne = (view, cards) =>
  view.setup.rules.discardToGoOut && cards.length === view.hand.length;

/** A pile of one card carries no duty. @param {Api.Move} move @param {Api.View} view */
export const takesSeveral = (move, view) => Boolean(move.takePile) && view.pileCount > 1;

/** What a tap on the pile picks up. @param {Api.View} view @returns {Api.Move} */
export const plainTake = (view) => (view.setup.rules.wholePileOnly ? { takePile: {} } : { take: {} });

/** @param {Api.Move} move @param {Api.View} view */
export const asOffered = (move, view) => (move.takePile && view.pileCount === 1 ? plainTake(view) : move);

/** @param {Api.View} view @param {string[]} cards The selection. @returns {Api.Move[]} Their jokers have no names yet. */
export function offers(view, cards) {
  const { legalMoves } = view;
  if (!view.drawn) return legalMoves.filter((move) => moveKey(move) === moveKey(asOffered(move, view)));
  // The listed moves show where the player may lay at all.
  const open = new Set(legalMoves.map(({ meld, layOff }) => (meld ? 0 : layOff?.meld)));
  /** @type {Api.Move[]} */
  const lays = [{ meld: { cards } }, ...view.melds.map((_, at) => ({ layOff: { meld: at + 1, cards } }))];
  const fitting = lays.filter((move, number) => open.has(number) && waysOf(move, view).length);
  const discard = legalMoves.filter((move) => cards.length === 1 && move.discard?.card === cards[0]);
  return [...(mustKeepOne(view, cards) ? [] : fitting), ...discard];
}

/** @param {Api.Move} move @param {Api.View} view */
export function isOffered(move, view) {
  return offers(view, cardsOf(move).map(asHeld)).some((offer) => moveKey(offer) === moveKey(move));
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
  if (takesSeveral(move, view)) return t.offers.takePile(view.pileCount);
  if (move.take ?? move.takePile) return t.offers.take(written(...view.pile.slice(-1)));
  if (move.layOff) return t.offers.layOff(move.layOff.meld);
  if (move.meld) return t.offers.meld;
  return t.offers.discard(written(...cardsOf(move)), penaltyDue(view));
}

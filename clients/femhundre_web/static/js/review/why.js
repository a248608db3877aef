// Says in a few words why a review's better move was better.

import { withCards } from "../core/cards/card.js";
import { asHeld, isJoker, rankOf, RANKS, suitOf, written } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

/** The cards of each meld and lay-off. @param {Api.Move[]} moves */
const lays = (moves) =>
  moves.map(({ meld, layOff }) => (meld ?? layOff)?.cards ?? []).filter((cards) => cards.length);

/** @param {Api.Moment} moment */
function aboutPickup({ played, better, pile }) {
  if (better[0].draw) return played[0].takePile ? t.why.pileTooHeavy(pile.length) : t.why.stockBetter;
  const taken = better[0].take ? pile.slice(-1) : pile;
  const given = lays(better).filter((cards) => cards.some((card) => taken.includes(asHeld(card))));
  if (!given.length) return played[0].takePile ? t.why.pileTooHeavy(pile.length) : t.why.pileSuits;
  const most = given.toSorted((a, b) => b.length - a.length).slice(0, 2);
  return t.why.pileGives(most.map((cards) => written(...cards)).join(" + "), given.length > most.length);
}

/** @param {Api.Moment} moment */
function aboutLaying({ played, better }) {
  const [laid, best] = [played, better].map((moves) => lays(moves).flat().map(asHeld));
  const [missed, early] = [best.filter((c) => !laid.includes(c)), laid.filter((c) => !best.includes(c))];
  if (missed.length) return t.why.notLaid(written(...missed));
  return early.length ? t.why.laidEarly(written(...early)) : t.why.otherPlaces;
}

/** The other seat that took a discard from the pile and laid it. @param {string} card @param {Api.Event[]} later The rest of the round. */
function whoGained(card, later) {
  const thrown = later.findIndex(({ discarded }) => discarded);
  const after = later.slice(thrown + 1);
  const pickup = after.find(
    ({ took, tookPile, stockRefilled }) => took?.card === card || tookPile || stockRefilled,
  );
  const seat = (pickup?.took ?? pickup?.tookPile)?.seat;
  const isLaid = after.some(({ melded, laidOff }) => {
    const laid = melded ?? laidOff;
    return laid && laid.seat === seat && laid.cards.map(asHeld).includes(card);
  });
  return isLaid && seat !== later[thrown].discarded?.seat ? seat : undefined;
}

/** @param {Api.Moment} moment @param {Api.Event[]} later The rest of its round. @param {Api.Occupant[]} occupants */
export function why(moment, later, occupants) {
  if (moment.kind === "MOMENT_KIND_PICKUP") return withCards(aboutPickup(moment));
  const [card, other] = [moment.played, moment.better].map((moves) => moves.at(-1)?.discard?.card);
  if (moment.kind === "MOMENT_KIND_LAYING" || !card || !other) return withCards(aboutLaying(moment));

  const helped = whoGained(card, later);
  if (helped !== undefined)
    return [h("bdi", {}, occupants[helped].name), withCards(t.why.helped(written(card)))];
  if (isJoker(card)) return t.why.jokerThrown;
  const gone = [card, other, ...lays(moment.played).flat()];
  const apart = (/** @type {string} */ held) =>
    Math.abs(RANKS.indexOf(rankOf(held)) - RANKS.indexOf(rankOf(card)));
  const partners = moment.hand.filter(
    (held) => !gone.includes(held) && apart(held) <= (suitOf(held) === suitOf(card) ? 2 : 0),
  );
  return withCards(
    partners.length
      ? t.why.wentWith(written(card), written(...partners))
      : t.why.easierToSpare(written(other), written(card)),
  );
}

// Describes the last few turns, one line each. No more, since remembering the pile is part of the game.

import { withCards } from "../core/cards/card.js";
import { written } from "../core/cards/deck.js";
import { avatar } from "../core/ui/avatar.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

/** @import { Happening } from "./live-game.js" */

const TURNS_KEPT = 3;

/** @param {Happening} happening @returns {[number | undefined, () => string] | undefined} The seat, if any, and the words. */
function describe({ event, maker }) {
  const { drew, took, tookPile, melded, laidOff, discarded, penalised, roundDealt, roundEnded } = event;
  if (drew) return [drew.seat, () => t.did.drew(drew.card && written(drew.card))];
  if (took) return [took.seat, () => t.did.took(written(took.card))];
  if (tookPile) return [tookPile.seat, () => t.did.tookPile(tookPile.count)];
  if (melded) return [melded.seat, () => t.did.melded(written(...melded.cards))];
  if (laidOff) return [laidOff.seat, () => t.did.laidOff(written(...laidOff.cards), laidOff.meld)];
  if (discarded)
    return [discarded.seat, () => t.did.discarded(written(discarded.card), maker === "MAKER_CLOCK")];
  if (penalised) return [penalised.seat, () => t.did.penalised(penalised.points)];
  if (roundEnded?.reason === "ROUND_END_WENT_OUT") return [roundEnded.seat, () => t.did.wentOut];
  if (roundDealt) return [roundDealt.dealer, () => t.did.dealt(roundDealt.round)];
  if (event.hintUsed) return [event.hintUsed.seat, () => t.did.usedHint];
  if (event.resigned) return [event.resigned.seat, () => t.did.resigned];
  if (event.seatHandedToBot) return [event.seatHandedToBot.seat, () => t.did.left];
  if (event.playerLeft) return [event.playerLeft.seat, () => t.did.countsAsLeft];
  if (event.graceExtended) return [event.graceExtended.seat, () => t.did.hasLonger];
  if (event.playerReturned) return [event.playerReturned.seat, () => t.did.returned];
  if (event.stockRefilled) return [undefined, () => t.stockRefilled];
  return undefined;
}

/** @param {Happening} happening */
export function isTold(happening) {
  return describe(happening) !== undefined;
}

/** @param {Happening[]} happenings @param {Api.Occupant[]} occupants @param {number} most How many of the last turns. */
export function turnLines(happenings, occupants, most = Infinity) {
  /** @type {{ key: number, seat: number | undefined, deeds: string[] }[]} */
  const turns = [];
  for (const happening of happenings) {
    const told = describe(happening);
    if (!told) continue;
    const [seat, words] = told;
    const last = turns.at(-1);
    if (last && last.seat === seat) last.deeds.push(words());
    else turns.push({ key: happening.version, seat, deeds: [words()] });
  }
  return turns.slice(-most).map(({ key, seat, deeds }) => {
    const parts = deeds.map((deed, index) => h("span", {}, index ? ", " : " ", withCards(deed)));
    if (seat === undefined) return h("p", { key }, h("span", {}, parts));
    return h("p", { key }, avatar(occupants, seat), h("span", {}, h("bdi", {}, occupants[seat].name), parts));
  });
}

/** @param {Happening[]} happenings Those of this round, or the last of them. @param {Api.Occupant[]} occupants */
export function turnLog(happenings, occupants) {
  const lines = turnLines(happenings, occupants, TURNS_KEPT);
  return h("div.log", { role: "log", "aria-label": t.latestMoves }, lines);
}

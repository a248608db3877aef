// A round's score, broken down.

import { withCards } from "../core/cards/card.js";
import { bySuit, written } from "../core/cards/deck.js";
import { signed } from "../core/texts/formats.js";
import { avatar } from "../core/ui/avatar.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { dataTable } from "../core/ui/lists.js";
import { t } from "./texts.js";

/** @param {Api.Occupant[]} occupants @param {number} seat */
export function who(occupants, seat) {
  return h("span.who", {}, avatar(occupants, seat), h("bdi", {}, occupants[seat].name));
}

/** @param {Api.RoundEnded} round @param {Api.Occupant[]} occupants @param {number} [viewer] Their row comes first. */
export function breakdown({ round, scores }, occupants, viewer) {
  const part = (/** @type {number} */ points) => (points ? signed(points) : "–");
  const rows = scores.map(({ hand, laid, inHand, bonus, penalties, points, total }, seat) => [
    [
      h("span", { class: seat === viewer && "own-line" }, who(occupants, seat)),
      // A phone has no room for one more column.
      penalties > 0 && h("span.round-penalty.loss", {}, `${t.penalty} ${signed(-penalties)}`),
      h("span.left-in-hand", {}, withCards(written(...[...hand].sort(bySuit(hand))))),
    ],
    ...[laid, -inHand, bonus].map(part),
    h("b", { class: points < 0 ? "loss" : "gain" }, signed(points)),
    h("b", {}, total),
  ]);
  const headings = [t.player, t.laid, t.inHand, t.bonus, t.thisRound, t.total];
  return dataTable(t.round(round), headings, [...rows.splice(viewer ?? 0), ...rows]);
}

/** @param {Api.RoundEnded} score @param {Api.GameSetup} setup */
export function roundTitle(score, { seats, rules }) {
  const wentOut = t.wentOut(seats[score.seat].name);
  const cause = /** @type {Record<string, string>} */ (t.roundEnds)[score.reason] ?? wentOut;
  return `${t.round(score.round, rules.rounds)}: ${cause}`;
}

/**
 * @param {Api.RoundEnded} score @param {Api.View} view @param {() => void} close
 * @param {import("../core/ui/dom.js").Content} reminder Play goes on behind the dialog.
 */
export function roundDialog(score, { setup, seat }, close, reminder) {
  const next = h("button.primary.large", { onclick: close, autofocus: true }, t.nextRound);
  return dialog(
    roundTitle(score, setup),
    close,
    breakdown(score, setup.seats, seat),
    h("footer.next-round", {}, reminder, next),
  );
}

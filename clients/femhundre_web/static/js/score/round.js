// A round's score, broken down.

import { withCards } from "../cards/card.js";
import { bySuit, written } from "../cards/deck.js";
import { avatar, clock } from "../table/seats.js";
import { t } from "../text/language.js";
import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { dataTable } from "../ui/fields.js";

/** @param {number} points */
export function signed(points) {
  return points ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "0";
}

/** @param {Api.Occupant[]} occupants @param {number} seat */
export function who(occupants, seat) {
  return h("span.who", {}, avatar(occupants, seat), h("bdi", {}, occupants[seat].name));
}

/** @param {Api.RoundEnded} round @param {Api.Occupant[]} occupants */
export function breakdown({ round, scores }, occupants) {
  const anyPenalty = scores.some(({ penalties }) => penalties);
  const part = (/** @type {number} */ points) => (points ? signed(points) : "–");
  const rows = scores.map(({ hand, laid, inHand, bonus, penalties, points, total }, seat) => [
    [who(occupants, seat), h("span.left-in-hand", {}, withCards(written(...[...hand].sort(bySuit(hand)))))],
    ...[laid, -inHand, bonus, ...(anyPenalty ? [-penalties] : [])].map(part),
    h("b", { class: points < 0 ? "loss" : "gain" }, signed(points)),
    h("b", {}, total),
  ]);
  const headings = [
    t.player,
    t.laid,
    t.inHand,
    t.bonus,
    ...(anyPenalty ? [t.penalty] : []),
    t.thisRound,
    t.total,
  ];
  return dataTable(t.round(round), headings, rows);
}

/** @param {Api.RoundEnded} score @param {Api.View} present Play goes on behind the dialog. @param {() => void} close */
export function roundDialog(score, { setup, deadline, turn, seat }, close) {
  const wentOut = t.wentOut(setup.seats[score.seat].name);
  const cause = /** @type {Record<string, string>} */ (t.roundEnds)[score.reason] ?? wentOut;
  const running = deadline &&
    turn === seat && [clock(deadline, setup.turnSeconds), h("strong", {}, t.yourTurn)];
  return dialog(
    `${t.round(score.round)}: ${cause}`,
    close,
    breakdown(score, setup.seats),
    h("footer", {}, running, h("button.primary.large", { onclick: close, autofocus: true }, t.nextRound)),
  );
}

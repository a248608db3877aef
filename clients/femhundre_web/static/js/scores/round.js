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

/**
 * @param {Api.RoundEnded} score @param {Api.GameSetup} setup @param {() => void} close
 * @param {import("../core/ui/dom.js").Content} reminder Play goes on behind the dialog.
 */
export function roundDialog(score, { seats: occupants, rules }, close, reminder) {
  const wentOut = t.wentOut(occupants[score.seat].name);
  const cause = /** @type {Record<string, string>} */ (t.roundEnds)[score.reason] ?? wentOut;
  return dialog(
    `${t.round(score.round, rules.rounds)}: ${cause}`,
    close,
    breakdown(score, occupants),
    h("footer", {}, reminder, h("button.primary.large", { onclick: close, autofocus: true }, t.nextRound)),
  );
}

// A pad's figures: the totals, the rounds and the corrections.

import { figure } from "../core/texts/figure.js";
import { when } from "../core/texts/formats.js";
import { avatar } from "../core/ui/avatar.js";
import { h } from "../core/ui/dom.js";
import { who } from "../scores/round.js";
import { unsentOf } from "./kept.js";
import { t } from "./texts.js";

/** @import { Unsent } from "./kept.js" */
/** @typedef {(number | undefined)[]} Points By seat. Cards that have not been counted have none. */

export const shownPoints = (/** @type {number | undefined} */ points) => figure(points ?? "?");

/** @param {Api.Pad} pad @param {number} round @returns {Points} */
export function pointsOf({ rounds, written }, round) {
  return (rounds[round - 1] ?? written[round - 1])?.scores.map(({ points }) => points) ?? [];
}

/** @param {Api.GameSetup} setup @param {Points} points */
export function lineOf({ seats }, points) {
  return points.map((each, seat) => `${seats[seat].name}: ${shownPoints(each)}`).join(", ") || t.struckOut;
}

/** @param {Unsent} unsent @returns {Points} */
export const unsentPoints = ({ points, written }) => points ?? written.scores.map((score) => score.points);

/** This phone's rounds that follow on from the pad's. @param {Api.Pad} pad */
export function waitingRounds({ setup, written, ended }) {
  const goesOn = ended === "GAME_END_UNSPECIFIED";
  return unsentOf(setup.gameId).filter(
    ({ round, seenVersion }) => goesOn && !seenVersion && round > written.length,
  );
}

/** This phone's corrections that are on their way. @param {Api.Pad} pad */
export const waitingCorrections = ({ setup }) =>
  unsentOf(setup.gameId).filter(({ seenVersion, refusal }) => seenVersion && !refusal);

/** With what waits on this phone. @param {Api.Pad} pad */
function totalsOf(pad) {
  const waiting = [
    ...waitingCorrections(pad).filter(({ round }) => round <= pad.rounds.length),
    ...waitingRounds(pad),
  ];
  return pad.totals.map((total, seat) =>
    waiting.reduce((sum, unsent) => {
      const before = pointsOf(pad, unsent.round)[seat] ?? 0;
      return sum + (unsentPoints(unsent)[seat] ?? before) - before;
    }, total),
  );
}

/** In the order of play while the game goes on, and then best first. @param {Api.Pad} pad */
export function totalsList(pad) {
  const { setup, winners, places, ended } = pad;
  const [totals, order] = [totalsOf(pad), [...setup.seats.keys()]];
  if (winners.length) order.sort((a, b) => places[a] - places[b]);
  const dealer = ended === "GAME_END_UNSPECIFIED" && (pad.dealer + waitingRounds(pad).length) % order.length;
  const rows = order.map((seat) =>
    h(
      "li",
      { key: seat, class: winners.includes(seat) && "winner" },
      winners.length > 0 && h("span.place", {}, places[seat]),
      who(setup.seats, seat),
      seat === dealer && h("span.tag.gold", {}, t.deals),
      h("b", {}, totals[seat]),
    ),
  );
  return h("ol.ranking", { class: rows.length > 4 && "long" }, rows);
}

/** @param {Api.Pad} pad @param {(round: number, unsent?: Unsent) => void} correct */
export function roundsTable(pad, correct) {
  const { setup, written, rounds, corrections, may } = pad;
  /** @param {number} round @param {Unsent} [unsent] */
  function row(round, unsent) {
    const points = unsent ? unsentPoints(unsent) : pointsOf(pad, round);
    const onclick = () => correct(round, unsent);
    const label = t.correctRound(round);
    const was = corrections.findLast((each) => each.round === round);
    const isCorrected = (/** @type {number} */ seat) =>
      was?.after.length && was.before[seat] !== was.after[seat];
    return h(
      "tr",
      { key: round, class: unsent ? "unsent" : round > rounds.length && "void" },
      h(
        "th",
        { scope: "row" },
        may?.write ? h("button", { onclick, "aria-label": label }, round, " ✎") : round,
      ),
      points.map((each, seat) =>
        h(
          "td",
          { class: Number(each) < 0 && "loss" },
          h(isCorrected(seat) ? "mark" : "span", {}, shownPoints(each)),
        ),
      ),
    );
  }
  const heads = setup.seats.map(({ name }, seat) =>
    h("th", { scope: "col" }, avatar(setup.seats, seat), h("bdi", {}, name)),
  );
  const corrected = new Map(waitingCorrections(pad).map((unsent) => [unsent.round, unsent]));
  const rows = [
    written.map((_, at) => row(at + 1, corrected.get(at + 1))),
    waitingRounds(pad).map((unsent) => row(unsent.round, unsent)),
  ];
  const totals = totalsOf(pad).map((total) => h("td", {}, total));
  return [
    h(
      "div.pad-sheet",
      { tabindex: 0, role: "group", "aria-label": t.rounds, class: heads.length > 5 && "crowded" },
      h(
        "table",
        {},
        h("thead", {}, h("tr", {}, h("th", { scope: "col" }, h("span.unseen", {}, t.rounds)), heads)),
        h("tbody", {}, rows),
        h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, t.sum), totals)),
      ),
    ),
    written.length > rounds.length && h("small", {}, t.voidRounds(rounds.length)),
  ];
}

/** @param {Api.GameSetup} setup @param {Api.PadCorrection} correction */
export function correctionInWords(setup, { by, round, before, after }) {
  const name = nameOf(by);
  if (!after.length) return `${t.struck(name, round)} (${lineOf(setup, before)})`;
  const changes = setup.seats.flatMap(({ name }, seat) =>
    before[seat] === after[seat] ? [] : `${name} ${figure(before[seat])} → ${figure(after[seat])}`,
  );
  return `${t.corrected(name, round)}: ${changes.join(", ") || t.samePoints}`;
}

/** @param {Api.Occupant} [person] */
export const nameOf = (person) => (person?.erased ? t.erasedName : person?.name || t.somebody);

/** Newest first. @param {Api.Pad} pad */
export function correctionsList({ setup, corrections }) {
  const rows = corrections.map((each) =>
    h("li", { key: each.version }, correctionInWords(setup, each), h("small", {}, when(each.time))),
  );
  return h("ul.pad-corrections", {}, rows.reverse());
}

// The scores so far or, once the game has ended, its result.

import { challengeLink } from "../challenges/links.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { chart } from "./chart.js";
import { breakdown, who } from "./round.js";
import { t } from "./texts.js";

/** @typedef {Pick<Api.Scoreboard, "setup" | "ended" | "places" | "totals" | "winners">} Result */

/** @param {Result} result @param {number} [viewer] */
export function resultTitle({ setup, winners, ended }, viewer) {
  if (ended === "GAME_END_UNSPECIFIED") return t.scores;
  if (!winners.length) return t.noWinner[ended] ?? t.abandoned;
  if (winners.length === 1 && winners[0] === viewer) return t.youWon;
  return t.winners(new Intl.ListFormat(t.code).format(winners.map((seat) => setup.seats[seat].name)));
}

/** With why the game ended, if that was early. @param {Result & { resigned: number[] }} result @param {Api.SeatView[]} seats */
export function ranking({ setup, ended, places, totals, winners, resigned }, seats) {
  const hasPlaces = ended === "GAME_END_UNSPECIFIED" || winners.length > 0;
  const bestFirst = [...setup.seats.keys()].sort((a, b) => places[a] - places[b]);
  const rows = bestFirst.map((seat) =>
    h(
      "li",
      { class: winners.includes(seat) && "winner" },
      hasPlaces && h("span.place", {}, places[seat]),
      who(setup.seats, seat),
      seats[seat].usedHint && h("span.tag", {}, t.usedHint),
      resigned.includes(seat) && h("span.tag", {}, t.controls.CONTROL_RESIGNED),
      h("b", {}, totals[seat]),
    ),
  );
  return [
    t.earlyEndings[ended] && h("p", {}, t.earlyEndings[ended]),
    h("ol.ranking", { class: rows.length > 4 && "long" }, rows),
  ];
}

/** @param {Api.Scoreboard} scoreboard @param {Api.View} view @param {() => void} close @param {import("../core/ui/dom.js").Content} [rematch] */
export function scoresDialog(scoreboard, { seat, seats, ended }, close, rematch) {
  const { setup, rounds } = scoreboard;
  const { gameId } = setup;
  const details = [...rounds].reverse().map((round, age) => {
    const props = { key: round.round, open: age === 0 };
    return h("details", props, h("summary", {}, t.round(round.round)), breakdown(round, setup.seats, seat));
  });
  const next = [
    h("a.button", { href: "#/" }, t.toLobby),
    h("a.button", { href: `#/replay/${gameId}` }, t.replay),
    h("a.button", { href: `#/review/${gameId}` }, t.review),
    challengeLink(setup.seats),
  ];
  return dialog(
    resultTitle(scoreboard, seat),
    close,
    setup.rules.rounds > 0 && h("p", {}, t.roundsPlayed(rounds.length, setup.rules.rounds)),
    ranking(scoreboard, seats),
    rematch,
    rounds.length > 0 && chart(scoreboard),
    ended && h("footer", {}, next),
    details,
  );
}

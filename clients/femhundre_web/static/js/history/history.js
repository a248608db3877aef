// A player's statistics and finished games.

import { challengeLink } from "../challenges/links.js";
import { call } from "../core/api/connect.js";
import { ERASED_NAME, lineUp, shownName } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { decimal, when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { ratingFigure } from "../ratings/leaderboard.js";
import { t } from "./texts.js";

/** @param {Api.PlayerStats} stats */
function statistics(stats) {
  const figures = [
    [t.games, stats.games],
    [t.wins, stats.wins],
    [t.averageRound, decimal(stats.averageRound)],
    [t.roundsGoneOut, stats.roundsGoneOut],
    [t.pilePenalties, stats.pilePenalties],
    [t.rating, stats.rating ? ratingFigure(stats.rating) : "–"],
  ];
  const tiles = figures.map(([name, figure]) => h("div", {}, h("dt", {}, name), h("dd", {}, figure)));
  return h("dl.figures.paper", {}, tiles);
}

/** @param {Api.GameResult} game @param {string} playerId */
function resultRow({ setup, seats, endTime, rated, reason }, playerId) {
  const seat = setup.seats.findIndex((each) => each.playerId === playerId);
  const own = seats[seat];
  const outcome = seats.some((seat) => seat.won)
    ? t.place(own.place, seats.length)
    : (t.noWinner[reason] ?? t.abandoned);
  const isPad = setup.origin === "ORIGIN_REAL_CARDS";
  const kind = rated ? t.rated : setup.origin === "ORIGIN_PRACTICE" && t.practice;
  return listRow(
    lineUp(setup.seats),
    [
      [when(endTime), t.points(own.total), kind].filter(Boolean).join(" · "),
      h(
        "div",
        {},
        h("span.tag", { class: own.won && "gold" }, own.won ? t.won : outcome),
        isPad && [" ", h("span.tag", {}, t.realCards)],
      ),
    ],
    setup.gameId &&
      h(
        "span.row-links",
        {},
        isPad
          ? h("a.button", { href: `#/pad/${setup.gameId}` }, t.scores)
          : [
              h("a.button", { href: `#/replay/${setup.gameId}` }, t.replay),
              h("a.button", { href: `#/review/${setup.gameId}/${seat}` }, t.review),
            ],
        playerId === player()?.playerId && challengeLink(setup.seats),
      ),
  );
}

/** @param {import("../core/ui/screen.js").Visit} visit */
export async function historyPage({ signal }, playerId = player()?.playerId ?? "") {
  if (!playerId) return () => frame(t.history, h("p.paper", {}, t.noHistory));
  /** @type {Paged<Api.GameResult>} */
  const games = new Paged(async (pageToken) => {
    const page = await call("Scoring/ListPlayerGames", { playerId, pageToken }, signal);
    return [page.games, page.nextPageToken];
  });
  const [{ stats }] = await Promise.all([call("Scoring/GetPlayerStats", { playerId }, signal), games.load()]);
  return () => {
    const rows = games.items.map((game) => resultRow(game, playerId));
    const list = rows.length ? h("ul.rows", {}, rows) : h("p", {}, t.noHistory);
    return frame(
      shownName(stats.name),
      challengeLink([{ playerId, name: shownName(stats.name), erased: stats.name === ERASED_NAME }]),
      statistics(stats),
      h("section.paper", {}, h("h2", {}, t.history), list, games.moreButton()),
    );
  };
}

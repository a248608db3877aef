// Every live and ended game, the private ones too. An admin watches as any spectator does.

import { call, randomId } from "../core/api/connect.js";
import { lineUp } from "../core/api/names.js";
import { inARow, when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { action, say } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { keepLoaded } from "./keep-loaded.js";
import { t } from "./texts.js";

const GAMES_AT_ONCE = 20;
const STUCK_AFTER_MS = 10 * 60 * 1000;

/** A turn that its clock still allows is never too long. @param {Api.ListedTurn} turn */
const isStuck = ({ startTime, deadline }) =>
  Date.now() - Date.parse(deadline ?? startTime ?? "") > STUCK_AFTER_MS;

/** @param {Api.ListedTurn} turn @param {Api.Occupant[]} seats */
function waiting(turn, seats) {
  const trouble = turn.paused ? t.pausedTag : isStuck(turn) && t.stuckTag;
  const words = t.waitsFor(seats[turn.seat].name, when(turn.startTime ?? ""));
  return h("div", {}, trouble && [h("span.tag.red", {}, trouble), " "], words);
}

/** @param {AbortSignal} signal */
export async function gamesTab(signal) {
  /** @param {boolean} live @returns {Paged<Api.ListedGame>} */
  const games = (live) =>
    new Paged(async (pageToken) => {
      const page = await call("Scoring/ListGames", { live, pageSize: GAMES_AT_ONCE, pageToken }, signal);
      return [page.games, page.nextPageToken];
    });
  const [live, ended] = [games(true), games(false)];
  const load = () => Promise.all([live.load(), ended.load()]);
  await keepLoaded(load, signal);

  /** @param {Api.ListedGame} game @param {string} time */
  const detail = ({ totals }, time) => `${when(time)} · ${inARow(totals)}`;

  /** @param {Api.ListedGame} game */
  function liveRow(game) {
    const { gameId, seats } = game.setup;
    const names = lineUp(seats);
    const onclick = action(async () => {
      if (!(await confirmed(t.abandonGame, t.abandonHelp(names), t.abandonGame))) return;
      await call("Admin/AbandonGame", { gameId, requestId: randomId() }, signal);
      say(t.gameEnded);
      await load();
    });
    return listRow(
      names,
      [detail(game, game.startTime ?? ""), game.turn && waiting(game.turn, seats)],
      h("a.button", { href: `#/game/${gameId}`, "aria-label": `${t.watchLive}: ${names}` }, t.watchLive),
      h("button", { onclick, "aria-label": `${t.abandon}: ${names}` }, t.abandon),
    );
  }

  /** @param {Api.ListedGame} game */
  function endedRow(game) {
    const { setup, result } = game;
    const why =
      result && !result.seats.some((seat) => seat.won) && (t.noWinner[result.reason] ?? t.abandoned);
    return listRow(
      lineUp(setup.seats),
      [detail(game, result?.endTime ?? ""), why && h("div", {}, h("span.tag", {}, why))],
      setup.origin === "ORIGIN_REAL_CARDS"
        ? h("a.button", { href: `#/pad/${setup.gameId}` }, t.realCards)
        : h("a.button", { href: `#/replay/${setup.gameId}` }, t.replay),
    );
  }

  /** @param {string} title @param {Paged<Api.ListedGame>} list @param {typeof liveRow} row */
  function section(title, list, row) {
    // The keys keep the focus on the same game when a refresh moves the rows.
    const rows = list.items.map((game) => ({ ...row(game), props: { key: game.setup.gameId } }));
    const content = rows.length ? h("ul.rows", {}, rows) : h("p", {}, t.noGames);
    return h("section.paper", {}, h("h2", {}, title), content, list.moreButton());
  }

  return () => [section(t.liveGames, live, liveRow), section(t.endedGames, ended, endedRow)];
}

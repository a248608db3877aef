// The player's open games and tables, and the public tables and games, kept fresh while the lobby shows.

import { call } from "../core/api/connect.js";
import { lineUp } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { sleep } from "../core/api/waiting.js";
import { inARow } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { inbox, onInbox } from "../inbox/inbox.js";
import { timeLeft } from "../rules/clocks.js";
import { inBrief } from "../rules/differences.js";
import { challengeState, offerAt } from "../tables/offers.js";
import { t } from "./texts.js";

const REFRESH_MS = 5000;
const LIVE_GAMES_AT_ONCE = 10;

/** @param {Api.OpenGame} game */
function gameRow({ setup, seat, turn, round, totals, deadline }) {
  const left = deadline && Math.max(0, Math.ceil((Date.parse(deadline) - Date.now()) / 1000));
  return listRow(
    lineUp(setup.seats),
    `${t.round(round, setup.rules.rounds)} · ${t.points(totals[seat])}${left ? ` · ${timeLeft(left)}` : ""}`,
    turn === seat && h("span.tag.gold", {}, t.yourTurn),
    h("a.button", { href: `#/game/${setup.gameId}` }, t.carryOn),
  );
}

/** @param {Api.ListedGame} game */
function liveGameRow({ setup, rounds, totals }) {
  const link = { href: `#/game/${setup.gameId}`, "aria-label": `${t.watchLive}: ${lineUp(setup.seats)}` };
  return listRow(
    lineUp(setup.seats),
    `${t.round(rounds + 1, setup.rules.rounds)} · ${inARow(totals)}`,
    h("a.button", link, t.watchLive),
  );
}

/** @param {Api.Table} table */
function tableRow(table) {
  const seated = table.seats.flatMap((seat) => seat.occupant ?? []);
  return listRow(
    lineUp(seated),
    `${t.seatsTaken(seated.length, table.seats.length)} · ${inBrief(table)}`,
    h("a.button", { href: `#/table/${table.tableId}` }, t.goToTable),
  );
}

/** @param {Api.Table} table */
function ownTableRow(table) {
  const offer = offerAt(table);
  const words = offer || (table.hostPlayerId === player()?.playerId && challengeState(table));
  if (!words) return tableRow(table);
  const link = h(
    "a.button",
    { href: `#/table/${table.tableId}`, class: offer && "primary" },
    offer ? t.answer : t.goToTable,
  );
  return listRow(words, inBrief(table), link);
}

/** @param {AbortSignal} signal */
export function openLists(signal) {
  /** @type {Paged<Api.Table>} */
  const publicTables = new Paged(async (pageToken) => {
    const page = await call("Lobby/ListTables", { pageToken }, signal);
    return [page.tables, page.nextPageToken];
  });
  let setAside = 0;
  /** @type {Paged<Api.OpenGame>} */
  const games = new Paged(async (pageToken) => {
    const page = await call("Game/ListOpenGames", { pageToken }, signal);
    if (!pageToken) setAside = page.setAsideGameIds.length;
    return [page.games, page.nextPageToken];
  });
  /** @type {Paged<Api.ListedGame>} */
  const liveGames = new Paged(async (pageToken) => {
    const request = { live: true, pageSize: LIVE_GAMES_AT_ONCE, pageToken };
    const page = await call("Scoring/ListGames", request, signal);
    return [page.games, page.nextPageToken];
  });

  async function refresh() {
    do {
      const lists = player() ? [games, publicTables] : [publicTables];
      // The lobby works without the scoring service, so it neither waits for this list nor complains of it.
      liveGames.load().then(redraw, () => {});
      await Promise.all(lists.map((list) => list.load())).catch(report);
      redraw();
      do await sleep(REFRESH_MS, signal);
      while (document.hidden);
    } while (!signal.aborted);
  }
  refresh().catch(report);
  // The inbox says when the games change, but lacks their rounds and scores.
  onInbox(() => inbox()?.banned || games.load().then(redraw, report), signal);

  return {
    mine() {
      const newestFirst = [...games.items].sort((a, b) => b.updateTime.localeCompare(a.updateTime));
      const rows = [...(inbox()?.tables ?? []).map(ownTableRow), ...newestFirst.map(gameRow)];
      const lost = setAside > 0 && h("p", {}, t.gamesSetAside(setAside));
      const list = [h("h2", {}, t.myGames), lost, h("ul.rows", {}, rows), games.moreButton()];
      return rows.length + setAside > 0 && h("section.paper.mine", {}, list);
    },
    public() {
      const rows = publicTables.items.map(tableRow);
      const list = rows.length ? h("ul.rows", {}, rows) : h("p", {}, t.noPublicTables);
      return h("section.paper", {}, h("h2", {}, t.publicTables), list, publicTables.moreButton());
    },
    live() {
      const rows = liveGames.items.map(liveGameRow);
      const list = [h("h2", {}, t.liveGames), h("ul.rows", {}, rows), liveGames.moreButton()];
      return rows.length > 0 && h("section.paper", {}, list);
    },
  };
}

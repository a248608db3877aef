// The player's open games and tables, and the public tables, kept fresh while the lobby shows.

import { call } from "../api/connect.js";
import { player } from "../api/player.js";
import { sleep } from "../api/waiting.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { report } from "../ui/notice.js";
import { Paged } from "../ui/paged.js";
import { redraw } from "../ui/screen.js";
import { describeRules } from "./table-form.js";

const REFRESH_MS = 5000;

/** @param {Api.Occupant[]} seats */
export const lineUp = (seats) => seats.map((seat) => seat.name).join(", ");

/** @param {string} title @param {string} detail @param {import("../ui/dom.js").Content[]} rest */
export function listRow(title, detail, ...rest) {
  return h("li", {}, h("div", {}, h("strong", {}, title), h("small", {}, detail)), rest);
}

/** @param {Api.OpenGame} game */
function gameRow({ setup, seat, turn, round, totals }) {
  return listRow(
    lineUp(setup.seats),
    `${t.round(round)} · ${t.points(totals[seat])}`,
    turn === seat && h("span.tag.gold", {}, t.yourTurn),
    h("a.button", { href: `#/game/${setup.gameId}` }, t.carryOn),
  );
}

/** @param {Api.Table} table */
function tableRow(table) {
  const seated = table.seats.flatMap((seat) => seat.occupant ?? []);
  return listRow(
    lineUp(seated),
    [t.seatsTaken(seated.length, table.seats.length), ...describeRules(table)].join(" · "),
    h("a.button", { href: `#/table/${table.tableId}` }, t.goToTable),
  );
}

/** @param {AbortSignal} signal */
export function openLists(signal) {
  /** @param {boolean} mine @returns {Paged<Api.Table>} */
  const tables = (mine) =>
    new Paged(async (pageToken) => {
      const page = await call("Lobby/ListTables", { mine, pageToken }, signal);
      return [page.tables, page.nextPageToken];
    });
  const [myTables, publicTables] = [tables(true), tables(false)];
  /** @type {Paged<Api.OpenGame>} */
  const games = new Paged(async (pageToken) => {
    const page = await call("Game/ListOpenGames", { pageToken }, signal);
    return [page.games, page.nextPageToken];
  });

  async function refresh() {
    do {
      const lists = player() ? [games, myTables, publicTables] : [publicTables];
      await Promise.all(lists.map((list) => list.load())).catch(report);
      redraw();
      do await sleep(REFRESH_MS, signal);
      while (document.hidden);
    } while (!signal.aborted);
  }
  refresh().catch(report);

  return {
    mine() {
      const newestFirst = [...games.items].sort((a, b) => b.updateTime.localeCompare(a.updateTime));
      const rows = [...myTables.items.map(tableRow), ...newestFirst.map(gameRow)];
      const list = [h("h2", {}, t.myGames), h("ul.rows", {}, rows), games.moreButton()];
      return rows.length > 0 && h("section.paper.mine", {}, list);
    },
    public() {
      const rows = publicTables.items.map(tableRow);
      const list = rows.length ? h("ul.rows", {}, rows) : h("p", {}, t.noPublicTables);
      return h("section.paper", {}, h("h2", {}, t.publicTables), list, publicTables.moreButton());
    },
  };
}

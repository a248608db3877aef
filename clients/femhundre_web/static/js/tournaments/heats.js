// A heat's tables, with their results once they have them.

import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";
import { nameOf, points } from "./words.js";

/** @import { Content } from "../core/ui/dom.js" */

/** @param {Api.HeatTable} table */
export const pathOf = ({ gameId, padId }) => (padId ? `/pad/${padId}` : gameId && `/game/${gameId}`);

/** @param {Api.Tournament} tournament @param {Api.Heat | undefined} heat */
export const ownTable = ({ yourNumber }, heat) =>
  heat?.tables.find(({ seats }) => seats.some(({ entrant }) => entrant === yourNumber));

/** @param {Api.Tournament} tournament @param {Api.HeatTable} table */
export function seatLines(tournament, { seats, finished }) {
  const lines = (finished ? seats.toSorted((a, b) => b.points - a.points) : seats).map((seat) =>
    h(
      "li",
      { class: seat.entrant === tournament.yourNumber && "own-seat" },
      h("bdi", {}, nameOf(tournament, seat)),
      finished && [
        h(
          "small",
          {},
          seat.resigned && `${t.controls.CONTROL_RESIGNED} · `,
          seat.missed ? t.absent : seat.total,
        ),
        h("b", {}, points(seat.points)),
      ],
    ),
  );
  return h("ul", {}, lines);
}

/** @param {Api.Heat} heat @param {(table: Api.HeatTable) => Content} content */
export function tableCards({ tables }, content) {
  const cards = tables.map((table) =>
    h(
      "div.heat-table",
      { key: table.number, role: "group", "aria-label": t.table(table.number) },
      h(
        "header",
        {},
        h("strong", {}, t.table(table.number)),
        table.realCards && h("span.tag", {}, t.realCards),
        table.byOrganiser && h("span.tag", {}, t.byOrganiser),
      ),
      content(table),
    ),
  );
  return h("div.heat-tables", {}, cards);
}

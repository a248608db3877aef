// The next heat, as its organiser prepares and starts it.

import { h } from "../core/ui/dom.js";
import { checkbox } from "../core/ui/fields.js";
import { action } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { tableCards } from "./heats.js";
import { present } from "./live.js";
import { t } from "./texts.js";
import { nameOf } from "./words.js";

/** @param {import("./live.js").LiveTournament} live @returns {import("../core/ui/screen.js").Page} */
export function seatingSection(live) {
  /** The entrant who was tapped first, and is to change places. */
  let chosen = 0;

  /** @param {number} entrant */
  async function choose(entrant) {
    const other = chosen;
    chosen = other ? 0 : entrant;
    if (other && other !== entrant) await live.change("Lobby/SwapEntrants", { entrant, other });
  }

  /** @param {Api.HeatTable} table */
  function controls({ number: table, seats, realCards }) {
    const buttons = seats.map((seat) => {
      const props = { "aria-pressed": seat.entrant === chosen, onclick: action(() => choose(seat.entrant)) };
      return h("button", props, h("bdi", {}, nameOf(live.latest, seat)));
    });
    const needsCards = live.latest.entrants.some(
      ({ number, noDevice }) => noDevice && seats.some(({ entrant }) => entrant === number),
    );
    const onchange = action(async (/** @type {HTMLInputElement} */ box) => {
      try {
        await live.change("Lobby/SetRealCards", { table, realCards: box.checked });
      } finally {
        box.checked = Boolean(live.latest.nextHeat?.tables[table - 1]?.realCards);
      }
    });
    return [
      h("div.swap", {}, buttons),
      checkbox(needsCards ? t.needsRealCards : t.playsRealCards, {
        checked: realCards,
        disabled: needsCards,
        onchange,
      }),
    ];
  }

  function absentees() {
    const rows = live.latest.entrants
      .filter(({ absent, withdrawn }) => absent && !withdrawn)
      .map((entrant) => {
        const name = nameOf(live.latest, entrant);
        const request = { entrant: entrant.number, attendance: /** @type {const} */ ("ATTENDANCE_PRESENT") };
        const onclick = action(() => live.changeField("Lobby/SetAttendance", request));
        const seat = h("button", { onclick, "aria-label": `${t.isHere}: ${name}` }, t.isHere);
        return h("li", { key: entrant.number }, h("div", {}, h("bdi", {}, name)), seat);
      });
    const list = [
      h("h3", {}, t.absentees(rows.length)),
      h("small", {}, t.absentHelp),
      h("ul.rows", {}, rows),
    ];
    return rows.length > 0 && h("div.absentees", {}, list);
  }

  const draw = action(() => live.change("Lobby/DrawHeat"));
  const drawAfresh = action(async () => {
    if (await confirmed(t.drawAfresh, t.drawAfreshHelp, t.drawAfresh))
      await live.change("Lobby/DrawHeat", { afresh: true });
  });

  /** @param {Api.Heat} heat */
  function preview(heat) {
    const seats = heat.tables.flatMap((table) => table.seats);
    const first = seats.find(({ entrant }) => entrant === chosen);
    if (!first) chosen = 0;
    const start = action(() => live.change("Lobby/StartHeat", { heat: heat.number }));
    return [
      h("p.swap-help", { role: "status" }, first ? t.swapWith(nameOf(live.latest, first)) : t.swapHelp),
      tableCards(heat, controls),
      absentees(),
      heat.outdated &&
        h("div.outdated", {}, h("p", {}, t.outdated), h("button", { onclick: draw }, t.updateSeating)),
      h(
        "footer",
        {},
        h("button", { onclick: drawAfresh }, t.drawAfresh),
        h("button.primary.large", { onclick: start }, t.startHeat(heat.number)),
      ),
    ];
  }

  return () => {
    const { heats, nextHeat } = live.latest;
    const here = present(live.latest).length;
    const undrawn = () => [
      h("p", {}, t.presentCount(here), here < 2 && ` ${t.needsTwo}`),
      absentees(),
      h("button.primary.large", { key: "draw", onclick: draw, disabled: here < 2 }, t.drawSeating),
    ];
    return [h("h2", {}, t.nextHeat(heats.length + 1)), nextHeat ? preview(nextHeat) : undrawn()];
  };
}

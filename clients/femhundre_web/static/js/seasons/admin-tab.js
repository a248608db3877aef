// Defines, changes and deletes seasons.

import { call, randomId } from "../core/api/connect.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { listRow } from "../core/ui/lists.js";
import { action, say } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { daysOf, pagedSeasons } from "./standings.js";
import { t } from "./texts.js";

/** @param {Partial<Api.Season>} season */
function seasonFields(season) {
  const { name, firstDay, lastDay, privateTables, realCards } = season;
  const timeZone = season.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  /** @param {string} label @param {string} name @param {string} [value] */
  const day = (label, name, value = "") =>
    h(
      "label",
      {},
      label,
      h("input", { name, value, type: "date", required: true, min: "2000-01-01", max: "2200-12-31" }),
    );
  return [
    h(
      "label",
      {},
      t.seasonName,
      h("input", { name: "name", value: name ?? "", required: true, autocomplete: "off" }),
    ),
    h("div.fields", {}, day(t.firstDay, "firstDay", firstDay), day(t.lastDay, "lastDay", lastDay)),
    h(
      "label",
      {},
      t.timeZone,
      select(
        { name: "timeZone", value: timeZone },
        zones.map((zone) => [zone, zone]),
      ),
    ),
    checkbox(t.countPrivateTables, { name: "privateTables", checked: privateTables }),
    checkbox(t.countRealCards, { name: "realCards", checked: realCards }),
    h("small", {}, t.seasonFormHelp),
  ];
}

/** @param {AbortSignal} signal */
export async function seasonsTab(signal) {
  const seasons = pagedSeasons(signal);
  await seasons.load();
  /** The season in the dialog. A new one has no id. @type {Partial<Api.Season> | undefined} */
  let edited;

  /** @param {Partial<Api.Season>} [season] */
  function edit(season) {
    edited = season;
    redraw();
  }

  /** @param {Partial<Api.Season>} before */
  const save = (before) =>
    action(async (/** @type {HTMLFormElement} */ form) => {
      const data = new FormData(form);
      const [name, firstDay, lastDay, timeZone] = ["name", "firstDay", "lastDay", "timeZone"].map((field) =>
        String(data.get(field)),
      );
      if (lastDay < firstDay) return say(t.lastDayBeforeFirst);
      // Only what was changed is sent, so that another admin's change to the rest is kept.
      const changes = Object.entries({
        name,
        firstDay,
        lastDay,
        timeZone,
        privateTables: data.has("privateTables"),
        realCards: data.has("realCards"),
      }).filter(([field, value]) => value !== Reflect.get({ realCards: false, ...before }, field));
      const request = { ...Object.fromEntries(changes), requestId: randomId() };
      if (before.seasonId)
        await call("Admin/UpdateSeason", { ...request, seasonId: before.seasonId }, signal);
      else await call("Admin/CreateSeason", request, signal);
      edited = undefined;
      say(t.saved);
      await seasons.load();
    });

  /** @param {Partial<Api.Season>} season */
  const remove = ({ seasonId, name = "" }) =>
    action(async () => {
      if (!(await confirmed(t.deleteSeason, t.deleteSeasonHelp(name), t.deleteSeason))) return;
      edited = undefined;
      await call("Admin/DeleteSeason", { seasonId, requestId: randomId() }, signal).finally(() =>
        seasons.load(),
      );
    });

  /** @param {Partial<Api.Season>} season */
  function editor(season) {
    const buttons = [
      season.seasonId && h("button.risky", { type: "button", onclick: remove(season) }, t.deleteSeason),
      h("button.primary", {}, t.save),
    ];
    const form = h(
      "form",
      { onsubmit: save(season) },
      h("fieldset", {}, seasonFields(season), h("footer", {}, buttons)),
    );
    return dialog(season.name ?? t.newSeason, () => edit(), form);
  }

  /** @param {Api.Season} season */
  const row = (season) =>
    listRow(
      season.name,
      daysOf(season),
      h(
        "a.button",
        { href: `#/season/${season.seasonId}`, "aria-label": `${t.seasonStandings}: ${season.name}` },
        t.seasonStandings,
      ),
      h(
        "button",
        { onclick: () => edit(season), "aria-label": `${t.changeSeason}: ${season.name}` },
        t.changeSeason,
      ),
    );

  return () => [
    h(
      "section.paper",
      {},
      h("button.primary", { onclick: () => edit({}) }, t.newSeason),
      seasons.items.length ? h("ul.rows", {}, seasons.items.map(row)) : h("p", {}, t.noSeasons),
      seasons.moreButton(),
    ),
    edited && editor(edited),
  ];
}

// The list of seasons, and a season's standings.

import { call, stream } from "../core/api/connect.js";
import { follow } from "../core/api/follow.js";
import { standingNames } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { figure } from "../core/texts/figure.js";
import { h } from "../core/ui/dom.js";
import { saveFile, wantsSemicolons } from "../core/ui/download.js";
import { frame } from "../core/ui/frame.js";
import { dataTable, listRow, Paged } from "../core/ui/lists.js";
import { action } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

/** @import { Visit } from "../core/ui/screen.js" */

const SEASONS_AT_ONCE = 3;

/** A day is shown as it was typed, in whatever time zone the reader is. @param {Api.Season} season */
export function daysOf({ firstDay, lastDay }) {
  const [first, last] = [firstDay, lastDay].map((day) =>
    new Date(day).toLocaleDateString(t.locale, { dateStyle: "medium", timeZone: "UTC" }),
  );
  return t.seasonDays(first, last);
}

/** @param {Api.Season} season */
const isRunning = ({ startTime, endTime }) =>
  Date.parse(startTime) <= Date.now() && Date.now() < Date.parse(endTime);

/** Those that are running, and then the nearest in time. @param {AbortSignal} signal */
async function allSeasons(signal) {
  const seasons = [];
  let pageToken = "";
  do {
    const page = await call("Scoring/ListSeasons", { pageToken }, signal);
    seasons.push(...page.seasons);
    pageToken = page.nextPageToken;
  } while (pageToken);
  /** @param {Api.Season} season */
  const distance = ({ startTime, endTime }) =>
    Math.max(0, Date.parse(startTime) - Date.now(), Date.now() - Date.parse(endTime));
  return seasons.sort((a, b) => distance(a) - distance(b));
}

/** @param {AbortSignal} signal @returns {Paged<Api.Season>} */
export function pagedSeasons(signal, pageSize = Infinity) {
  /** @type {Api.Season[]} */
  let seasons = [];
  return new Paged(async (skipped) => {
    if (!skipped) seasons = await allSeasons(signal);
    const end = Number(skipped) + pageSize;
    return [seasons.slice(Number(skipped), end), end < seasons.length ? String(end) : ""];
  });
}

/** @param {Api.Season} season */
function seasonRow(season) {
  const link = { href: `#/season/${season.seasonId}`, "aria-label": `${t.seasonStandings}: ${season.name}` };
  return listRow(
    season.name,
    daysOf(season),
    isRunning(season) && h("span.tag.gold", {}, t.seasonNow),
    h("a.button", link, t.seasonStandings),
  );
}

/** A server with no seasons shows nothing. @param {AbortSignal} signal */
export async function seasonList(signal) {
  const seasons = pagedSeasons(signal, SEASONS_AT_ONCE);
  await seasons.load();
  return () =>
    seasons.items.length > 0 &&
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, t.seasons),
      h("ul.rows", {}, seasons.items.map(seasonRow)),
      seasons.moreButton(),
    );
}

/** @param {Visit} visit @param {string} seasonId */
export async function seasonPage({ signal, fail }, seasonId) {
  /** The first page. */
  let latest = await call("Scoring/ListSeasonStandings", { seasonId }, signal);
  /** @type {Paged<Api.SeasonStanding>} */
  const lines = new Paged(async (pageToken) => {
    const page = pageToken
      ? await call("Scoring/ListSeasonStandings", { seasonId, pageToken }, signal)
      : latest;
    return [page.standings, page.nextPageToken];
  });
  await lines.load();
  follow(signal, async (watching) => {
    for await (const { page } of stream("Scoring/WatchSeasonStandings", { seasonId }, watching)) {
      // The watch has only the first page, so any later ones are fetched again at each heartbeat too.
      latest = page ?? latest;
      await lines.load();
      redraw();
    }
  }).catch(fail);

  const download = action(async () => {
    const { csv } = await call(
      "Scoring/DownloadSeason",
      { seasonId, semicolons: wantsSemicolons(), erasedName: t.erasedName },
      signal,
    );
    saveFile(`${latest.season.name}.csv`, "text/csv", [csv], signal);
  });

  function table() {
    const names = standingNames(lines.items);
    const rows = lines.items.map(({ rank, playerId, wins, points, games }, at) => {
      const link = { href: `#/history/${playerId}`, class: playerId === latest.own?.playerId && "own-line" };
      return [[`${rank}. `, h("a", link, names[at])], wins, figure(points.toLocaleString(t.code)), games];
    });
    return [
      player() && h("p.own-place", {}, latest.own ? h("b", {}, t.yourPlace(latest.own.rank)) : t.notInSeason),
      dataTable(t.seasonStandings, [t.player, t.wins, t.seasonPoints, t.games], rows),
      lines.moreButton(),
      h("button", { onclick: download }, t.downloadCsv),
    ];
  }

  return () => {
    const { season } = latest;
    const rules = [
      t.seasonDaysHelp(season.timeZone),
      season.privateTables ? t.privateTablesCount : t.privateTablesDoNotCount,
      season.realCards ? t.realCardsCount : t.realCardsDoNotCount,
    ];
    return frame(
      season.name,
      h(
        "section.paper.narrow",
        {},
        h("h2", {}, daysOf(season)),
        lines.items.length ? table() : h("p", {}, t.nothingInSeason),
      ),
      h(
        "section.paper.narrow",
        {},
        h("h2", {}, t.seasonRulesTitle),
        [rules.join(" "), ...t.seasonRules].map((rule) => h("p", {}, rule)),
      ),
    );
  };
}

/** @param {Api.View} view */
export function seasonGraceNote({ seats }) {
  return seats.some((seat) => seat.leaveTime && !seat.steppedAway) && t.noSeasonBefore;
}

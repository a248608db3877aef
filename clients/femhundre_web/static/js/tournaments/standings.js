// The standings, and the points that the organiser has given or taken.

import { h } from "../core/ui/dom.js";
import { dataTable } from "../core/ui/lists.js";
import { t } from "./texts.js";
import { isOver, nameOf, points, signedPoints } from "./words.js";

/** @import { Content } from "../core/ui/dom.js" */

/** With more heats, or on a narrow screen, their points stand below the name. */
const MOST_HEAT_COLUMNS = 8;

/** @param {Api.Tournament} tournament @param {Api.Entrant} entrant */
export function noteOn(tournament, { withdrawn, removed, absent, noDevice }) {
  if (withdrawn) return removed ? t.removed : t.withdrawn;
  return !isOver(tournament) && (absent ? t.absent : noDevice && t.noDevice);
}

/** @param {Api.HeatScore} score */
const heatCell = (score) => (score.points !== undefined ? points(score.points) : score.table ? "…" : "–");

/** @param {Api.Tournament} tournament @param {(name: string, entrant: Api.Entrant) => Content} [named] */
export function standingsTable(tournament, named = (name) => h("bdi", {}, name)) {
  const { entrants, heats, adjustments, yourNumber } = tournament;
  const isAdjusted = adjustments.length > 0;
  const hasColumns = heats.length <= MOST_HEAT_COLUMNS;
  /** @param {Content[]} cells */
  const columns = (cells) => (hasColumns ? cells.map((cell) => h("span.part", {}, cell)) : []);
  const rows = entrants.map((entrant) => {
    const parts = entrant.heats.map(heatCell);
    if (isAdjusted) parts.push(entrant.adjustment ? signedPoints(entrant.adjustment) : "");
    return [
      h(
        "span.entrant",
        { class: entrant.number === yourNumber && "own-line" },
        h("span.place", {}, entrant.place),
        h(
          "span",
          {},
          named(nameOf(tournament, entrant), entrant),
          h("small", {}, noteOn(tournament, entrant)),
          h(
            "small.parts",
            { class: hasColumns && "spare" },
            parts.filter((part) => part && part !== "…").join("\u00a0· "),
          ),
        ),
      ),
      h("b", {}, points(entrant.points)),
      ...columns(parts),
      signedPoints(entrant.margin),
    ];
  });
  const parts = [...heats.map(({ number }) => t.heatShort(number)), ...(isAdjusted ? [t.adjusted] : [])];
  return dataTable(t.standings, [t.player, t.sum, ...columns(parts), t.margin], rows);
}

/** @param {Api.Tournament} tournament */
export function adjustmentList(tournament) {
  const items = tournament.adjustments.map((each) =>
    h(
      "li",
      {},
      h("bdi", {}, nameOf(tournament, each)),
      h("b", { class: each.points < 0 ? "loss" : "gain" }, ` ${signedPoints(each.points)}`),
      each.reason && [": ", h("bdi", {}, each.reason)],
    ),
  );
  return items.length > 0 && [h("h3", {}, t.adjustments), h("ul.adjustments", {}, items)];
}

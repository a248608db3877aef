// The players, by rating.

import { challengeLink } from "../challenges/links.js";
import { call } from "../core/api/connect.js";
import { ERASED_NAME, standingNames } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { added } from "../core/feature.js";
import { decimal } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { dataTable, Paged } from "../core/ui/lists.js";
import { t } from "./texts.js";

/** @import { Visit } from "../core/ui/screen.js" */

/** @param {Api.Rating} rating */
export const ratingFigure = ({ ordinal, provisional }) => [
  decimal(ordinal),
  provisional && [" ", h("span.tag", { title: t.provisionalHelp }, t.provisional)],
];

/** @param {Api.PlayerStats} stats */
function ownPlace({ rank, rating }) {
  const words =
    rank && rating
      ? [h("b", {}, t.yourPlace(rank)), ` ${t.rating}: `, ratingFigure(rating)]
      : t.youAreUnrated;
  return h("p.own-place", {}, words);
}

/** @param {Visit} visit */
export async function leaderboardPage({ signal }) {
  /** @type {Paged<Api.Standing>} */
  const standings = new Paged(async (pageToken) => {
    const page = await call("Scoring/ListLeaderboard", { pageToken }, signal);
    return [page.standings, page.nextPageToken];
  });
  const [own, sections] = await Promise.all([
    player() && call("Scoring/GetPlayerStats", {}, signal),
    Promise.all(added("leaderboardSections").map((load) => load(signal))),
    standings.load(),
  ]);
  return () => {
    const names = standingNames(standings.items);
    const rows = standings.items.map(({ rank, playerId, name, rating }, at) => [
      [
        `${rank}. `,
        h(
          "a",
          { href: `#/history/${playerId}`, class: playerId === own?.stats.playerId && "own-line" },
          names[at],
        ),
        challengeLink([{ playerId, name: names[at], erased: name === ERASED_NAME }]),
      ],
      ratingFigure(rating),
      rating.games,
    ]);
    const table = rows.length > 0 && dataTable(t.leaderboard, [t.player, t.rating, t.games], rows);
    const help = h("p", {}, rows.length ? t.ratedHelp : `${t.nobodyRated} ${t.ratedHelp}`);
    return frame(
      t.leaderboard,
      sections.map((section) => section()),
      h("section.paper.narrow", {}, own && ownPlace(own.stats), help, table, standings.moreButton()),
      h(
        "section.paper.narrow",
        {},
        h("h2", {}, t.ratingMeansTitle),
        h("p", {}, t.ratingMeans),
        h("p", {}, t.provisionalHelp),
      ),
    );
  };
}

// The ways to a tournament: from the front page, and from the list of one's own and the public ones.

import { call } from "../core/api/connect.js";
import { isAdmin, loadAccount, player } from "../core/api/player.js";
import { when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { inbox } from "../inbox/inbox.js";
import { ownTablePath } from "./seated.js";
import { t } from "./texts.js";
import { titleOf } from "./words.js";

export function tournamentsCard() {
  return h(
    "section.paper",
    {},
    h("h2", {}, t.tournaments),
    h("p", {}, t.tournamentsHelp),
    h("a.button.primary.at-foot", { href: "#/tournaments" }, t.enterOrOrganise),
  );
}

/** @param {string} id @param {string} title */
const openLink = (id, title) =>
  h("a.button", { href: `#/tournament/${id}`, "aria-label": `${t.open}: ${title}` }, t.open);

/** @param {Api.InboxTournament} entered */
function enteredRow(entered) {
  const { tournamentId, state, heat, table, youOrganise } = entered;
  const path = ownTablePath(entered);
  return listRow(
    titleOf(entered),
    path ? t.heatAndTable(heat, table) : (t.states[state] ?? ""),
    path && h("a.button.primary", { href: `#${path}` }, t.goToTable),
    (!path || youOrganise) && openLink(tournamentId, titleOf(entered)),
  );
}

export function ownTournaments() {
  const rows = inbox()?.tournaments.map(enteredRow) ?? [];
  const list = [h("h2", {}, t.yourTournaments), h("ul.rows", {}, rows)];
  return rows.length > 0 && h("section.paper", { key: "tournaments" }, list);
}

/** @param {Api.Tournament} tournament */
function listedRow({ tournamentId, settings, state, entrantCount, createTime }) {
  const facts = [t.states[state], t.entrantCount(entrantCount), when(settings.startTime ?? createTime)];
  return listRow(titleOf(settings), facts.join(" · "), openLink(tournamentId, titleOf(settings)));
}

/** @param {import("../core/ui/screen.js").Visit} visit */
export async function tournamentsPage({ signal }) {
  /** @param {{ mine?: boolean, includePrivate?: boolean }} which @returns {Paged<Api.Tournament>} */
  const paged = (which) =>
    new Paged(async (pageToken) => {
      const page = await call("Lobby/ListTournaments", { ...which, pageToken }, signal);
      return [page.tournaments, page.nextPageToken];
    });
  // Whether the player is an admin must be known first.
  if (player()) await loadAccount(signal);
  const [own, open] = [paged({ mine: true }), paged({ includePrivate: isAdmin() })];
  await Promise.all([player() && own.load(), open.load()]);

  /** @param {string} title @param {Paged<Api.Tournament>} list */
  const section = (title, list) =>
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, title),
      list.items.length ? h("ul.rows", {}, list.items.map(listedRow)) : h("p", {}, t.noTournaments),
      list.moreButton(),
    );
  return () =>
    frame(
      t.tournaments,
      h("a.button.primary.large.narrow", { href: "#/new-tournament" }, t.organise),
      own.items.length > 0 && section(t.yourTournaments, own),
      section(isAdmin() ? t.allTournaments : t.openTournaments, open),
    );
}

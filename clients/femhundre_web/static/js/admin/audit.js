// The audit log, in sentences.

import { call } from "../api/connect.js";
import { shownName } from "../api/names.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { Paged } from "../ui/paged.js";
import { shortId } from "./member.js";
import { when } from "./times.js";

/** The id stops a player who is called "The operator", or as another, from passing for them. @param {string} name @param {string} id */
const who = (name, id) => [h("bdi", {}, shownName(name)), " ", h("small", {}, shortId(id))];

/** @param {Api.NamedAuditEntry} named */
function row({ entry, actorName, playerName, seasonName }) {
  const { act, actorId, playerId, gameId, invitationId, seasonId, role } = entry;
  const words = t.admin.acts[act === "ACT_SET_ROLE" ? role : act] ?? t.admin.otherAct(String(act));
  const subject = playerId
    ? who(playerName, playerId)
    : gameId
      ? h("a", { href: `#/replay/${gameId}` }, gameId.slice(0, 8))
      : seasonId
        ? who(seasonName, seasonId)
        : invitationId;
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("span", {}, h("strong", {}, words), " ", subject),
      playerId && invitationId && h("small", {}, `${t.admin.acts.ACT_WITHDRAW_INVITATION} ${invitationId}`),
      h(
        "span",
        {},
        h("small", {}, `${when(entry.time)} · `),
        actorId ? who(actorName, actorId) : t.admin.operator,
      ),
    ),
    entry.unconfirmed && h("span.tag", {}, t.admin.unconfirmed),
  );
}

/** @param {AbortSignal} signal */
export async function auditTab(signal) {
  /** @type {Paged<Api.NamedAuditEntry>} */
  const entries = new Paged(async (pageToken) => {
    const page = await call("Admin/ListAuditLog", { pageToken }, signal);
    return [page.entries, page.nextPageToken];
  });
  await entries.load();
  return () =>
    h(
      "section.paper",
      {},
      h("p", {}, t.admin.logHelp),
      entries.items.some(({ entry }) => entry.unconfirmed) && h("p", {}, t.admin.unconfirmedHelp),
      h("ul.rows", {}, entries.items.map(row)),
      entries.moreButton(),
    );
}

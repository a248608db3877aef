// The audit log, in sentences.

import { call } from "../core/api/connect.js";
import { lineUp, shownName } from "../core/api/names.js";
import { added } from "../core/feature.js";
import { when } from "../core/texts/formats.js";
import { wordsFor } from "../core/texts/language.js";
import { h } from "../core/ui/dom.js";
import { Paged } from "../core/ui/lists.js";
import { shortId } from "./member.js";
import { t } from "./texts.js";

/** The id stops a player who is called "The operator", or as another, from passing for them. @param {string} name @param {string} id */
const who = (name, id) => [h("bdi", {}, shownName(name)), " ", h("small", {}, shortId(id))];

/** @param {Api.NamedAuditEntry} named */
function row(named) {
  const { entry, actorName, playerName, seats } = named;
  const { act, actorId, playerId, gameId, invitationId, role } = entry;
  const other = added("auditSubjects")
    .map((subjectOf) => subjectOf(named))
    .find(({ id }) => id);
  const words = wordsFor("acts", act === "ACT_SET_ROLE" ? role : act) ?? t.otherAct(String(act));
  const page = act === "ACT_CHANGE_PAD" ? "pad" : "replay";
  const subject = playerId
    ? who(playerName, playerId)
    : gameId
      ? h("a", { href: `#/${page}/${gameId}` }, who(lineUp(seats), gameId))
      : other
        ? who(other.name, other.id)
        : invitationId;
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("span", {}, h("strong", {}, words), " ", subject),
      playerId && invitationId && h("small", {}, `${t.acts.ACT_WITHDRAW_INVITATION} ${invitationId}`),
      h("span", {}, h("small", {}, `${when(entry.time)} · `), actorId ? who(actorName, actorId) : t.operator),
    ),
    entry.unconfirmed && h("span.tag", {}, t.unconfirmed),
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
      h("p", {}, t.logHelp),
      entries.items.some(({ entry }) => entry.unconfirmed) && h("p", {}, t.unconfirmedHelp),
      h("ul.rows", {}, entries.items.map(row)),
      entries.moreButton(),
    );
}

// The admins' page: a tab for each part of running the club.

import { signInPage } from "../accounts/sign-in.js";
import { loadAccount, player } from "../core/api/player.js";
import { added } from "../core/feature.js";
import { h } from "../core/ui/dom.js";
import { barLink, frame } from "../core/ui/frame.js";
import { auditTab } from "./audit.js";
import { gamesTab } from "./games.js";
import { invitationsTab } from "./invitations.js";
import { membersTab } from "./members.js";
import { statusTab } from "./status.js";
import { t } from "./texts.js";

/** @import { Page, Visit } from "../core/ui/screen.js" */

/** @returns {import("../core/feature.js").AdminTab[]} */
const allTabs = () => [
  { path: "members", title: () => t.members, content: membersTab },
  { path: "invitations", title: () => t.invitations, content: invitationsTab },
  { path: "games", title: () => t.games, content: gamesTab },
  ...added("adminTabs"),
  { path: "status", title: () => t.status, content: statusTab },
  { path: "log", title: () => t.log, content: auditTab },
];

/** @param {Visit} visit @returns {Promise<Page>} */
export async function adminPage(visit, asked = "") {
  if (!player()) return signInPage(visit);
  if ((await loadAccount(visit.signal)).role !== "ROLE_ADMIN")
    return () => frame(t.sorry, h("p.paper.narrow", { role: "alert" }, t.onlyAdmins));
  const tabs = allTabs();
  const shown = tabs.find(({ path }) => path === asked) ?? tabs[0];
  const content = await shown.content(visit.signal);
  const links = () => tabs.map((tab) => barLink(`#/admin/${tab.path}`, tab.title(), tab === shown));
  return () =>
    frame(t.title, h("div.admin", {}, h("nav.tabs", { "aria-label": t.title }, links()), content()));
}

// Chooses the page by the address's fragment, which never reaches the server.

import { connection } from "./api/connect.js";
import { forgetTraces, player, recoverFrom, restorePlayer, wasSignedOut } from "./api/player.js";
import { onChange } from "./api/stored.js";
import { loadFaces } from "./cards/faces.js";
import { homePage } from "./lobby/home.js";
import { erasedPage, erasePage } from "./lobby/own-data.js";
import { profilePage } from "./lobby/profile.js";
import { queuePage } from "./lobby/queue.js";
import { historyPage, leaderboardPage } from "./lobby/records.js";
import { joinPage, roomPage } from "./lobby/room.js";
import { rulesPage } from "./lobby/rules.js";
import { seasonPage } from "./lobby/seasons.js";
import { carryOnPage, invitationPage, linkPage, refusedPage, signInPage } from "./lobby/sign-in.js";
import { newTablePage } from "./lobby/table-form.js";
import { gamePage } from "./table/game.js";
import { replayPage } from "./table/replay.js";
import { t } from "./text/language.js";
import { declineQuestions } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { ignoreSecondTaps } from "./ui/double-tap.js";
import { frame } from "./ui/frame.js";
import { learnPublicAddress } from "./ui/links.js";
import { clearNotices, explain, isAbort, notices } from "./ui/notice.js";
import { redraw, show } from "./ui/screen.js";

/** @import { Page, Visit } from "./ui/screen.js" */

/** @type {[RegExp, (visit: Visit, ...parts: string[]) => Page | Promise<Page>][]} */
const ROUTES = [
  [/^\/?$/, homePage],
  [/^\/new$/, newTablePage],
  [/^\/join\/(.+)$/, joinPage],
  [/^\/table\/([\w-]+)$/, roomPage],
  [/^\/queue\/([2-8]+)\/(\d+)\/(\w+)(\/programs)?$/, queuePage],
  [/^\/(game|watch)\/(\w+)$/, gamePage],
  [/^\/replay\/(\w+)(?:\/(\d+))?$/, (visit, gameId, version) => replayPage(visit, gameId, { version })],
  [/^\/review\/(\w+)$/, (visit, gameId) => replayPage(visit, gameId, { withReview: true })],
  [/^\/history(?:\/([\w-]+))?$/, historyPage],
  [/^\/leaderboard$/, leaderboardPage],
  [/^\/season\/(\w+)$/, seasonPage],
  [/^\/rules$/, rulesPage],
  [/^\/profile$/, profilePage],
  [/^\/erase$/, erasePage],
  [/^\/erased$/, erasedPage],
  [/^\/admin(?:\/(\w+))?$/, async (visit, tab) => (await import("./admin/page.js")).adminPage(visit, tab)],
  [/^\/carry\/([!-.0-~]+?)(\/game\/\w+)?\.?$/, carryOnPage],
  [/^\/sign-in$/, signInPage],
  [/^\/link\/([\w-]+)\.?$/, linkPage],
  [/^\/invite\/(\w+)\.?$/, invitationPage],
];
const NO_PLAYER_NEEDED = /^#\/(rules|sign-in|carry|link|erased)\b/;
const AT_A_GAME = /^#\/(game|watch|replay|review|join|table)\//;

let leaving = new AbortController();
/** @type {string | undefined} */
let shownFor;

/** @param {() => string} words @returns {Page} */
function deadEnd(words) {
  const back = () => h("a.button.primary", { href: "#/" }, t.toLobby);
  return () => frame(t.sorry, h("section.paper.narrow", {}, h("p", { role: "alert" }, words()), back()));
}

/** @param {"membersOnly" | "banned"} [refusal] Why the server has just refused the page. */
async function route(refusal) {
  leaving.abort();
  leaving = new AbortController();
  connection.lost = false;
  if (shownFor && !player()) {
    // Only now has the last page stopped, which may have stored or announced more since its player went.
    forgetTraces();
    clearNotices();
    declineQuestions();
    connection.banReason = "";
  }
  shownFor = player()?.playerId;
  // The back button must not open the private games of whoever has signed out. A link has no such mark.
  const visitor = history.state?.visitor;
  if (visitor && visitor !== shownFor && !wasSignedOut()) history.replaceState(null, "", "#/");
  else if (shownFor && AT_A_GAME.test(location.hash)) history.replaceState({ visitor: shownFor }, "");
  const { signal } = leaving;
  /** @param {Page} page */
  const display = (page) => signal.aborted || show(() => [page(), notices()]);
  /** @param {unknown} error */
  const fail = (error) => isAbort(error) || display(deadEnd(() => explain(error)));

  const why = refusal ?? (wasSignedOut() && !NO_PLAYER_NEEDED.test(location.hash) && "signedOut");
  if (why) return display(refusedPage(signal, why, () => route()));
  const path = location.hash.slice(1);
  const found = ROUTES.find(([pattern]) => pattern.test(path));
  if (!found) return display(deadEnd(() => t.noSuchPage));
  display(() => frame("", h("p.loading", {}, t.loading)));
  scrollTo(0, 0);
  try {
    display(await found[1]({ signal, fail }, ...(found[0].exec(path) ?? []).slice(1)));
  } catch (error) {
    fail(error);
  }
}

/** Another tab's new token or name is no reason to leave the page. */
function followOtherTabs() {
  if (shownFor === player()?.playerId) return;
  // After a sign-out the address must go too: it may open the player's private game to a spectator.
  if (!player() && !wasSignedOut()) history.replaceState(null, "", "#/sign-in");
  route();
}

connection.onChange = redraw;
connection.onTokenRefused = async (token) => {
  const wasSignedIn = Boolean(player());
  const hasLaterToken = await recoverFrom(token);
  if (wasSignedIn && wasSignedOut() && !NO_PLAYER_NEEDED.test(location.hash)) route();
  return hasLaterToken;
};
connection.onAccessRefused = (reason) => {
  if (!NO_PLAYER_NEEDED.test(location.hash) && location.hash !== "#/erase")
    route(reason === "PLAYER_BANNED" ? "banned" : "membersOnly");
};
await Promise.all([loadFaces(), learnPublicAddress(), restorePlayer()]);
ignoreSecondTaps();
addEventListener("hashchange", () => route());
addEventListener("resize", redraw);
for (const key of ["player", "refusedToken"]) onChange(key, followOtherTabs);
// A page that the back button brings out of the browser's cache has heard of no change.
addEventListener("pageshow", (event) => event.persisted && followOtherTabs());
route();

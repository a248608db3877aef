// Chooses the page by the address's fragment, which never reaches the server.

import { refusedPage } from "./accounts/sign-in.js";
import { call, connection } from "./core/api/connect.js";
import {
  forgetTraces,
  player,
  recoverFrom,
  restorePlayer,
  wasErased,
  wasSignedOut,
} from "./core/api/player.js";
import { onChange } from "./core/api/stored.js";
import { sleep } from "./core/api/waiting.js";
import { STYLES } from "./core/bundled.js";
import { install } from "./core/feature.js";
import { t as errors } from "./core/texts/errors.js";
import { t } from "./core/texts/language.js";
import { routeOf, tidyAddress } from "./core/ui/address.js";
import { h } from "./core/ui/dom.js";
import { ignoreSecondTaps } from "./core/ui/double-tap.js";
import { frame } from "./core/ui/frame.js";
import { clearNotices, explain, isAbort, notices, report, say } from "./core/ui/notice.js";
import { declineQuestions } from "./core/ui/question.js";
import { redraw, show } from "./core/ui/screen.js";
import { erasedPage } from "./erasure/own-data.js";
import { t as erasure } from "./erasure/texts.js";
import { FEATURES } from "./features.js";

/** @import { Page } from "./core/ui/screen.js" */

const ASK_AGAIN_MS = 1000;

let leaving = new AbortController();
/** @type {string | undefined} */
let shownFor;
/** Whether the page says that the player is banned. */
let showsBan = false;
let hasHeardOfBan = false;

const presentRoute = () => routeOf(location.hash.slice(1));

/** @param {() => string} words @returns {Page} */
function deadEnd(words) {
  const back = () => h("a.button.primary", { href: "#/" }, t.toLobby);
  return () => frame(t.sorry, h("section.paper.narrow", {}, h("p", { role: "alert" }, words()), back()));
}

/** @param {"membersOnly" | "banned"} [refusal] Why the server has just refused the page. */
async function showPage(refusal) {
  leaving.abort();
  leaving = new AbortController();
  connection.lost = false;
  showsBan = refusal === "banned";
  tidyAddress();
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
  else if (shownFor && presentRoute()?.mayBePrivate) history.replaceState({ visitor: shownFor }, "");
  const { signal } = leaving;
  /** @param {Page} page */
  const display = (page) => signal.aborted || show(() => [page(), notices()]);
  /** @param {unknown} error */
  const fail = (error) => isAbort(error) || display(deadEnd(() => explain(error)));

  const found = presentRoute();
  const why = refusal ?? (wasSignedOut() && !found?.needsNoPlayer && "signedOut");
  if (showsBan) waitForLift(signal).catch(report);
  if (why === "signedOut" && wasErased()) return display(erasedPage(() => showPage()));
  if (why) return display(refusedPage(signal, why, () => showPage()));
  if (!found) return display(deadEnd(() => t.noSuchPage));
  display(() => frame("", h("p.loading", {}, t.loading)));
  scrollTo(0, 0);
  const [, ...parts] = found.path.exec(location.hash.slice(1)) ?? [];
  try {
    display(await found.page({ signal, fail }, ...parts));
  } catch (error) {
    fail(error);
  }
}

/** It asks only once the inbox has no ban, which a replica may go on enforcing for a second. @param {AbortSignal} signal */
async function waitForLift(signal) {
  const isLetIn = () =>
    call("Lobby/GetPlayer", {}, signal).then(Boolean, (error) => error.reason !== "PLAYER_BANNED");
  do await sleep(ASK_AGAIN_MS, signal);
  while (hasHeardOfBan || !(await isLetIn()));
  if (!signal.aborted) showPage();
}

/** Another tab's new token or name is no reason to leave the page. */
function followOtherTabs() {
  if (shownFor === player()?.playerId) return redraw();
  // After a sign-out the address must go too: it may open the player's private game to a spectator.
  if (!player() && !wasSignedOut()) history.replaceState(null, "", "#/sign-in");
  showPage();
}

install(Object.values(FEATURES));
connection.onChange = redraw;
connection.onTokenRefused = async (token) => {
  const wasSignedIn = Boolean(player());
  const hasLaterToken = await recoverFrom(token);
  if (!wasSignedIn || !wasSignedOut()) return hasLaterToken;
  if (presentRoute()?.needsNoPlayer) say(wasErased() ? erasure.erased : "");
  else showPage();
  return hasLaterToken;
};
connection.onAccessRefused = (reason) => {
  const { needsNoPlayer, openToBanned } = presentRoute() ?? {};
  if (needsNoPlayer || openToBanned) return;
  if (reason !== "PLAYER_BANNED") showPage("membersOnly");
  else if (!showsBan) showPage("banned");
};
connection.onBanNews = (isBanned, reason) => {
  connection.banReason = reason;
  if (isBanned && !hasHeardOfBan && presentRoute()?.needsNoPlayer) say(errors.reasons.PLAYER_BANNED);
  hasHeardOfBan = isBanned;
  if (isBanned) connection.onAccessRefused("PLAYER_BANNED");
};
const restored = restorePlayer();
document.adoptedStyleSheets = STYLES.map((styles) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  return sheet;
});
await restored;
ignoreSecondTaps();
addEventListener("hashchange", () => showPage());
addEventListener("resize", redraw);
for (const key of ["player", "refusedToken"]) onChange(key, followOtherTabs);
// A page that the back button brings out of the browser's cache has heard of no change.
addEventListener("pageshow", (event) => event.persisted && followOtherTabs());
showPage();

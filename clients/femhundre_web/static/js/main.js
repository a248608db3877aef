// Chooses the page by the address's fragment, which never reaches the server.

import { connection } from "./api/connect.js";
import { player, setPlayer } from "./api/player.js";
import { onChange } from "./api/stored.js";
import { loadFaces } from "./cards/faces.js";
import { homePage } from "./lobby/home.js";
import { carryOnPage, profilePage } from "./lobby/profile.js";
import { queuePage } from "./lobby/queue.js";
import { historyPage, leaderboardPage } from "./lobby/records.js";
import { joinPage, roomPage } from "./lobby/room.js";
import { rulesPage } from "./lobby/rules.js";
import { newTablePage } from "./lobby/table-form.js";
import { gamePage } from "./table/game.js";
import { replayPage } from "./table/replay.js";
import { t } from "./text/language.js";
import { h } from "./ui/dom.js";
import { frame } from "./ui/frame.js";
import { learnPublicAddress } from "./ui/links.js";
import { explain, isAbort, notices, say } from "./ui/notice.js";
import { redraw, show } from "./ui/screen.js";

/** @import { Page, Visit } from "./ui/screen.js" */

/** @type {[RegExp, (visit: Visit, ...parts: string[]) => Page | Promise<Page>][]} */
const ROUTES = [
  [/^\/?$/, homePage],
  [/^\/new$/, newTablePage],
  [/^\/join\/(.+)$/, joinPage],
  [/^\/table\/([\w-]+)$/, roomPage],
  [/^\/queue\/([2-8]+)\/(\d+)\/(\w+)$/, queuePage],
  [/^\/(game|watch)\/(\w+)$/, gamePage],
  [/^\/replay\/(\w+)$/, replayPage],
  [/^\/history(?:\/([\w-]+))?$/, historyPage],
  [/^\/leaderboard$/, leaderboardPage],
  [/^\/rules$/, rulesPage],
  [/^\/profile$/, profilePage],
  [/^\/carry\/([!-.0-~]+)(\/game\/\w+)?$/, carryOnPage],
];

let leaving = new AbortController();

/** @param {() => string} words @returns {Page} */
function deadEnd(words) {
  const back = () => h("a.button.primary", { href: "#/" }, t.toLobby);
  return () => frame(t.sorry, h("section.paper.narrow", {}, h("p", {}, words()), back()));
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  connection.lost = false;
  const { signal } = leaving;
  /** @param {Page} page */
  const display = (page) => signal.aborted || show(() => [page(), notices()]);
  /** @param {unknown} error */
  const fail = (error) => isAbort(error) || display(deadEnd(() => explain(error)));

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

connection.onChange = redraw;
connection.onTokenRefused = (token) => {
  if (token !== player()?.token) return;
  setPlayer(null);
  route();
  say(t.reasons.TOKEN_INVALID);
};
await Promise.all([loadFaces(), learnPublicAddress()]);
addEventListener("hashchange", route);
addEventListener("resize", redraw);
onChange("player", route);
route();

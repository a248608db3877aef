// How the player's games, tables and account stand, on every screen.

import { connection } from "../core/api/connect.js";
import { notePlayer, player } from "../core/api/player.js";
import { onChange, recall, remember } from "../core/api/stored.js";
import { isOnScreen, redraw } from "../core/ui/screen.js";
import { holdInbox } from "./holding.js";
import { keepNotices } from "./notices.js";

const changes = new EventTarget();
let following = new AbortController();
/** @type {string | undefined} */
let followed;
/** @type {Api.Inbox | undefined} */
let heard;

/** Undefined until the server has been heard from: what an earlier visit stored may be far out of date. */
export const inbox = () => (followed === player()?.token ? heard : undefined);

/** @param {() => void} changed @param {AbortSignal} signal */
export function onInbox(changed, signal) {
  changes.addEventListener("change", changed, { signal });
}

/** The game on the screen is left out, since it has its own mark in the title. */
export function gamesWaiting() {
  return inbox()?.games.filter(({ yourTurn, setup }) => yourTurn && !isOnScreen(setup.gameId)).length ?? 0;
}

function readStored() {
  heard = recall("inbox")?.inbox;
  if (heard) connection.onBanNews(heard.banned, heard.banReason);
  changes.dispatchEvent(new Event("change"));
  redraw();
}

/** @param {Api.WatchInboxResponse} message */
function store({ inbox: latest, notices }) {
  if (!latest) return;
  notePlayer(latest);
  keepNotices(notices, latest);
  // With the time, the other tabs hear of it even if nothing differs from what an earlier visit stored.
  remember("inbox", { inbox: latest, time: Date.now() });
  readStored();
}

/** Follows the inbox of whoever is signed in now. */
export function followPlayer() {
  const token = player()?.token;
  if (token === followed) return;
  following.abort();
  [following, followed, heard] = [new AbortController(), token, undefined];
  if (!token) return;
  const { signal } = following;
  onChange("inbox", readStored, signal);
  // The page's own first call comes first, so that a game's page needs only the socket of its game.
  setTimeout(() => holdInbox(token, store, signal));
}

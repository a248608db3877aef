// The game that is played in this tab. The inbox leaves it out, since the game's own stream tells the same.
//
// Once the game is back in the inbox, its notices come again. So the browser remembers what the player has seen.

import { recall, remember } from "../core/api/stored.js";

const SEEN = "inboxSeen";
const MOST_GAMES = 20;

/** Its "change" event comes when the player sits down at a game, and when they leave it or are out of it. */
export const watched = Object.assign(new EventTarget(), { gameId: "" });

/** @param {string} gameId */
function setWatched(gameId) {
  if (gameId === watched.gameId) return;
  watched.gameId = gameId;
  watched.dispatchEvent(new Event("change"));
}

const leave = () => setWatched("");

/** Call whenever the game is drawn. @param {Api.View} view @param {AbortSignal} signal Aborts when the game is left. */
export function noteWatched({ setup: { gameId }, cursor: { version }, ended, seats, seat = 0 }, signal) {
  if (signal.aborted) return;
  signal.addEventListener("abort", leave);
  setWatched(ended || seats[seat].control === "CONTROL_RESIGNED" ? "" : gameId);
  const { [gameId]: before, ...others } = recall(SEEN) ?? {};
  if (document.hidden || before === version) return;
  remember(SEEN, Object.fromEntries([...Object.entries(others), [gameId, version]].slice(-MOST_GAMES)));
}

/** Whether it tells of something that the player saw at the table. @param {Api.Notice} notice */
export function wasSeen({ kind, gameId, version }) {
  const seen = recall(SEEN)?.[gameId];
  if (!seen || kind === "NOTICE_KIND_GAME_ENDED") return false;
  return kind === "NOTICE_KIND_GAME_BEGAN" || version <= seen;
}

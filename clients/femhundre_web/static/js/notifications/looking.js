// Tells the server which game or pad this tab shows, so that the player is not notified of it meanwhile.

import { call, randomId } from "../core/api/connect.js";
import { isTransient } from "../core/api/errors.js";
import { player } from "../core/api/player.js";
import { sleep } from "../core/api/waiting.js";
import { closeNotices } from "./subscription.js";

let shownPath = "";
let leaving = new AbortController();

/** @param {string} gameId @param {AbortSignal} signal */
async function keepTelling(gameId, signal) {
  // Each stay has an id of its own, so that a late goodbye cannot end the next.
  const screen = { gameId, screenId: randomId() };
  try {
    for (;;) {
      const { repeatAfterMs } = await call("Game/NoteLooking", screen, signal).catch((error) => {
        if (!isTransient(error)) throw error;
        return { repeatAfterMs: error.retryAfterMs };
      });
      await sleep(repeatAfterMs, signal);
    }
  } finally {
    if (signal.aborted && player()) await call("Game/NoteLooking", { ...screen, left: true });
  }
}

export function noteWhatIsShown() {
  const path = document.hidden || !player() ? "" : location.hash.slice(1).replace(/^\/watch\//, "/game/");
  if (path === shownPath) return;
  shownPath = path;
  leaving.abort();
  leaving = new AbortController();
  // The screen's own calls report whatever is wrong.
  if (/^\/(game|table|pad)\//.test(path)) closeNotices(path).catch(() => {});
  const gameId = /^\/(?:game|pad)\/([0-9a-f]{32})$/.exec(path)?.[1];
  if (gameId) keepTelling(gameId, leaving.signal).catch(() => {});
}

document.addEventListener("visibilitychange", noteWhatIsShown);

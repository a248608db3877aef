// One tab of a browser holds the inbox's stream, and stores what it hears for the others.
//
// Without WebSockets, a stream in every tab would use up the browser's six connections. Web Locks need a secure
// context, so a lease in the storage decides. A tab takes it when it comes into view, since hidden ones may freeze.

import { streamInBackground } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { follow } from "../core/api/follow.js";
import { player } from "../core/api/player.js";
import { forget, onChange, recall, remember } from "../core/api/stored.js";
import { linked } from "../core/api/waiting.js";
import { watched } from "./watched.js";

const LEASE = "inboxLease";
const CURSOR = "inboxCursor";
/** Two missed heartbeats. */
const LEASE_MS = 35_000;
/** Tabs that find the lease free wait for up to this long, so that most often only one takes it. */
const SPREAD_MS = 500;
const thisTab = Math.random();

/**
 * @param {string} token The player's.
 * @param {(message: Api.WatchInboxResponse) => void} hear Called only in the tab that holds the stream.
 * @param {AbortSignal} signal
 */
export function holdInbox(token, hear, signal) {
  /** @type {AbortController | undefined} */
  let holding;
  let timer = 0;
  let leftOut = "";
  const isWanted = () => !signal.aborted && player()?.token === token;
  const hasLease = () => recall(LEASE)?.tab === thisTab;
  const renew = () => remember(LEASE, { tab: thisTab, time: Date.now() });

  /** @param {number} ms */
  function takeAfter(ms) {
    clearTimeout(timer);
    timer = setTimeout(take, ms + Math.random() * SPREAD_MS);
  }

  /** @param {AbortSignal} watching */
  async function watch(watching) {
    for await (const message of streamInBackground(
      "Lobby/WatchInbox",
      { after: recall(CURSOR) ?? "", exceptGameId: leftOut },
      watching,
    )) {
      if (!isWanted()) return;
      renew();
      if (!message.inbox) continue;
      hear(message);
      remember(CURSOR, message.cursor);
    }
  }

  function take() {
    if (!isWanted()) return;
    renew();
    takeAfter(LEASE_MS);
    // A hidden tab shows its game to nobody, and may hold the stream for a tab that is in view.
    const shown = document.hidden ? "" : watched.gameId;
    if (shown !== leftOut) holding?.abort();
    leftOut = shown;
    if (holding && !holding.signal.aborted) return;
    const own = (holding = linked(signal));
    // After a failure the timer tries again. The page's own calls report whatever is wrong.
    follow(own.signal, watch, { makesRoom: false })
      .catch((error) => error instanceof ApiError && error.fieldError && forget(CURSOR))
      .finally(() => own.abort());
  }

  function leave() {
    holding?.abort();
    clearTimeout(timer);
    if (hasLease()) forget(LEASE);
  }

  function noteLease() {
    if (hasLease()) return take();
    holding?.abort();
    takeAfter(recall(LEASE) ? LEASE_MS : 0);
  }

  watched.addEventListener("change", () => hasLease() && take(), { signal });
  onChange(LEASE, noteLease, signal);
  addEventListener("pagehide", leave, { signal });
  addEventListener("pageshow", take, { signal });
  addEventListener("focus", take, { signal });
  document.addEventListener("visibilitychange", () => (!document.hidden || hasLease()) && take(), { signal });
  signal.addEventListener("abort", leave);
  take();
}

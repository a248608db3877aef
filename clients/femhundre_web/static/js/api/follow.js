import { ApiError, isOutage } from "./connect.js";
import { claimSlot } from "./slots.js";
import { backOff, linked, sleep } from "./waiting.js";

const POLL_MS = 1000;
const HIDDEN_POLL_MS = 3000;

/**
 * Follows something to its end, through any outage: on a stream where this tab may have one, else by asking.
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<void>} watch Returns at the end.
 * @param {() => Promise<boolean>} poll Tells whether the end has come.
 */
export async function follow(signal, watch, poll) {
  let failures = 0;
  let streamRefused = false;
  for (;;) {
    const slot = streamRefused ? undefined : claimSlot();
    const attempt = linked(signal, slot?.signal);
    const began = Date.now();
    streamRefused = false;
    try {
      if (slot) return await watch(attempt.signal);
      if (await poll()) return;
      await sleep(document.hidden ? HIDDEN_POLL_MS : POLL_MS, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (slot?.signal.aborted) continue;
      streamRefused = error instanceof ApiError && error.code === "resource_exhausted";
      if (!streamRefused && !isOutage(error)) throw error;
      failures = Date.now() - began > 5000 ? 0 : failures + 1;
      await backOff(failures, signal);
    } finally {
      attempt.abort();
      slot?.abort();
    }
  }
}

import { isTransient } from "./errors.js";
import { onCrowded } from "./http.js";
import { backOff, linked, sleep } from "./waiting.js";

const CROWDED_OUT_MS = 1000;

/**
 * Watches a game or table to its end, and resumes after each outage.
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<void>} watch Returns at the end.
 * @param {{ makesRoom?: boolean }} [options] Whether it takes turns with other tabs' streams.
 */
export async function follow(signal, watch, { makesRoom = true } = {}) {
  for (let failures = 0; ;) {
    const attempt = linked(signal);
    const began = Date.now();
    if (makesRoom) onCrowded(() => attempt.abort(), attempt.signal);
    try {
      return await watch(attempt.signal);
    } catch (error) {
      signal.throwIfAborted();
      if (attempt.signal.aborted) await sleep(CROWDED_OUT_MS, signal);
      else if (isTransient(error)) await sleep(error.retryAfterMs, signal);
      else throw error;
      failures = attempt.signal.aborted || Date.now() - began > 5000 ? 0 : failures + 1;
    } finally {
      attempt.abort();
    }
    await backOff(failures, signal);
  }
}

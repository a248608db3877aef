// After a change of network, a browser goes on using HTTP connections that will never answer again.

import { linked } from "./waiting.js";

const SILENT_MS = 5000;
const PROBE_MS = 1000;
const CONNECTIONS_PER_HOST = 6;

/** Aborts the requests that were made since silence was last noticed. */
let sinceLastSilence = new AbortController();
/** @type {Promise<unknown>} */
let closingIdle = Promise.resolve();
/** Until then the connections are new, so a late answer is a slow server's, and is worth waiting for. */
let patientUntil = 0;

/** An abort closes a request's connection. The idle ones can be closed only by first using each of them. */
function dropConnections() {
  patientUntil = performance.now() + SILENT_MS;
  sinceLastSilence.abort();
  sinceLastSilence = new AbortController();
  const probe = { cache: /** @type {const} */ ("no-store"), signal: AbortSignal.timeout(PROBE_MS) };
  closingIdle = Promise.allSettled(
    Array.from({ length: CONNECTIONS_PER_HOST }, (_, number) => fetch(`healthz?${number}`, probe)),
  );
}

/**
 * Gives a request a signal that aborts when its connection, or another, goes silent.
 * @param {AbortSignal} signal It must abort when the request is over.
 */
export async function watchForSilence(signal) {
  await closingIdle;
  const request = linked(signal, sinceLastSilence.signal).signal;
  request.throwIfAborted();
  let timer = performance.now() < patientUntil ? undefined : setTimeout(dropConnections, SILENT_MS);
  request.addEventListener("abort", () => clearTimeout(timer));
  return {
    signal: request,
    /** @param {boolean} expectsMore */
    heard(expectsMore) {
      clearTimeout(timer);
      if (expectsMore && !request.aborted) timer = setTimeout(dropConnections, SILENT_MS);
    },
  };
}

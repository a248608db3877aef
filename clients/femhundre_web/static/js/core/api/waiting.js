/** @param {number} ms @param {AbortSignal} [signal] @returns {Promise<void>} */
export function sleep(ms, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
  });
}

/** Jitter keeps many players from calling a restarted server all at once. @param {number} failures @param {AbortSignal} [signal] */
export function backOff(failures, signal) {
  return sleep(Math.min(200 * 2 ** failures, 2000) * (0.5 + Math.random()), signal);
}

/** A controller that also aborts when any of the signals does. Abort it when done. @param {(AbortSignal | undefined)[]} signals */
export function linked(...signals) {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal?.aborted) controller.abort();
    signal?.addEventListener("abort", () => controller.abort(), { signal: controller.signal });
  }
  return controller;
}

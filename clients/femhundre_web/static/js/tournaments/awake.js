/** Keeps the screen on, where the browser allows that. A phone that sleeps is not taken to its table. @param {AbortSignal} signal */
export function stayAwake(signal) {
  const request = () => navigator.wakeLock?.request().catch(() => undefined);
  let lock = request();
  // The browser lets go whenever the tab is hidden.
  document.addEventListener("visibilitychange", () => document.hidden || (lock = request()), { signal });
  signal.addEventListener("abort", async () => (await lock)?.release());
}

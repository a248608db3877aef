import { sleep } from "../core/api/waiting.js";
import { report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";

const REFRESH_MS = 5000;

/** Loads now, and again every few seconds while the tab shows. @param {() => Promise<unknown>} load @param {AbortSignal} signal */
export async function keepLoaded(load, signal) {
  async function refresh() {
    while (!signal.aborted) {
      await sleep(REFRESH_MS, signal);
      if (!document.hidden) await load().then(redraw, report);
    }
  }
  await load();
  refresh().catch(report);
}

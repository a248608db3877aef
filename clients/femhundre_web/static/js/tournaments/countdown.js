// The time that is left of a heat, or until the next.

import { secondsLeft } from "../core/api/clock.js";
import { redraw } from "../core/ui/screen.js";

/** As 4:05, or 1:04:05. @param {string} time */
export function countdown(time) {
  const left = secondsLeft(time);
  const parts = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
  const shown = parts[0] ? parts : parts.slice(1);
  return shown.map((part, at) => String(part).padStart(at ? 2 : 1, "0")).join(":");
}

/** Draws the page anew whenever the seconds to a time change. @param {() => string | undefined} time @param {AbortSignal} signal */
export function tickWhile(time, signal) {
  let shown = 0;
  const timer = setInterval(() => {
    const [before, until] = [shown, time()];
    shown = until ? secondsLeft(until) : 0;
    if (shown !== before) redraw();
  }, 250);
  signal.addEventListener("abort", () => clearInterval(timer));
}

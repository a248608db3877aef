// The clocks that a table may have, and time in words.

import { t } from "./texts.js";

const HOUR = 3600;
const DAY = 24 * HOUR;
/** Below this, time is counted in seconds. */
const MOST_SECONDS = 1000;

export const CLOCKS = [0, 15, 30, 60, 120, 300, ...[1, 2, 3, 5, 7, 10, 14].map((days) => days * DAY)];

/** @param {{ turnSeconds: number }} terms */
export const isSlow = ({ turnSeconds }) => turnSeconds >= DAY;

/** Days and hours, or hours and minutes, rounded up. A part that is 0 is left out. @param {number} seconds */
function unitsOf(seconds) {
  const minutes = Math.ceil(seconds / 60);
  const hours = Math.ceil(seconds / HOUR);
  const units =
    minutes >= DAY / 60
      ? { day: Math.floor(hours / 24), hour: hours % 24 }
      : { hour: Math.floor(minutes / 60), minute: minutes % 60 };
  return Object.entries(units).filter(([, count]) => count);
}

/** Largest first. None for a time that is counted in seconds. @param {number} seconds @param {"long" | "narrow"} unitDisplay */
export function timeParts(seconds, unitDisplay = "long") {
  if (seconds < MOST_SECONDS) return [];
  return unitsOf(seconds).map(([unit, count]) =>
    count.toLocaleString(t.code, { style: "unit", unit, unitDisplay }),
  );
}

/** @param {number} seconds */
export const timeInWords = (seconds) => timeParts(seconds).join(" ") || `${seconds} s`;

/** @param {number} seconds */
export const clockInWords = (seconds) => (seconds ? t.aTurn(timeInWords(seconds)) : t.noClock);

/** @param {number} seconds */
export const timeLeft = (seconds) => t.timeLeft(timeInWords(seconds));

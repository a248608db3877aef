// Times and numbers, as the present language writes them.

import { t } from "./language.js";

/** @param {string} time */
export const when = (time) =>
  new Date(time).toLocaleString(t.code, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

/** @param {number} points */
export function signed(points) {
  return points ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "0";
}

/** @param {number} value */
export const decimal = (value) =>
  value.toLocaleString(t.code, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

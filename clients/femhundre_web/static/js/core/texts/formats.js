// Times and numbers, as the present language writes them.

import { figure } from "./figure.js";
import { t } from "./language.js";

/** @param {string} time */
export const when = (time) =>
  new Date(time).toLocaleString(t.locale, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} count @param {string} one @param {string} many */
export const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

/** @param {number} points */
export function signed(points) {
  return points > 0 ? `+${points}` : figure(points);
}

/** @param {number} value */
export const decimal = (value) =>
  figure((Number(value.toFixed(1)) || 0).toLocaleString(t.code, { minimumFractionDigits: 1 }));

/** @param {number[]} totals */
export const inARow = (totals) => totals.map(figure).join(" / ");

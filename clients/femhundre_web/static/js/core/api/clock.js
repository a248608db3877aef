// The server's time, since the device's clock may be wrong.

import { recall, remember } from "./stored.js";

/** The server's time when `performance.now()` was 0. Unlike the device's clock, that cannot be set. */
let origin = Date.now() + (recall("skew") ?? 0) - performance.now();

/** @param {string} time @param {boolean} [mayBeOld] Then it can only put the time forward. */
export function noteServerTime(time, mayBeOld = false) {
  const told = Date.parse(time) - performance.now();
  origin = mayBeOld ? Math.max(origin, told) : told;
  if (!mayBeOld) remember("skew", Date.parse(time) - Date.now());
}

/** @param {string} deadline */
export function secondsLeft(deadline) {
  return Math.max(0, Math.ceil((Date.parse(deadline) - origin - performance.now()) / 1000));
}

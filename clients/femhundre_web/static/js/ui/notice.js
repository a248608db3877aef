// Tells the player what went wrong, in plain words.

import { ApiError, connection } from "../api/connect.js";
import { t } from "../text/language.js";
import { h } from "./dom.js";
import { redraw } from "./screen.js";

const SHOWN_MS = 6000;
let message = "";
let timer = 0;

/** @param {string} text Empty takes the notice away. */
export function say(text) {
  message = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => say(""), SHOWN_MS);
  redraw();
}

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return t.unexpected;
  }
  if (error.reason === "INVALID_REQUEST") return t.invalid(error.message);
  return /** @type {Record<string, string>} */ (t.reasons)[error.reason] ?? t.unexpected;
}

/** Calls end like this when their page is left. @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/** @param {unknown} error */
export function report(error) {
  if (!isAbort(error)) say(explain(error));
}

/** @type {WeakSet<EventTarget>} */
const working = new WeakSet();

/**
 * A handler for a click or a form. It reports a failure, and ignores a second click while the first is at work.
 * @param {(target: any) => unknown} work
 */
export function action(work) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    const target = /** @type {HTMLElement} */ (event.currentTarget);
    if (working.has(target)) return;
    working.add(target);
    try {
      await work(target);
    } catch (error) {
      report(error);
    } finally {
      working.delete(target);
      redraw();
    }
  };
}

export function notices() {
  // As popovers they lie above an open dialog.
  const popover = { popover: "manual", mounted: (/** @type {HTMLElement} */ note) => note.showPopover?.() };
  return [
    h("div", { role: "status" }, connection.lost && h("p.notice.offline", popover, t.reconnecting)),
    h("div", { role: "alert" }, message && h("p.notice", { ...popover, key: message }, message)),
  ];
}

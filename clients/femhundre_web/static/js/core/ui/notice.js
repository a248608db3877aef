// Tells the player what went wrong, in plain words.

import { connection } from "../api/connect.js";
import { ApiError } from "../api/errors.js";
import { wasErased } from "../api/player.js";
import { t } from "../texts/errors.js";
import { wordsFor } from "../texts/language.js";
import { h } from "./dom.js";
import { floating } from "./floating.js";
import { redraw } from "./screen.js";

const SHOWN_MS = 6000;
const MOST_ANNOUNCED = 3;
let message = "";
let timer = 0;

/** @param {string} text Empty takes the notice away. */
export function say(text) {
  message = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => say(""), SHOWN_MS);
  redraw();
}

/** Takes the notice away when the page is next drawn. */
export function unsay() {
  message = "";
}

/** @type {{ key: number, text: string }[]} */
let announcements = [];
let announced = 0;

/** Tells what others have done, without interrupting a screen reader. @param {string[]} sentences */
export function announce(sentences) {
  if (!sentences.length) return;
  const added = sentences.map((text) => ({ key: ++announced, text }));
  announcements = [...announcements, ...added].slice(-Math.max(MOST_ANNOUNCED, added.length));
  setTimeout(() => {
    announcements = announcements.filter((each) => !added.includes(each));
    redraw();
  }, SHOWN_MS);
  redraw();
}

export function clearNotices() {
  [message, announcements] = ["", []];
}

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return t.unexpected;
  }
  if (error.fieldError && error.fieldError.reason in t.fieldReasons) {
    const { reason, min, max } = error.fieldError;
    const field = error.fieldError.field?.replace(/\[\d+\]/g, "");
    const own = wordsFor("fieldErrors", `${field} ${reason}`);
    if (own) return own;
    const subject = wordsFor("fields", field) ?? t.otherField;
    return t.fieldReasons[/** @type {keyof typeof t.fieldReasons} */ (reason)](subject, min, max);
  }
  return wordsFor("reasons", error.reason) ?? t.unexpected;
}

/** Calls are aborted when the user leaves their page. That is no error. @param {unknown} error */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/** @param {unknown} error */
export function report(error) {
  // The words for a refused token advise a sign-in, which cannot work for an erased player.
  const isErasure = error instanceof ApiError && error.reason === "TOKEN_INVALID" && wasErased();
  if (!isAbort(error) && !isErasure) say(explain(error));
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
    // What was wrong with the form's last try must not outlast this one.
    if (event.type === "submit" && message) say("");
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
  const lines = announcements.map(({ key, text }) => h("div", { key }, text));
  return [
    h("div.announcements", { "aria-live": "polite" }, lines.length > 0 && h("div.notice", floating(), lines)),
    h("div", { role: "status" }, connection.lost && h("p.notice.offline", popover, t.reconnecting)),
    h("div", { role: "alert" }, message && h("p.notice", { ...popover, key: message }, message)),
  ];
}

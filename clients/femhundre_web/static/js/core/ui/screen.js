// Shows the current page, and navigates to others.

import { added } from "../feature.js";
import { render } from "./dom.js";

/** @typedef {() => import("./dom.js").Content} Page */
/**
 * @typedef {object} Visit One stay on a page.
 * @property {AbortSignal} signal Aborts when the page is left.
 * @property {(error: unknown) => void} fail Puts an explanation in the page's place.
 */

/** @type {Page} */
let current = () => null;

/** @param {Page} page */
export function show(page) {
  current = page;
  redraw();
}

export function redraw() {
  render(/** @type {Element} */ (document.getElementById("app")), current());
  for (const hear of added("onDraw")) hear();
}

/** @param {string} path */
export function go(path) {
  location.hash = path;
}

/** Leaves a page that the back button should not return to. @param {string} path */
export function forward(path) {
  location.replace(`#${path}`);
}

/** @type {Map<string, AbortSignal>} */
const marked = new Map();

/** For a game or table that a page shows although its address does not name it. @param {string} id @param {AbortSignal} signal */
export function markOnScreen(id, signal) {
  marked.set(id, signal);
}

/** @param {string} id A game's, a table's, a score pad's or a tournament's. */
export function isOnScreen(id) {
  return (
    marked.get(id)?.aborted === false ||
    new RegExp(`^#/(game|watch|table|replay|review|pad|tournament)/${id}`).test(location.hash)
  );
}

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

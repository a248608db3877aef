// A question that waits for its answer.

import { t } from "../texts/language.js";
import { dialog } from "./dialog.js";
import { h, render } from "./dom.js";

/** @import { Content } from "./dom.js" */

const CLEAR_OF_FINGER = 44;
const PLACES = ["middle", "top", "bottom"];

let finger = { clientX: -Infinity, clientY: -Infinity };
addEventListener("pointerup", (event) => (finger = event), { capture: true });

/** @param {Element} answer */
function distanceToFinger(answer) {
  const { left, right, top, bottom } = answer.getBoundingClientRect();
  const { clientX: x, clientY: y } = finger;
  return Math.max(left - x, x - right, top - y, y - bottom);
}

/** Moves the dialog if one more tap in the same place would answer it. @param {HTMLElement} holder */
function avoidFinger(holder) {
  const clearances = PLACES.map((place) => {
    holder.dataset.place = place;
    return Math.min(CLEAR_OF_FINGER, ...[...holder.querySelectorAll(".answer")].map(distanceToFinger));
  });
  holder.dataset.place = PLACES[clearances.indexOf(Math.max(...clearances))];
}

/** @type {Set<() => void>} */
const unanswered = new Set();

export function declineQuestions() {
  for (const decline of unanswered) decline();
}
addEventListener("hashchange", declineQuestions);

/**
 * @template Answer @param {string} title
 * @param {(answer: (given?: Answer) => void) => Content} content Its buttons that commit the user have the class `answer`.
 * @param {AbortSignal} [overtaken] Closes the question.
 * @returns {Promise<Answer | undefined>} Undefined if it was closed with no answer.
 */
export function ask(title, content, overtaken) {
  const holder = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (/** @type {Answer | undefined} */ given) => {
      unanswered.delete(decline);
      render(holder, null);
      holder.remove();
      resolve(given);
    };
    const decline = () => answer(undefined);
    unanswered.add(decline);
    overtaken?.addEventListener("abort", decline);
    render(holder, dialog(title, decline, content(answer)));
    avoidFinger(holder);
  });
}

/** Asks the user to confirm an action. @param {string} title @param {string} text @param {string} yes @param {AbortSignal} [overtaken] */
export async function confirmed(title, text, yes, overtaken) {
  /** @param {(agreed: boolean) => void} answer */
  const content = (answer) => [
    h("p", {}, text),
    h(
      "footer",
      {},
      h("button", { onclick: () => answer(false), autofocus: true }, t.cancel),
      h("button.primary.answer", { onclick: () => answer(true) }, yes),
    ),
  ];
  return Boolean(await ask(title, content, overtaken));
}

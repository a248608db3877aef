import { t } from "../texts/language.js";
import { h, render } from "./dom.js";

/** @import { Content } from "./dom.js" */

/** @param {HTMLDialogElement} element */
function open(element) {
  element.showModal();
  // Otherwise the close button takes the focus, and a key meant for the table would press it.
  if (!element.querySelector("[autofocus]")) element.focus();
}

/** A modal dialog, open for as long as it is drawn. @param {string} title @param {() => void} close @param {Content[]} content */
export function dialog(title, close, ...content) {
  return h(
    "dialog.paper",
    {
      "aria-label": title,
      tabindex: -1,
      mounted: open,
      oncancel: close,
    },
    h("header", {}, h("h2", {}, title), h("button.close", { "aria-label": t.close, onclick: close }, "×")),
    content,
  );
}

/** @type {Set<() => void>} */
const unanswered = new Set();

export function declineQuestions() {
  for (const decline of unanswered) decline();
}
addEventListener("hashchange", declineQuestions);

/** Asks the user to confirm an action. @param {string} title @param {string} text @param {string} yes @returns {Promise<boolean>} */
export function confirmed(title, text, yes) {
  const holder = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (/** @type {boolean} */ agreed) => {
      unanswered.delete(decline);
      render(holder, null);
      holder.remove();
      resolve(agreed);
    };
    const decline = () => answer(false);
    unanswered.add(decline);
    const buttons = [
      h("button", { onclick: decline, autofocus: true }, t.cancel),
      h("button.primary", { onclick: () => answer(true) }, yes),
    ];
    render(holder, dialog(title, decline, h("p", {}, text), h("footer", {}, buttons)));
  });
}

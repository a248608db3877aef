import { t } from "../texts/language.js";
import { h } from "./dom.js";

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

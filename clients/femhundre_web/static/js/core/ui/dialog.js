import { t } from "../texts/language.js";
import { h } from "./dom.js";

/** @import { Content } from "./dom.js" */

/** A phone shows no scroll bar, so a dialog that goes on below its edge shows a cue. @param {Element} element */
function markOverflow(element) {
  const hidden = element.scrollHeight - element.clientHeight - element.scrollTop;
  element.toggleAttribute("data-more", hidden > parseFloat(getComputedStyle(element).paddingBottom));
}
// Scroll and toggle events do not bubble.
for (const type of ["scroll", "toggle", "resize"])
  addEventListener(type, () => document.querySelectorAll("dialog").forEach(markOverflow), { capture: true });

/** @param {{ currentTarget: HTMLElement }} tap */
function scrollOn({ currentTarget: cue }) {
  cue.parentElement?.scrollBy({ top: innerHeight / 2, behavior: "smooth" });
}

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
      rendered: markOverflow,
      oncancel: close,
    },
    h("header", {}, h("h2", {}, title), h("button.close", { "aria-label": t.close, onclick: close }, "×")),
    content,
    h("div.more", { "aria-hidden": true, onclick: scrollOn }),
  );
}

// The bar at the top, and the frame of every page but the table.

import { added } from "../feature.js";
import { switchLanguage, t } from "../texts/language.js";
import { h } from "./dom.js";
import { redraw } from "./screen.js";

/** @import { Content } from "./dom.js" */

export function languageButton() {
  const onclick = () => {
    switchLanguage();
    redraw();
  };
  return h("button.quiet", { lang: t.otherLanguage.code, onclick }, t.otherLanguage.name);
}

/** @param {Content[]} content */
export function bar(...content) {
  const brand = [h("img", { src: "art/icon.svg", alt: "" }), h("span", {}, "Fem hundre")];
  return h(
    "header.bar",
    {},
    h("a.brand", { href: "#/", "aria-label": `Fem hundre: ${t.toLobby}` }, brand),
    content,
  );
}

/** A link in the bar. @param {string} href @param {string} words @param {boolean} [isHere] */
export function barLink(href, words, isHere = (location.hash || "#/") === href) {
  return h("a", { href, "aria-current": isHere ? "page" : undefined }, words);
}

/** The tab's title, with the count of all that waits for the player. @param {string} title */
export function setTitle(title) {
  const waiting = added("waiting").reduce((sum, count) => sum + count(), 0);
  document.title = `${waiting ? `(${waiting}) ` : ""}${title && `${title} · `}Fem hundre`;
}

/** @param {string} title @param {Content[]} content */
export function frame(title, ...content) {
  setTitle(title);
  const links = added("links").map((link) => link());
  return [
    bar(h("nav", {}, links), languageButton()),
    h("main.page", { tabindex: -1, "data-focus-home": "" }, title && h("h1", {}, title), content),
  ];
}

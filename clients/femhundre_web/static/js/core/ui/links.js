// Links that are meant for another device, and the link to signing in.

import { settings } from "../api/settings.js";
import { t } from "../texts/language.js";
import { h } from "./dom.js";
import { action, say } from "./notice.js";

/** The page may be open as localhost, which means nothing to a friend. The server knows a better address. */
export function pageAddress() {
  return settings.publicUrl ? settings.publicUrl.replace(/\/*$/, "/") : location.origin + location.pathname;
}

/** @param {string} label @param {string} path @param {string} [help] */
export function linkField(label, path, help) {
  return copyField(label, `${pageAddress()}#${path}`, help);
}

/** @param {string} label @param {string} value @param {string} [help] */
export function copyField(label, value, help) {
  const copy = action((/** @type {HTMLElement} */ button) => {
    button.parentElement?.querySelector("input")?.select();
    // navigator.clipboard is missing over plain HTTP, which is how a home network is served.
    if (document.execCommand("copy")) say(t.copied);
  });
  const input = h("input", { readonly: true, value });
  return h(
    "div.link-field",
    {},
    h("label", {}, label, input),
    h("button", { type: "button", onclick: copy, "aria-label": `${t.copy}: ${label}` }, t.copy),
    help && h("small", {}, help),
  );
}

/** @param {string} [path] Where signing in leads. */
export function signInLink(path = location.hash.slice(1)) {
  return h("a", { href: `#/sign-in${path}` }, `${t.haveUserName} ${t.signIn}`);
}

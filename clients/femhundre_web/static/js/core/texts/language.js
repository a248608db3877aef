// The present language. Each feature has its texts in its own texts.js, and passes them through `translated`.

import { recall, remember } from "../api/stored.js";
import * as common from "./common.js";

function preferred() {
  const known = navigator.languages.find((language) => /^(en|n[bno])\b/i.test(language));
  return recall("language") ?? (known?.toLowerCase().startsWith("n") ? "nb" : "en");
}

/** @type {"en" | "nb"} */
let language = preferred() === "nb" ? "nb" : "en";
document.documentElement.lang = language;

export function switchLanguage() {
  language = language === "en" ? "nb" : "en";
  remember("language", language);
  document.documentElement.lang = language;
}

/** @type {Record<typeof language, any>[]} */
const loaded = [];

/**
 * Gives these texts and the common ones, always in the present language.
 * @template {object} Texts @param {Record<typeof language, Texts>} texts @returns {Texts & typeof common.en}
 */
export function translated(texts) {
  loaded.push(texts);
  /** @type {ProxyHandler<any>} */
  const lookUp = { get: (_, key) => Reflect.get(texts[language], key) ?? Reflect.get(common[language], key) };
  return new Proxy({}, lookUp);
}

/** The common texts alone. */
export const t = translated({ en: {}, nb: {} });

/**
 * The words for an error reason, a request's field or an admin's act, from whichever texts have them.
 * @param {"reasons" | "fields" | "fieldErrors" | "acts"} kind @param {string} name As the API gives it. @returns {string | undefined}
 */
export function wordsFor(kind, name) {
  return loaded.map((texts) => texts[language][kind]?.[name]).find(Boolean);
}

import { recall, remember } from "../api/stored.js";
import { en } from "./en.js";
import { nb } from "./nb.js";

function preferred() {
  const known = navigator.languages.find((language) => /^(en|n[bno])\b/i.test(language));
  return recall("language") ?? (known?.toLowerCase().startsWith("n") ? "nb" : "en");
}

/** The words of the present language. */
export let t = preferred() === "nb" ? nb : en;
document.documentElement.lang = t.code;

export function switchLanguage() {
  t = t === en ? nb : en;
  remember("language", t.code);
  document.documentElement.lang = t.code;
}

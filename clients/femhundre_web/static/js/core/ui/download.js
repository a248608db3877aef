import { t } from "../texts/language.js";

/** Saves text as a file. @param {string} name @param {string} type @param {string[]} pieces @param {AbortSignal} signal */
export function saveFile(name, type, pieces, signal) {
  const href = URL.createObjectURL(new Blob(pieces, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
}

/** Excel splits a CSV file at semicolons wherever the decimal mark is a comma. */
export const wantsSemicolons = () =>
  t.code === "nb" || (1.5).toLocaleString(navigator.language).includes(",");

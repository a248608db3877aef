// Shows a new invitation or sign-in link, which the server cannot show again.

import { when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { linkField } from "../core/ui/links.js";
import { t } from "./texts.js";

/** It is drawn on a canvas, since the page's policy allows no image from a data: address. @param {string} png In base64. */
function qrCode(png) {
  const mounted = async (/** @type {HTMLCanvasElement} */ canvas) => {
    const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes], { type: "image/png" }));
    [canvas.width, canvas.height] = [image.width, image.height];
    canvas.getContext("2d")?.drawImage(image, 0, 0);
  };
  return h("canvas.qr-code", { key: png, role: "img", "aria-label": t.qrCode, mounted });
}

/** @param {string} label @param {Api.SecretLink} link */
export function secretLink(label, { url, qrCode: png, expires }) {
  return [qrCode(png), linkField(label, url.slice(url.indexOf("#") + 1), t.shownOnce(when(expires)))];
}

// QR codes. They are drawn on a canvas, since the page's policy allows no image from a data: address.

import { backOff } from "../api/waiting.js";
import { t } from "../texts/language.js";
import { h } from "./dom.js";
import { pageAddress } from "./links.js";

/** @param {string} key @param {() => Promise<Blob>} load Gives a picture. It is tried until it does. */
function drawn(key, load) {
  const mounted = async (/** @type {HTMLCanvasElement} */ canvas) => {
    for (let failures = 0; canvas.isConnected; failures++) {
      const image = await load()
        .then(createImageBitmap)
        .catch(() => backOff(failures));
      if (!image) continue;
      [canvas.width, canvas.height] = [image.width, image.height];
      return canvas.getContext("2d")?.drawImage(image, 0, 0);
    }
  };
  return h("canvas.qr-code", { key, role: "img", "aria-label": t.qrCode, mounted });
}

/** A link to one of the page's addresses. @param {string} path */
export function qrCode(path) {
  const body = `${pageAddress()}#${path}`;
  return drawn(body, async () => (await fetch("qr-code", { method: "POST", body })).blob());
}

/** One that came in an answer. @param {string} png In base64. */
export function givenQrCode(png) {
  return drawn(png, async () => new Blob([Uint8Array.from(atob(png), (each) => each.charCodeAt(0))]));
}

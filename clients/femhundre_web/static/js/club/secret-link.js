// Shows a new invitation or sign-in link, which the server cannot show again.

import { when } from "../core/texts/formats.js";
import { linkField } from "../core/ui/links.js";
import { givenQrCode } from "../core/ui/qr-code.js";
import { t } from "./texts.js";

/** @param {string} label @param {Api.SecretLink} link */
export function secretLink(label, { url, qrCode: png, expires }) {
  return [givenQrCode(png), linkField(label, url.slice(url.indexOf("#") + 1), t.shownOnce(when(expires)))];
}

// The coloured mark that stands for a seat.

import { h } from "./dom.js";

/**
 * Colour alone must not tell seats apart. This gives a seat's initial, with a second letter or the seat's
 * number where that is needed.
 * @param {(Api.Occupant | undefined)[]} occupants @param {number} seat
 */
export function monogram(occupants, seat) {
  const letters = occupants.map((each) => each?.name.match(/[\p{L}\p{N}]/gu) ?? []);
  const [first = "", second = ""] = letters[seat];
  /** @param {number} length */
  const isOwn = (length) => {
    const [own, ...others] = [letters[seat], ...letters].map((name) =>
      name.slice(0, length).join("").toUpperCase(),
    );
    return own && others.filter((other) => other === own).length === 1;
  };
  return first.toUpperCase() + (isOwn(1) ? "" : isOwn(2) ? second : seat + 1);
}

/** @param {(Api.Occupant | undefined)[]} occupants @param {number} seat */
export function avatar(occupants, seat) {
  return h("span.avatar", { class: `seat-${seat}`, "aria-hidden": true }, monogram(occupants, seat));
}

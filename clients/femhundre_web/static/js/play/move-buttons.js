// The buttons for moves. Each kind of move has its own place, which stays however the selection changes.

import { withCards } from "../core/cards/card.js";
import { h } from "../core/ui/dom.js";
import { moveKey, offerWords, penaltyOf, takesSeveral } from "./offers.js";
import { t } from "./texts.js";

/** @type {(keyof typeof t.places)[]} */
const BEFORE_PICKUP = ["draw", "take", "takePile"];
/** @type {(keyof typeof t.places)[]} */
const AFTER_PICKUP = ["meld", "layOff", "discard"];

/**
 * @param {Api.View} view @param {Api.Move[]} moves Those on offer.
 * @param {Api.Move | undefined} hinted @param {(move: Api.Move) => void} play
 */
export function moveButtons(view, moves, hinted, play) {
  const isHinted = (/** @type {Api.Move} */ move) =>
    hinted !== undefined && moveKey(move) === moveKey(hinted);
  /** @param {Api.Move} move @param {boolean} sharesPlace A card may fit several melds. */
  function button(move, sharesPlace) {
    const [key, words] = [moveKey(move), offerWords(move, view)];
    const looks = [
      takesSeveral(move, view) || penaltyOf(move, view) ? "risky" : "primary",
      isHinted(move) && "hinted",
    ];
    const props = { key, class: looks, onclick: () => play(move) };
    if (sharesPlace) return h("button", { ...props, "aria-label": words }, `→${move.layOff?.meld}`);
    return h("button", props, h("span", {}, withCards(words)));
  }
  const pickups = BEFORE_PICKUP.filter((kind) => kind !== "take" || !view.setup.rules.wholePileOnly);
  const places = (view.drawn && view.turn === view.seat ? AFTER_PICKUP : pickups).map((kind) => {
    const offered = moves.filter((move) => move[kind]);
    // Many lay-offs scroll, so a hinted one comes first.
    offered.sort((a, b) => Number(isHinted(b)) - Number(isHinted(a)));
    const buttons = offered.map((move) => button(move, offered.length > 1));
    return h(
      "div",
      { key: kind },
      buttons.length ? buttons : h("button", { disabled: true }, t.places[kind]),
    );
  });
  return h("div.offers.places", {}, places);
}

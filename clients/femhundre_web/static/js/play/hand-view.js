// The hand on the screen, under a pointer or a keyboard.

import { picture } from "../core/cards/card.js";
import { cardName } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { redraw } from "../core/ui/screen.js";
import { drag } from "./drag.js";
import { slideHand } from "./motion.js";
import { t } from "./texts.js";

/** @import { Hand, Held } from "./hand.js" */

const MOST_FANNED = 10;

/** @param {() => void} change */
function rearrange(change) {
  slideHand(() => {
    change();
    redraw();
  });
}

/** @param {Hand} hand @param {Held} held @param {KeyboardEvent} event */
function onKey(hand, held, event) {
  const [here, last] = [hand.held.indexOf(held), hand.held.length - 1];
  const wanted = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: last }[event.key];
  if (event.key === "Escape") hand.select([]);
  else if (wanted === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const index = Math.min(Math.max(wanted ?? here, 0), last);
  rearrange(() => {
    if (event.shiftKey) hand.move(held, index);
    hand.focus = hand.held[index];
  });
  /** @type {HTMLElement} */ (document.querySelectorAll(".hand button")[index]).focus();
}

/** @param {Hand} hand @param {(cards: string[], target: Element) => boolean} onDrop Says whether the target takes the cards. */
export function handView(hand, onDrop) {
  const { fresh } = hand;
  const tabStop = hand.focus && hand.held.includes(hand.focus) ? hand.focus : hand.held[0];

  /** @param {Held} held @returns {import("./drag.js").Endings} */
  const endings = (held) => ({
    place: (index) => rearrange(() => hand.move(held, index)),
    drop: (target) => onDrop(hand.selected.has(held) ? hand.chosen : [held.card], target),
  });

  const cards = hand.held.map((held, index) =>
    h(
      "button",
      {
        key: held.id,
        class: fresh.has(held) && "fresh",
        style: { "--at": index - (hand.held.length - 1) / 2 },
        tabindex: held === tabStop ? 0 : -1,
        "data-focus-home": held === tabStop,
        "data-index": index,
        "aria-label": cardName(held.card),
        "aria-pressed": hand.selected.has(held),
        onclick: () => {
          hand.toggle(held);
          redraw();
        },
        onkeydown: (/** @type {KeyboardEvent} */ event) => onKey(hand, held, event),
        onpointerdown: (/** @type {PointerEvent} */ event) =>
          event.button === 0 && drag(event, endings(held)),
      },
      picture(held.card),
    ),
  );
  const props = {
    role: "toolbar",
    "aria-label": t.yourHand(cards.length),
    style: { "--count": cards.length },
  };
  return h("div.hand", { ...props, class: cards.length <= MOST_FANNED && "fanned" }, cards);
}

/** @param {Hand} hand */
export function sortButton(hand) {
  const next = hand.order === "suit" ? "rank" : "suit";
  return h("button.quiet", { onclick: () => rearrange(() => hand.sort(next)) }, t.sortBy[next]);
}

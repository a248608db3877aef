// The hand on the screen, under a pointer or a keyboard.

import { picture } from "../core/cards/card.js";
import { cardName } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { redraw } from "../core/ui/screen.js";
import { slideHand } from "./motion.js";
import { t } from "./texts.js";

/** @import { Hand, Held } from "./hand.js" */

const DRAG_THRESHOLD = 10;
const MOST_FANNED = 10;

/** @param {() => void} change */
function rearrange(change) {
  slideHand(() => {
    change();
    redraw();
  });
}

/** @param {PointerEvent} start @param {(target: Element) => void} drop */
function drag(start, drop) {
  const element = /** @type {HTMLElement} */ (start.currentTarget);
  const dragging = new AbortController();
  const options = { signal: dragging.signal };
  const stop = () => {
    dragging.abort();
    element.style.translate = "";
    delete element.dataset.dragged;
  };
  /** @param {PointerEvent} event */
  const follow = ({ clientX, clientY }) => {
    const [x, y] = [clientX - start.clientX, clientY - start.clientY];
    if (Math.hypot(x, y) > DRAG_THRESHOLD) element.dataset.dragged = "";
    if ("dragged" in element.dataset) element.style.translate = `${x}px ${y}px`;
  };
  /** @param {PointerEvent} event */
  const release = ({ clientX, clientY }) => {
    const target = "dragged" in element.dataset && document.elementFromPoint(clientX, clientY);
    if (target) drop(target);
    stop();
  };
  addEventListener("pointermove", follow, options);
  addEventListener("pointerup", release, options);
  addEventListener("pointercancel", stop, options);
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

/** @param {Hand} hand @param {(cards: string[], target: Element) => void} onDrop For cards dragged out of the hand. */
export function handView(hand, onDrop) {
  const { fresh } = hand;
  const tabStop = hand.focus && hand.held.includes(hand.focus) ? hand.focus : hand.held[0];

  /** @param {Held} held @param {Element} target */
  function drop(held, target) {
    const index = target.closest("[data-index]")?.getAttribute("data-index");
    if (index) rearrange(() => hand.move(held, Number(index)));
    else onDrop(hand.selected.has(held) ? hand.chosen : [held.card], target);
  }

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
          event.button === 0 && drag(event, (target) => drop(held, target)),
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

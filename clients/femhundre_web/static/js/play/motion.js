// Flies cards from where they were to where they now lie.

import { picture } from "../core/cards/card.js";
import { asHeld } from "../core/cards/deck.js";
import { render } from "../core/ui/dom.js";

/** @typedef {{ x: number, y: number, width: number }} Spot */

const FLIGHT_MS = 460;
const STAGGER_MS = 55;
const MOST_FROM_PILE = 10;
const EASING = "cubic-bezier(.3, .1, .2, 1)";
const still = matchMedia("(prefers-reduced-motion: reduce)");

const find = (/** @type {string} */ selector) => document.querySelector(selector);
const handCards = () => [...document.querySelectorAll(".hand .card")];

/** @param {Element} element @returns {Spot} */
function spotOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2, width: element.matches(".card") ? width : 26 };
}

/** Draws a card above the table for as long as it moves. @param {string | undefined} card @param {Spot} from @param {Spot} to @param {KeyframeAnimationOptions} timing */
function ghost(card, from, to, timing) {
  const element = document.createElement("div");
  element.className = "flight";
  render(element, picture(card));
  document.body.append(element);
  const at = (/** @type {Spot} */ { x, y, width }) => ({
    transform: `translate(${x - 50}px, ${y - 70}px) scale(${width / 100})`,
    opacity: 1,
  });
  element.animate([at(from), at(to)], timing).onfinish = () => element.remove();
}

/**
 * Sends one of the viewer's cards on its way to the pile, before the table has changed.
 * @param {string} card @returns {number} How many milliseconds it flies, which is 0 if it does not.
 */
export function throwOnPile(card) {
  const copies = handCards().filter((each) => each.getAttribute("data-card") === card);
  const held = copies.findLast((each) => each.closest("[aria-pressed=true]")) ?? copies.at(-1);
  const pile = find(".pile .card");
  if (still.matches || !held || !pile) return 0;
  const [from, to, top] = [spotOf(held), spotOf(pile), pile.getAttribute("data-card")];
  if (top) ghost(top, to, to, { duration: FLIGHT_MS });
  ghost(card, from, to, { duration: FLIGHT_MS, easing: EASING });
  for (const hidden of [held, pile]) hidden.animate({ opacity: [0, 0] }, FLIGHT_MS);
  return FLIGHT_MS;
}

/** Puts every card that is in the air in its place. */
export function endFlights() {
  for (const flight of document.querySelectorAll(".flight")) flight.remove();
  for (const card of document.querySelectorAll(".game .card")) {
    for (const motion of card.getAnimations()) motion.cancel();
  }
}

/** Slides the cards that stay in the hand to their new places. @param {() => void} change @returns {Map<Element, Spot>} Where they all were. */
export function slideHand(change) {
  const before = new Map(handCards().map((card) => [card, spotOf(card)]));
  change();
  for (const [card, was] of before) {
    if (!card.isConnected || still.matches) continue;
    const now = spotOf(card);
    const transform = [`translate(${was.x - now.x}px, ${was.y - now.y}px)`, "none"];
    if (was.x !== now.x || was.y !== now.y) card.animate({ transform }, { duration: 260, easing: EASING });
  }
  return before;
}

/**
 * Makes a change to the table, and shows the events that led to it.
 * @param {Api.Event[]} events @param {number | undefined} viewer @param {() => void} change
 * @returns {number} How many milliseconds that takes.
 */
export function animate(events, viewer, change) {
  let top = find(".pile .card")?.getAttribute("data-card");
  const before = slideHand(change);
  const [stock, pile] = [find(".stock .card"), find(".pile .card")];
  if (still.matches || !stock || !pile) return 0;

  const arrived = handCards().filter((card) => !before.has(card));
  const departed = [...before.keys()].filter((card) => !card.isConnected);
  const seatOf = (/** @type {number} */ seat) =>
    find(`[data-seat="${seat}"] .holding`) ?? find(".hand") ?? pile;
  /** @param {Element[]} among @param {number} seat @param {string | undefined} card */
  const own = (among, seat, card) => {
    const index = seat === viewer ? among.findIndex((each) => each.getAttribute("data-card") === card) : -1;
    return index < 0 ? undefined : among.splice(index, 1)[0];
  };
  let clock = 0;
  let lasts = 0;

  /** @param {string | undefined} card @param {Spot} from @param {Element} target */
  function fly(card, from, target, gap = STAGGER_MS) {
    lasts = clock + FLIGHT_MS;
    ghost(card, from, spotOf(target), { delay: clock, duration: FLIGHT_MS, easing: EASING });
    if (target.matches(".card")) target.animate({ opacity: [0, 0] }, lasts);
    clock += gap;
  }
  /** @param {Element} source @param {number} seat @param {string | undefined} card @param {number} [gap] */
  const pickUp = (source, seat, card, gap) =>
    fly(card, spotOf(source), own(arrived, seat, card) ?? seatOf(seat), gap);
  /** @param {number} seat @param {string} card @param {Element} target */
  function lay(seat, card, target) {
    const held = own(departed, seat, asHeld(card));
    fly(card, (held && before.get(held)) ?? spotOf(seatOf(seat)), target);
  }

  for (const { roundDealt, drew, took, tookPile, melded, laidOff, discarded } of events) {
    const laid = melded ?? laidOff;
    if (roundDealt) {
      const { hands } = roundDealt;
      for (let nth = 0; nth < hands[0].count; nth++) {
        hands.forEach(({ cards }, seat) => pickUp(stock, seat, cards[nth], 110 / hands.length));
      }
    } else if (drew) pickUp(stock, drew.seat, drew.card);
    else if (took) pickUp(pile, took.seat, took.card);
    else if (tookPile) {
      const shown = Math.min(tookPile.count, MOST_FROM_PILE);
      for (let nth = 1; nth <= shown; nth++) pickUp(pile, tookPile.seat, tookPile.cards.at(-nth));
    } else if (laid) {
      find(`[data-meld="${laid.meld}"]`)?.scrollIntoView({ block: "nearest" });
      for (const card of laid.cards) {
        const copies = document.querySelectorAll(`[data-meld="${laid.meld}"] [data-card="${card}"]`);
        if (copies.length) lay(laid.seat, card, copies[copies.length - 1]);
      }
    } else if (discarded) {
      if (top) ghost(top, spotOf(pile), spotOf(pile), { duration: clock + FLIGHT_MS });
      lay(discarded.seat, discarded.card, pile);
    }
    if (took || tookPile || discarded) top = discarded?.card;
    clock = Math.max(clock, lasts - 100);
  }
  return lasts;
}

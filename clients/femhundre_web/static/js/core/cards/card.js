import { h } from "../ui/dom.js";
import { cardName, isJoker, JOKER, rankOf, readCard, suitOf } from "./deck.js";
import { faceHref } from "./faces.js";

const looks = (/** @type {string} */ card) => [
  isJoker(card) && "joker",
  suitOf(card) && `suit-${suitOf(card)}`,
];

/** A card's picture. The element that holds it must give it an accessible name. @param {string} [card] Unset for one that is face down. @param {import("../ui/dom.js").Props} [props] */
export function picture(card, props = {}) {
  if (!card) return h("span.card.back", props);
  const face = h("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, h("use", { href: faceHref(card) }));
  return h("span.card", { ...props, class: looks(card), "data-card": card }, face);
}

/** Cards that overlap. @param {string[]} cards */
export function spread(cards) {
  const pictures = cards.map((card) => picture(card));
  return cards.length > 0 && h("span.spread", { role: "img", "aria-label": names(cards) }, pictures);
}

/** @param {string[]} cards */
export function names(cards) {
  return cards.map(cardName).join(", ");
}

/** @param {string} card */
function chip(card) {
  const symbol = (/** @type {string} */ id) =>
    h("svg", { viewBox: "-10 -11 20 22" }, h("use", { href: `#${id}` }));
  return h(
    "span.chip",
    { class: looks(card), role: "img", "aria-label": cardName(card) },
    isJoker(card) && symbol("star"),
    card === JOKER ? "Joker" : rankOf(card),
    suitOf(card) && symbol(`suit-${suitOf(card)}`),
  );
}

/** Text in which each card that `written` wrote is drawn small, and read aloud by its name. @param {string} text */
export function withCards(text) {
  const parts = text.split(/(★?(?:10|[2-9AJQK])[♠♥♣♦]|★(?:10|[2-9AJQK])?)/);
  return parts.map((part, index) => (index % 2 ? chip(readCard(part)) : part));
}

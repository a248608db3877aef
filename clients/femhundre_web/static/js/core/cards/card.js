import { h } from "../ui/dom.js";
import { cardName, rankOf, suitOf, SUITS, SYMBOLS } from "./deck.js";

/** A card's picture. The element that holds it must give it an accessible name. @param {string} [card] Unset for one that is face down. @param {import("../ui/dom.js").Props} [props] */
export function picture(card, props = {}) {
  if (!card) return h("span.card.back", props);
  const face = h("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, h("use", { href: `#card-${card}` }));
  return h("span.card", { ...props, class: `suit-${suitOf(card)}`, "data-card": card }, face);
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

/** Text in which each "Q♥" is drawn as a small card, and read aloud by its name. @param {string} text */
export function withCards(text) {
  return text.split(/((?:10|[2-9AJQK])[♠♥♣♦])/).map((part, index) => {
    if (index % 2 === 0) return part;
    const [rank, suit] = [rankOf(part), SUITS[SYMBOLS.indexOf(suitOf(part))]];
    const symbol = h("svg", { viewBox: "-10 -11 20 22" }, h("use", { href: `#suit-${suit}` }));
    return h(
      "span.chip",
      { class: `suit-${suit}`, role: "img", "aria-label": cardName(rank + suit) },
      rank,
      symbol,
    );
  });
}

// What lies on the table for all to see: the stock, the pile and the melds.

import { names, picture, spread } from "../core/cards/card.js";
import { cardName } from "../core/cards/deck.js";
import { monogram } from "../core/ui/avatar.js";
import { h } from "../core/ui/dom.js";
import { countHidden, fitMelds } from "./meld-fit.js";
import { otherSeats } from "./seats.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Touch What a player's clicks do. A spectator has none.
 * @property {Api.Move[]} moves Those on offer, whose places light up.
 * @property {() => void} stock
 * @property {() => void} pile
 * @property {(meld: number) => void} meld
 */

/** @param {Api.View} view @param {Touch} [touch] */
function stacks(view, touch) {
  /** @param {"stock" | "pile"} name @param {number} count @param {string | undefined} top @param {(move: Api.Move) => unknown} uses */
  function stack(name, count, top, uses) {
    const label = `${t[name]}: ${t.cards(count)}${top ? `, ${t.onTop(cardName(top))}` : ""}`;
    const looks = [name, touch?.moves.some(uses) && "lit"];
    // Keyboard users reach the same moves through the buttons above the hand.
    return h(
      "div.stack",
      {
        class: looks,
        role: "img",
        "aria-label": label,
        onclick: touch?.[name],
        style: { "--depth": Math.min(count - 1, 30) },
      },
      count ? picture(top) : h("span.card", { class: "vacant" }),
      h("span.caption", {}, h("span", {}, t[name], " "), h("b", {}, count)),
    );
  }
  return h(
    "div.stacks",
    {},
    stack("stock", view.stockCount, undefined, (move) => move.draw),
    stack(
      "pile",
      view.pileCount,
      view.pile.at(-1),
      (move) => move.discard ?? (view.setup.rules.wholePileOnly ? move.takePile : move.take),
    ),
  );
}

/** @param {Api.View} view @param {number} number @param {Touch} [touch] */
function meld(view, number, touch) {
  const { cards } = view.melds[number - 1];
  const occupants = view.setup.seats;
  const credits = [...new Set(cards.map(({ seat }) => seat))].map((seat) => {
    const own = cards.filter((laid) => laid.seat === seat).map(({ card }) => card);
    return t.laidBy(names(own), occupants[seat].name);
  });
  const label = `${t.meldNumber(number)}: ${credits.join("; ")}`;
  const laid = cards.map(({ card, seat }, at) => {
    const mark = h("i", { class: `seat-${seat}` }, cards[at - 1]?.seat !== seat && monogram(occupants, seat));
    return h("span.laid", { key: card }, picture(card), mark);
  });
  const lit = touch?.moves.some((move) => move.layOff?.meld === number) && "lit";
  const onclick = () => touch?.meld(number);
  const props = { class: lit, role: "img", "aria-label": label, title: label, "data-meld": number, onclick };
  return h("div.meld", props, h("b", {}, number), laid);
}

/** @param {Api.View} view @param {import("../core/ui/dom.js").Content} log @param {{ touch?: Touch, onlySeat?: number }} [options] */
export function felt(view, log, { touch, onlySeat } = {}) {
  const wholePile = view.revealed?.pile ?? (view.setup.rules.openPile ? view.pile : []);
  const onscroll = (/** @type {{ target: HTMLElement }} */ { target }) => countHidden(target);
  const melds = view.melds.map((_, index) => meld(view, index + 1, touch));
  return h(
    "div.felt.board",
    {},
    otherSeats(view, onlySeat),
    h("div.middle", {}, stacks(view, touch), log),
    wholePile.length > 1 && h("div.whole-pile", {}, h("small", {}, t.pile), spread(wholePile)),
    h(
      "div.meld-area",
      {},
      h(
        "div.melds",
        { role: "group", "aria-label": t.melds, tabindex: 0, rendered: fitMelds, onscroll },
        melds.length ? melds : h("p.watermark", { "aria-hidden": true }),
      ),
    ),
  );
}

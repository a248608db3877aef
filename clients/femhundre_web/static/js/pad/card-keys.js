// Tapping one seat's cards. Suits do not count, so a key is a rank.

import { JOKER, RANKS } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { checkbox } from "../core/ui/fields.js";
import { t } from "./texts.js";

/** An ace below the 2. */
const LOW_ACE = "1";
const MOST_PENALTIES = 20;

/** @typedef {{ laid: string[], hand: string[], pilePenalties: number }} Tapped */

/** @param {Tapped} tapped @returns {Api.PadCards} */
export function asWritten({ laid, hand, pilePenalties }) {
  const lowAces = laid.filter((card) => card === LOW_ACE).length;
  return { laid: laid.map((card) => (card === LOW_ACE ? "A" : card)), lowAces, hand, pilePenalties };
}

/** @param {Api.PadCards} cards @returns {Tapped} */
export function asTapped({ laid, lowAces, hand, pilePenalties }) {
  const marked = laid.map((card) => (card.startsWith("A") && lowAces-- > 0 ? LOW_ACE : card));
  return { laid: marked, hand: [...hand], pilePenalties };
}

const face = (/** @type {string} */ card) => ({ [LOW_ACE]: "A↓", [JOKER]: "★" })[card] ?? card;

export class CardKeys {
  /** @type {"laid" | "hand"} */
  #pile = "laid";

  /** @param {Tapped} cards It is changed in place. @param {Api.Rules} rules @param {() => void} changed */
  constructor(cards, rules, changed) {
    this.cards = cards;
    this.rules = rules;
    this.changed = changed;
  }

  /** @param {string} words @param {() => unknown} change @param {import("../core/ui/dom.js").Props} [props] */
  #key(words, change, props) {
    const onclick = () => (change(), this.changed());
    return h("button", { type: "button", "data-repeats": "", onclick, ...props }, words);
  }

  /** @param {"laid" | "hand"} pile @param {boolean} disabled */
  #pileButton(pile, disabled) {
    const onclick = () => ((this.#pile = pile), this.changed());
    const rendered = (/** @type {Element} */ row) => (row.scrollTop = row.scrollHeight);
    return h(
      "button.pad-pile",
      { type: "button", "aria-pressed": this.#pile === pile, disabled, onclick },
      h("small", {}, t.piles[pile]),
      h(
        "span",
        { rendered },
        this.cards[pile].map((card) => [h("b", {}, face(card)), " "]),
      ),
    );
  }

  /** @param {boolean} isOut @param {(isOut: boolean) => void} setOut */
  draw(isOut, setOut) {
    if (isOut) this.#pile = "laid";
    const { cards, rules } = this;
    const pile = cards[this.#pile];
    const add = (/** @type {string} */ card) => () => pile.push(card);
    const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) => setOut(target.checked);
    return [
      h("div.pad-piles", {}, this.#pileButton("laid", false), this.#pileButton("hand", isOut)),
      h(
        "div.pad-keys",
        { "data-keypad": "" },
        RANKS.map((rank) => this.#key(rank, add(rank))),
        this.#key("⌫", () => pile.pop(), { "aria-label": t.takeBack, disabled: !pile.length }),
        this.#key(t.lowAce, add(LOW_ACE), { class: "wide", disabled: this.#pile === "hand" }),
        rules.jokers > 0 && this.#key("★ Joker", add(JOKER), { class: "joker" }),
      ),
      h(
        "div.pad-extras",
        {},
        checkbox(t.wentOut, { checked: isOut, onchange }),
        rules.pilePenalty > 0 && [
          h("span", {}, t.penalty),
          this.#key("−", () => cards.pilePenalties--, {
            "aria-label": t.fewerPenalties,
            disabled: !cards.pilePenalties,
          }),
          h("output", {}, cards.pilePenalties),
          this.#key("+", () => cards.pilePenalties++, {
            "aria-label": t.morePenalties,
            disabled: cards.pilePenalties >= MOST_PENALTIES,
          }),
        ],
      ),
    ];
  }
}

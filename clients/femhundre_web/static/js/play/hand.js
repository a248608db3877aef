// The player's cards: their order, and which are selected.

import { recall, remember } from "../core/api/stored.js";
import { byRank, bySuit } from "../core/cards/deck.js";

/** @typedef {{ id: number, card: string }} Held Two packs hold every card twice, so each has an id. */
/** @typedef {"suit" | "rank" | "own"} Order */

export class Hand {
  /** @type {Held[]} */
  held = [];
  /** @type {Set<Held>} */
  selected = new Set();
  /** What this turn's pickup brought. @type {string[]} */
  pickedUp = [];
  /** The card that Tab stops at. @type {Held | undefined} */
  focus;
  /** @type {Order} */
  order = recall("hand")?.order ?? "suit";
  #ids = 0;

  /** @param {string[]} cards */
  constructor(cards) {
    this.held = (recall("hand")?.cards ?? []).map((/** @type {string} */ card) => ({
      id: this.#ids++,
      card,
    }));
    this.hold(cards);
  }

  /** The cards that carry a dot. Of two copies, it is the later one. */
  get fresh() {
    const unmarked = [...this.pickedUp];
    return new Set(this.held.toReversed().filter(({ card }) => takeFrom(unmarked, card)));
  }

  get chosen() {
    return this.held.filter((held) => this.selected.has(held)).map(({ card }) => card);
  }

  /** Matches the hand to the server's, and keeps the order of what stays. @param {string[]} cards */
  hold(cards) {
    const unplaced = [...cards];
    // Of two copies, the selected one is the one that was played.
    const claims = [...this.held].sort((a, b) => Number(this.selected.has(a)) - Number(this.selected.has(b)));
    const kept = new Set(claims.filter(({ card }) => takeFrom(unplaced, card)));
    const added = unplaced.map((card) => ({ id: this.#ids++, card }));
    if (!added.length && kept.size === this.held.length) return;
    this.held = [...this.held.filter((held) => kept.has(held)), ...added];
    this.selected = new Set([...this.selected].filter((held) => kept.has(held)));
    this.sort(this.order === "own" && !kept.size ? "suit" : this.order);
  }

  /** @param {Held} held */
  toggle(held) {
    if (!this.selected.delete(held)) this.selected.add(held);
    this.focus = held;
  }

  /** @param {string[]} cards */
  select(cards) {
    const wanted = [...cards];
    this.selected = new Set(this.held.filter(({ card }) => takeFrom(wanted, card)));
  }

  /** @param {Order} order */
  sort(order) {
    const compare = { suit: bySuit(this.held.map(({ card }) => card)), rank: byRank, own: () => 0 }[order];
    this.held.sort((a, b) => compare(a.card, b.card));
    this.order = order;
    if (this.held.length) remember("hand", { order, cards: this.held.map(({ card }) => card) });
  }

  /** @param {Held} held @param {number} index */
  move(held, index) {
    this.held.splice(this.held.indexOf(held), 1);
    this.held.splice(index, 0, held);
    this.sort("own");
  }
}

/** @param {string[]} cards @param {string} card @returns {boolean} Whether there was one to take. */
function takeFrom(cards, card) {
  const index = cards.indexOf(card);
  if (index >= 0) cards.splice(index, 1);
  return index >= 0;
}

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
  /** The cards that have left ahead of the server's answer, and their places. @type {Map<Held, number>} */
  #mayReturn = new Map();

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

  /**
   * Matches the hand to the server's, and keeps the order of what stays.
   * @param {string[]} cards @param {boolean} [isForeseen] If so, the cards that leave keep their places for now.
   */
  hold(cards, isForeseen = false) {
    const away = this.#mayReturn;
    for (const [held, place] of away) this.held.splice(place, 0, held);
    const unplaced = [...cards];
    // Of two copies, the one that was played is the one that has left, or else the selected one.
    const wasPlayed = (/** @type {Held} */ held) => (away.has(held) ? 2 : Number(this.selected.has(held)));
    const claims = this.held.toSorted((a, b) => wasPlayed(a) - wasPlayed(b));
    const kept = new Set(claims.filter(({ card }) => takeFrom(unplaced, card)));
    const added = unplaced.map((card) => ({ id: this.#ids++, card }));
    const leaving = isForeseen ? this.held.filter((held) => !kept.has(held)) : [];
    this.#mayReturn = new Map(leaving.map((held) => [held, this.held.indexOf(held)]));
    if (!added.length && !away.size && kept.size === this.held.length) return;
    this.held = [...this.held.filter((held) => kept.has(held)), ...added];
    this.selected = new Set([...this.selected].filter((held) => kept.has(held)));
    this.sort(this.order === "own" && !kept.size && !isForeseen ? "suit" : this.order);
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
    // A reload may lose a move that is under way, and its cards then need their places.
    if (this.held.length && !this.#mayReturn.size)
      remember("hand", { order, cards: this.held.map(({ card }) => card) });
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

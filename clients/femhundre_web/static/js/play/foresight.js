// Shows the player's own move before the server has answered, and takes it back unless the server makes it.
// That goes for the moves that lay cards. A pickup reveals a card, in the hand or on the pile, and so must wait.

import { changedView } from "../core/api/changes.js";
import { connection } from "../core/api/connect.js";
import { asHeld } from "../core/cards/deck.js";
import { redraw } from "../core/ui/screen.js";
import { animate, endFlights, throwOnPile } from "./motion.js";
import { cardsOf, isOffered, waysOf } from "./offers.js";

const CHECK_CONNECTION_MS = 250;

const afterNextFrame = (/** @type {() => unknown} */ work) => requestAnimationFrame(() => setTimeout(work));

/** @param {Api.Event} event */
const cardsIn = ({ melded, laidOff, discarded }) =>
  cardsOf(/** @type {Api.Move} */ ({ meld: melded, layOff: laidOff, discard: discarded })).map(asHeld);

/** Equal for events in which the same seat lays the same cards in the same place. @param {Api.Event} event */
function eventKey(event) {
  const laid = event.melded ?? event.laidOff;
  return [(laid ?? event.discarded)?.seat, laid?.meld, cardsIn(event).sort()].join(" ");
}

/** What the server will say of a move, but for its points. @param {Api.Move} move @param {Api.View} view @returns {any} */
function eventOf(move, view) {
  const { seat, melds } = view;
  if (move.discard) return { discarded: { seat, ...move.discard } };
  const cards = [...waysOf(move, view)[0].meld];
  if (!move.layOff) return { melded: { seat, meld: melds.length + 1, cards, points: [] } };
  const { meld } = move.layOff;
  const earlier = melds[meld - 1].cards;
  const below = cards.indexOf(earlier[0].card);
  cards.splice(below, earlier.length);
  return { laidOff: { seat, meld, cards, below, points: [] } };
}

/** The turn does not pass, and no move is legal, until the server has spoken. @param {Api.Event} event @param {Api.View} view */
function viewAfter(event, view) {
  const hand = [...view.hand];
  for (const card of cardsIn(event)) hand.splice(hand.indexOf(card), 1);
  const pile = event.discarded ? [...view.pile, event.discarded.card] : view.pile;
  const update = /** @type {Api.Update} */ ({ cursor: view.cursor, events: [event] });
  return { ...changedView(view, update, { legalMoves: [], hand, pile }), hand };
}

export class Foresight {
  #onChange;
  /** @type {{ event: Api.Event, view: Api.View, checking: number } | undefined} */
  #ahead;
  #landsAt = 0;

  /** @param {AbortSignal} signal @param {() => void} onChange Called when `view` has come, or has been taken back. */
  constructor(signal, onChange) {
    this.#onChange = onChange;
    signal.addEventListener("abort", () => this.#forget());
  }

  /** The table as it will be, while a move is shown ahead of the server. */
  get view() {
    return this.#ahead?.view;
  }

  /** For how many more milliseconds its cards fly. */
  get lasts() {
    return Math.max(0, this.#landsAt - performance.now());
  }

  /** @param {Api.Move} move With its jokers named. @param {Api.View} view @returns Whether it is shown. */
  show(move, view) {
    if (!cardsOf(move).length || !isOffered(move, view) || connection.lost) return false;
    const event = eventOf(move, view);
    // The move is sent again once the connection is back. Until then the player must not believe it made.
    const checking = setInterval(() => connection.lost && this.takeBack(), CHECK_CONNECTION_MS);
    const ahead = (this.#ahead = { event, view: viewAfter(event, view), checking });
    // Drawing the table takes a few frames. A discard's goal is known without it, so the card leaves first.
    const thrown = move.discard && throwOnPile(move.discard.card);
    if (thrown) afterNextFrame(() => this.#ahead === ahead && this.#fly([], view.seat));
    this.#landsAt = performance.now() + (thrown || this.#fly([event], view.seat));
    return true;
  }

  takeBack() {
    if (!this.#ahead) return;
    const { event, view } = this.#ahead;
    this.#forget();
    endFlights();
    this.#fly(event.discarded ? [{ took: event.discarded }] : [], view.seat);
  }

  /** Call just before the server's next events are shown. @param {Api.Event[]} events @returns Those that have not been seen yet. */
  settle(events) {
    const key = this.#ahead && eventKey(this.#ahead.event);
    const made = events.find((event) => eventKey(event) === key);
    if (made) this.#forget();
    else this.takeBack();
    return events.filter((event) => event !== made);
  }

  #forget() {
    clearInterval(this.#ahead?.checking);
    this.#ahead = undefined;
  }

  /** @param {Api.Event[]} events @param {number | undefined} seat */
  #fly(events, seat) {
    return animate(events, seat, () => {
      this.#onChange();
      redraw();
    });
  }
}

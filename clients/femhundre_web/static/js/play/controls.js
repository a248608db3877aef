// The player's side of the table: what they are asked to do, and the moves that they make.

import { call, connection, randomId } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { withCards } from "../core/cards/card.js";
import { asHeld } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { action, announce, report, say, unsay } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { handView, sortButton } from "./hand-view.js";
import { Hand } from "./hand.js";
import { moveButtons } from "./move-buttons.js";
import {
  asOffered,
  cardsOf,
  moveKey,
  mustKeepOne,
  offers,
  offerWords,
  penaltyDue,
  plainTake,
} from "./offers.js";
import { settled } from "./questions.js";
import { seatPlate, waitingLine } from "./seats.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { LiveGame, Happening } from "./live-game.js" */

/** The cards that the viewer has picked up in this turn. @param {Api.View} view @param {Happening[]} happenings */
function pickedUp(view, happenings) {
  if (view.turn !== view.seat || !view.drawn) return [];
  const pickups = happenings.map(({ event: { drew, took, tookPile } }) => {
    const card = (drew ?? took)?.card;
    return card ? [card] : tookPile?.cards;
  });
  return pickups.findLast(Boolean) ?? [];
}

export class Controls {
  #live;
  #foresight;
  #signal;
  #view;
  #hand;
  #sending = false;
  /** A move that has no answer yet, and the table that it was made at. @type {{ move: Api.Move, view: Api.View } | undefined} */
  #unanswered;
  /** @type {Api.GetHintResponse | undefined} */
  #lastHint;
  /** Aborts when the table changes, which closes any question about a move. */
  #shown = new AbortController();

  /**
   * @param {LiveGame} live @param {import("./foresight.js").Foresight} foresight
   * @param {Happening[]} round What has happened in this round. @param {AbortSignal} signal
   */
  constructor(live, foresight, round, signal) {
    this.#live = live;
    this.#foresight = foresight;
    this.#signal = signal;
    this.#view = live.latest;
    this.#hand = new Hand(live.latest.hand);
    this.show(live.latest, round);
  }

  /** @param {Api.View} view @param {Happening[]} round */
  show(view, round) {
    if (view.round !== this.#view.round) this.#hand.hold([]);
    this.#hand.hold(view.hand, view === this.#foresight.view);
    this.#hand.pickedUp = pickedUp(view, round);
    // With a card still selected, an impatient second tap on the pile would discard it.
    if (view.turn === view.seat && view.drawn && !this.#view.drawn) this.#hand.select([]);
    this.#shown.abort();
    this.#shown = new AbortController();
    this.#view = view;
  }

  /** A player's first hint is an event, whose view may come before or after it. */
  get #hinted() {
    const hint = this.#lastHint;
    return hint && hint.version >= this.#view.cursor.version ? asOffered(hint.move, this.#view) : undefined;
  }

  /** A move that will still be made, although the table does not show it, as while the connection is lost. */
  get #pending() {
    if (this.#unanswered?.view !== this.#view || this.#foresight.view) return undefined;
    const { move } = this.#unanswered;
    // Every pickup waits for its answer, and the buttons must not flicker each time.
    return cardsOf(move).length || connection.lost ? move : undefined;
  }

  /** Whether the table shows the latest version, and the player is to move. */
  get #toMove() {
    return this.#view === this.#live.latest && this.#view.legalMoves.length > 0 && !this.#pending;
  }

  /** What a click on the felt would do, and where it would be legal. @returns {import("./felt.js").Touch} */
  get touch() {
    const cards = this.#hand.chosen;
    return {
      moves: this.#toMove ? offers(this.#view, cards) : [],
      stock: () => this.#play({ draw: {} }),
      pile: () =>
        this.#view.drawn && cards.length ? this.#discard(cards) : this.#play(plainTake(this.#view)),
      meld: (meld) => cards.length && this.#play({ layOff: { meld, cards } }),
    };
  }

  /** @param {string[]} cards */
  #discard(cards) {
    if (cards.length > 1) say(t.discardOne);
    else this.#play({ discard: { card: cards[0] } });
  }

  /** @param {string[]} cards @param {Element} target */
  #drop(cards, target) {
    const meld = Number(target.closest("[data-meld]")?.getAttribute("data-meld"));
    if (meld) this.#play({ layOff: { meld, cards } });
    else if (target.closest(".pile")) this.#discard(cards);
    else if (target.closest(".melds")) this.#play({ meld: { cards } });
    else return false;
    return true;
  }

  /** @param {Api.Move} chosen */
  async #play(chosen) {
    if (this.#sending || this.#foresight.view) return;
    const view = this.#view;
    const { setup, cursor, ended } = view;
    this.#sending = true;
    try {
      if (!this.#toMove) throw new ApiError({ reason: ended ? "GAME_OVER" : "NOT_YOUR_TURN" });
      const move = await settled(chosen, view, this.#hinted, this.#shown.signal);
      if (!move) return;
      unsay();
      // A request that is retried after an outage must not apply to a table that has changed.
      const guard = { requestId: randomId(), expectedVersion: cursor.version, expectedMarker: cursor.marker };
      const made = this.#live.move({ gameId: setup.gameId, moves: [move], ...guard });
      const isShown = this.#toMove && this.#foresight.show(move, view);
      this.#unanswered = { move, view };
      if (!isShown) redraw();
      await made;
    } catch (error) {
      this.#foresight.takeBack();
      report(error);
    } finally {
      this.#sending = false;
      this.#unanswered = undefined;
      redraw();
    }
  }

  #hint = action(async () => {
    const isFirst = !this.#lastHint;
    this.#lastHint = await call("Game/GetHint", { gameId: this.#view.setup.gameId }, this.#signal);
    // Only a hint that the others are told of is an event, and only the first.
    if (isFirst && this.#lastHint.version > this.#view.cursor.version) announce([t.othersSeeHint]);
    if (this.#hinted) this.#hand.select(cardsOf(this.#hinted).map(asHeld));
  });

  /** @param {Api.Move[]} moves */
  #prompt(moves) {
    const view = this.#view;
    const hinted = moves.find((move) => this.#hinted && moveKey(move) === moveKey(this.#hinted));
    if (this.#pending) return withCards(t.sending(offerWords(this.#pending, view)));
    if (!this.#toMove) return view.turn === view.seat ? "" : waitingLine(view);
    if (hinted) return withCards(t.hintIs(offerWords(hinted, view)));
    if (!view.drawn) return t.pickUp;
    if (penaltyDue(view))
      return h("strong.duty", {}, (view.meldFrom.length ? t.dutyFromPile : t.duty)(penaltyDue(view)));
    if (view.setup.rules.noMeldsInFirstLap && view.turns < view.seats.length) return t.firstLap;
    if (!moves.length && mustKeepOne(view, this.#hand.chosen)) return t.reasons.MUST_KEEP_A_CARD;
    return this.#hand.selected.size > 1 && !moves.length ? t.noMove : t.layOrDiscard;
  }

  /**
   * @param {number} seat
   * @param {Content} [instead] Takes the place of the prompt and the moves: a `p` of up to two lines, and a `div.offers`.
   * @param {Content} [tool] One more `button.quiet`, beside the hint.
   * @param {Api.Move} [advised] Its button is marked as a hint's is.
   */
  draw(seat, instead, tool, advised) {
    const view = this.#view;
    const { moves } = this.touch;
    const buttons = moveButtons(view, moves, this.#hinted ?? advised, (move) => this.#play(move));
    const givesHints = !view.setup.rated && !view.setup.noHints;
    const hint = givesHints && h("button.quiet", { onclick: this.#hint, disabled: !this.#toMove }, t.hint);
    return h(
      "section.own",
      { class: this.#toMove && "to-move", "aria-busy": this.#sending },
      seatPlate(view, seat),
      // In this order, Tab goes from the hand straight to the moves.
      handView(this.#hand, (cards, target) => this.#drop(cards, target)),
      h("div.moves", {}, instead || [h("p", { role: "status" }, this.#prompt(moves)), buttons]),
      h("div.tools", {}, tool, hint, sortButton(this.#hand)),
    );
  }
}

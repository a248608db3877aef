// The player's side of the table: what they are asked to do, and the moves that they make.

import { ApiError, call, randomId } from "../api/connect.js";
import { withCards } from "../cards/card.js";
import { t } from "../text/language.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { action, report, say } from "../ui/notice.js";
import { redraw } from "../ui/screen.js";
import { handView, sortButton } from "./hand-view.js";
import { Hand } from "./hand.js";
import { cardsOf, moveKey, offers, offerWords, penaltyDue } from "./offers.js";
import { seatPlate } from "./seats.js";

export class Controls {
  #feed;
  #signal;
  #view;
  #hand;
  #sending = false;
  #hinted = "";

  /** @param {import("./feed.js").Feed} feed @param {AbortSignal} signal */
  constructor(feed, signal) {
    this.#feed = feed;
    this.#signal = signal;
    this.#view = feed.latest;
    this.#hand = new Hand(feed.latest.hand);
  }

  /** @param {Api.View} view */
  show(view) {
    if (view.round !== this.#view.round) this.#hand.hold([]);
    this.#hand.hold(view.hand);
    if (view.turn !== view.seat) this.#hand.fresh.clear();
    this.#view = view;
    this.#hinted = "";
  }

  /** Whether the table shows the present, and the player is to move. */
  get #toMove() {
    return this.#view === this.#feed.latest && this.#view.legalMoves.length > 0;
  }

  /** What a click on the felt would do, and where it would be legal. @returns {import("./felt.js").Touch} */
  get touch() {
    const cards = this.#hand.chosen;
    return {
      moves: this.#toMove ? offers(this.#view, cards) : [],
      stock: () => this.#play({ draw: {} }),
      pile: () => (this.#view.drawn && cards.length ? this.#discard(cards) : this.#play({ take: {} })),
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
  }

  /** @param {Api.Move} move */
  async #play(move) {
    if (this.#sending) return;
    const { setup, cursor, pileCount, ended } = this.#view;
    const penalty = setup.rules.pilePenalty;
    this.#sending = true;
    try {
      if (!this.#toMove) throw new ApiError("failed_precondition", ended ? "GAME_OVER" : "NOT_YOUR_TURN");
      const risky = move.takePile && penalty > 0;
      if (risky && !(await confirmed(t.takePileTitle, t.takePileRisk(pileCount, penalty), t.takePileYes)))
        return;
      say("");
      // A request that outlives an outage must not land on a table that has changed.
      const guard = { requestId: randomId(), expectedVersion: cursor.version, expectedMarker: cursor.marker };
      const request = { gameId: setup.gameId, moves: [move], includeView: true, ...guard };
      const { update, view } = await call("Game/MakeMoves", request, this.#signal);
      if (update && view) this.#feed.accept([update], view);
    } catch (error) {
      report(error);
    } finally {
      this.#sending = false;
      redraw();
    }
  }

  #hint = action(async () => {
    const { move, version } = await call("Game/GetHint", { gameId: this.#view.setup.gameId }, this.#signal);
    if (version !== this.#view.cursor.version) return;
    this.#hand.select(cardsOf(move));
    this.#hinted = moveKey(move.takePile && this.#view.pileCount === 1 ? { take: {} } : move);
  });

  /** @param {Api.Move[]} moves */
  #prompt(moves) {
    const view = this.#view;
    const hinted = moves.find((move) => moveKey(move) === this.#hinted);
    if (!this.#toMove) return view.turn === view.seat ? "" : t.waitingFor(view.setup.seats[view.turn].name);
    if (hinted) return withCards(t.hintIs(offerWords(hinted, view)));
    if (!view.drawn) return t.pickUp;
    return this.#hand.selected.size > 1 && !moves.length ? t.noMove : t.layOrDiscard;
  }

  /** @param {number} seat @param {import("../ui/dom.js").Content} [instead] Takes the place of the prompt and the moves. */
  draw(seat, instead) {
    const view = this.#view;
    const { moves } = this.touch;
    const buttons = moves.map((move) => {
      const costly = move.takePile || (move.discard && penaltyDue(view));
      const looks = [costly ? "risky" : "primary", moveKey(move) === this.#hinted && "hinted"];
      const props = { key: moveKey(move), class: looks, onclick: () => this.#play(move) };
      return h("button", props, withCards(offerWords(move, view)));
    });
    const duty = this.#toMove && penaltyDue(view) > 0 && h("strong.duty", {}, t.duty(penaltyDue(view)));
    const hint =
      !view.setup.rated && h("button.quiet", { onclick: this.#hint, disabled: !this.#toMove }, t.hint);
    return h(
      "section.own",
      { class: this.#toMove && "to-move", "aria-busy": this.#sending },
      seatPlate(view, seat),
      h(
        "div.moves",
        {},
        instead || [h("p", { role: "status" }, duty, this.#prompt(moves)), h("div.offers", {}, buttons)],
      ),
      h("div.tools", {}, hint, sortButton(this.#hand)),
      handView(this.#hand, (cards, target) => this.#drop(cards, target)),
    );
  }
}

// The review of one seat at a time, in the replay: asks the server for it, and shows it with the score chart.

import { stream } from "../core/api/connect.js";
import { follow } from "../core/api/follow.js";
import { player } from "../core/api/player.js";
import { linked } from "../core/api/waiting.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { explain, isAbort, report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { chart } from "../scores/chart.js";
import { told } from "./moment.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Timeline What the review needs of the replay.
 * @property {(version: number) => number} roundsAt How many rounds had been played then, with a fraction.
 * @property {(version: number) => boolean} isAt Whether the table shows that version.
 * @property {(version: number) => void} goTo
 */

export class Review {
  #setup;
  #timeline;
  #signal;
  #seat;
  #isOpen = false;
  #percent = 0;
  /** @type {AbortController | undefined} */
  #asking;
  /** @type {Api.Review | undefined} */
  #review;
  /** @type {Api.Scoreboard | undefined} */
  #scoreboard;
  /** @type {unknown} */
  #failure;

  /** @param {Api.GameSetup} setup @param {Timeline} timeline @param {AbortSignal} signal */
  constructor(setup, timeline, signal) {
    this.#setup = setup;
    this.#timeline = timeline;
    this.#signal = signal;
    const own = setup.seats.findIndex(({ playerId }) => playerId === player()?.playerId);
    const firstPerson = setup.seats.findIndex(({ playerId }) => playerId);
    this.#seat = own < 0 ? Math.max(firstPerson, 0) : own;
  }

  open() {
    this.#isOpen = true;
    if (this.#asking) return redraw();
    this.#fetchScores().catch(report);
    this.#ask(this.#seat);
  }

  #close() {
    this.#isOpen = false;
    redraw();
  }

  #fetchScores() {
    const { gameId } = this.#setup;
    return follow(this.#signal, async (signal) => {
      for await (const { scoreboard } of stream("Scoring/WatchScoreboard", { gameId }, signal))
        this.#scoreboard = scoreboard ?? this.#scoreboard;
      redraw();
    });
  }

  /** @param {number} seat */
  async #ask(seat) {
    this.#asking?.abort();
    const asking = (this.#asking = linked(this.#signal));
    [this.#seat, this.#percent, this.#review, this.#failure] = [seat, 0, undefined, undefined];
    redraw();
    const request = { gameId: this.#setup.gameId, seat };
    try {
      await follow(asking.signal, async (signal) => {
        for await (const { percent, review } of stream("Game/ReviewGame", request, signal)) {
          asking.signal.throwIfAborted();
          [this.#percent, this.#review] = [percent, review];
          redraw();
        }
      });
    } catch (error) {
      if (isAbort(error)) return;
      this.#failure = error;
      redraw();
    }
  }

  /** @param {Api.Moment} moment */
  #show({ version }) {
    this.#timeline.goTo(version);
    this.#close();
  }

  /** The moment that the table has come to, if any. */
  note() {
    const moments = this.#review?.moments ?? [];
    const at = moments.findIndex(({ version }) => this.#timeline.isAt(version));
    return at >= 0 && h("section.paper.moment", { role: "status" }, told(moments[at], at + 1));
  }

  dialog() {
    if (!this.#isOpen) return null;
    const moments = this.#review?.moments ?? [];
    const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) =>
      this.#ask(Number(event.target.value));
    const seats = select(
      { "aria-label": t.whose, value: this.#seat, onchange },
      this.#setup.seats.map(({ name }, seat) => [seat, name]),
    );
    const marks = moments.map((moment) => ({
      seat: this.#seat,
      rounds: this.#timeline.roundsAt(moment.version),
      onclick: () => this.#show(moment),
    }));
    const items = moments.map((moment, at) =>
      h(
        "li.moment",
        {},
        told(moment, at + 1, { inFull: true }),
        h("button", { onclick: marks[at].onclick }, t.show),
      ),
    );
    const scoreboard = this.#scoreboard;
    return dialog(
      t.review,
      () => this.#close(),
      h(
        "div.review",
        {},
        seats,
        h("div", { role: "status" }, this.#status()),
        scoreboard && scoreboard.rounds.length + marks.length > 0 && chart(scoreboard, marks),
        items.length > 0 && h("ol", {}, items),
        h("small", {}, t.method),
      ),
    );
  }

  #status() {
    const review = this.#review;
    if (this.#failure) {
      const again = h("button", { onclick: () => this.#ask(this.#seat) }, t.tryAgain);
      return [h("p", {}, explain(this.#failure)), again];
    }
    if (!review) return h("label", {}, t.working, h("progress", { max: 100, value: this.#percent }));
    if (!review.decisions) return t.noDecisions;
    return review.mistakes ? t.summary(review) : t.flawless(review.decisions);
  }
}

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
import { why } from "./why.js";

/**
 * @typedef {object} Timeline What the review needs of the replay.
 * @property {(version: number) => number} roundsAt How many rounds had been played then, with a fraction.
 * @property {(version: number) => boolean} isAt Whether the table shows that version.
 * @property {(version: number) => void} goTo
 * @property {(version: number) => Api.Event[]} restOfRound
 * @property {() => void} keepInAddress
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

  /** @param {Api.GameSetup} setup @param {Timeline} timeline @param {AbortSignal} signal @param {number} seat From the address, so it may be none. */
  constructor(setup, timeline, signal, seat) {
    this.#setup = setup;
    this.#timeline = timeline;
    this.#signal = signal;
    const own = setup.seats.findIndex(({ playerId }) => playerId === player()?.playerId);
    const firstPerson = setup.seats.findIndex(({ playerId }) => playerId);
    this.#seat = setup.seats[seat] ? seat : own < 0 ? Math.max(firstPerson, 0) : own;
  }

  fetch() {
    this.#fetchScores().catch(report);
    this.#ask(this.#seat);
  }

  open() {
    this.#isOpen = true;
    if (!this.#asking) this.fetch();
    this.#timeline.keepInAddress();
    redraw();
  }

  #close() {
    this.#isOpen = false;
    this.#timeline.keepInAddress();
    redraw();
  }

  /** The address that brings it back, once it has been asked for. @param {number} version That of the table. */
  path(version) {
    return this.#asking && `/review/${this.#setup.gameId}/${this.#seat}${this.#isOpen ? "" : `/${version}`}`;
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
    this.#timeline.keepInAddress();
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

  /** @param {Api.Moment} moment */
  #why(moment) {
    return why(moment, this.#timeline.restOfRound(moment.version), this.#setup.seats);
  }

  /** The moment that the table has come to, if any. */
  get #present() {
    return this.#review?.moments.find(({ version }) => this.#timeline.isAt(version));
  }

  /** At a moment the table shows only the hand that the player could see, which leaves room for the note. */
  get judgedSeat() {
    return this.#present && this.#seat;
  }

  note() {
    const [moment, all] = [this.#present, this.#review?.moments ?? []];
    const words = moment && told(moment, all.indexOf(moment) + 1, this.#why(moment));
    return words && h("section.paper.moment", { role: "status" }, words);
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
        told(moment, at + 1, this.#why(moment), { inFull: true }),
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

// Plays updates at a pace that can be followed, and holds them back while a round's score is being read.

import { sleep } from "../core/api/waiting.js";
import { redraw } from "../core/ui/screen.js";
import { animate } from "./motion.js";

/** @import { Happening, Step } from "./live-game.js" */

// Further behind than this, the table jumps to the present.
const LONGEST_BACKLOG = 24;
const SPECTATOR_READS_MS = 8000;

export class Playback {
  /** @type {Step[]} */
  #waiting = [];
  #playing = false;
  #signal;
  #viewAt;
  #onShow;
  #foresight;
  /** The score that is being read. @type {Api.RoundEnded | undefined} */
  score;
  dismissScore = () => {};

  /**
   * @param {AbortSignal} signal
   * @param {(version: number) => Promise<Api.View>} viewAt
   * @param {import("./foresight.js").Foresight} foresight
   * @param {(step: Step) => void} onShow Puts the step's view on the table.
   */
  constructor(signal, viewAt, foresight, onShow) {
    this.#signal = signal;
    this.#viewAt = viewAt;
    this.#foresight = foresight;
    this.#onShow = onShow;
  }

  /** @param {Step} step */
  async add(step) {
    this.#waiting.push(step);
    if (step.happenings.some(({ event }) => event.roundEnded || event.gameEnded)) this.dismissScore();
    if (this.#playing) return redraw();
    this.#playing = true;
    try {
      for (let next; (next = this.#waiting.shift());) await this.#play(next);
    } finally {
      this.#playing = false;
    }
  }

  /** @param {Step} step */
  async #play({ happenings, view }) {
    const end = happenings.findLastIndex(({ event }) => event.roundEnded);
    if (end < 0) return this.#show(happenings, view);
    // The next deal comes in the same commit as the last move, so fetch the view from before it.
    await this.#show(happenings.slice(0, end), await this.#viewAt(happenings[end].version - 1), true);
    const overtaken = this.#waiting.some((step) => step.view.ended || step.view.round > view.round);
    if (!view.ended && !overtaken)
      await this.#read(happenings[end].event.roundEnded, view.seat === undefined);
    await this.#show(happenings.slice(end), view);
  }

  /** @param {Happening[]} happenings @param {Api.View} view */
  async #show(happenings, view, linger = false) {
    const hurried = document.hidden || this.#waiting.length + happenings.length > LONGEST_BACKLOG;
    const unseen = this.#foresight.settle(happenings.map(({ event }) => event));
    const flying = animate(hurried ? [] : unseen, view.seat, () => {
      this.#onShow({ happenings, view });
      redraw();
    });
    const lasts = Math.max(flying, this.#foresight.lasts);
    // A player's own turn never waits for an animation.
    if (lasts && (linger || view.turn !== view.seat)) await sleep(lasts + (linger ? 700 : 0), this.#signal);
  }

  /** @param {Api.RoundEnded | undefined} score @param {boolean} briefly */
  async #read(score, briefly) {
    this.score = score;
    await new Promise((resolve) => {
      this.dismissScore = () => resolve(undefined);
      if (briefly) setTimeout(resolve, SPECTATOR_READS_MS);
      redraw();
    });
    this.score = undefined;
    this.#signal.throwIfAborted();
  }
}

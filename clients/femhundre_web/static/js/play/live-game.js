// Delivers each update once and in order, whether it came from the stream or from a move's answer.

import { changedView } from "../core/api/changes.js";
import { noteServerTime } from "../core/api/clock.js";
import { call, hasSocket, stream } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { follow } from "../core/api/follow.js";
import { sleep } from "../core/api/waiting.js";

/** @typedef {{ event: Api.Event, version: number, maker: Api.Maker }} Happening */
/** @typedef {{ happenings: Happening[], view: Api.View }} Step What happened, and the table after it. */

const ANSWER_MS = 5000;
const RECENT_EVENTS = 20;
const LINGER_MS = 300_000;
const LINGER_POLL_MS = 2000;

/** @param {Api.Update} update @returns {Happening[]} */
export function happeningsOf({ events, cursor, maker }) {
  return events.map((event, index) => ({
    event,
    maker,
    version: cursor.version - events.length + index + 1,
  }));
}

/** The last few updates before a view, for someone who has just arrived. @param {{ gameId: string, spectate: boolean }} game @param {Api.View} view @param {AbortSignal} signal */
export async function recentHappenings(game, { cursor, roundVersion }, signal) {
  const after = { version: Math.max(roundVersion - 1, cursor.version - RECENT_EVENTS) };
  const { updates } = await call("Game/ListEvents", { ...game, after }, signal);
  return updates
    .flatMap(happeningsOf)
    .filter(({ version }) => roundVersion <= version && version <= cursor.version);
}

/** @param {Api.WatchGameResponse | Api.PlayResponse} message */
function noteTime({ caughtUp, heartbeat, update }) {
  const position = caughtUp ?? heartbeat;
  const time = (position ?? update)?.time;
  // An update may be old. But a step of the server's clock moves the deadline.
  if (time) noteServerTime(time, !position && !update?.events.some((event) => event.deadlineMoved));
}

export class LiveGame {
  #game;
  #signal;
  #onStep;
  /** The Play stream, while one is open. @type {import("../core/api/connect.js").TwoWay} */
  #play = {};
  /** Gets each answer on it, and nothing when it breaks. @type {(answer?: Api.Answer) => void} */
  #onAnswer = () => {};
  /** Gets who is away: undefined means nobody. @type {(presence?: Api.Presence) => void} */
  onPresence = () => {};
  /** Gets table talk, some of it more than once. @type {(remarks: Api.Remark[]) => void} */
  onRemarks = () => {};

  /** @param {{ gameId: string, spectate: boolean }} game @param {Api.View} view @param {AbortSignal} signal @param {(step: Step) => void} onStep */
  constructor(game, view, signal, onStep) {
    this.#game = game;
    this.#signal = signal;
    this.#onStep = onStep;
    this.latest = view;
  }

  async run() {
    while (!this.latest.ended) {
      try {
        await follow(this.#signal, this.#watch.bind(this));
      } catch (error) {
        if (!(error instanceof ApiError && error.reason === "HISTORY_CHANGED")) throw error;
        this.latest = (await call("Game/GetView", this.#game, this.#signal)).view;
        this.#onStep({ happenings: [], view: this.latest });
      }
    }
    await this.#linger();
  }

  /** The stream ends with the game, but the players may still have a word for each other. */
  async #linger() {
    if (this.latest.setup.seats.filter(({ playerId }) => playerId).length < 2) return;
    for (let waited = 0; waited < LINGER_MS; waited += LINGER_POLL_MS) {
      await sleep(LINGER_POLL_MS, this.#signal);
      if (!document.hidden) this.onRemarks((await call("Game/GetView", this.#game, this.#signal)).remarks);
    }
  }

  /** Moves on the stream, or by a call if that gives no answer. The request id covers both. @param {Partial<Api.MakeMovesRequest>} request */
  async move(request) {
    /** @type {Api.Answer | undefined} */
    const answer = await new Promise((resolve) => {
      if (!this.#play.send) return resolve(undefined);
      this.#onAnswer = (heard) => (!heard || heard.requestId === request.requestId) && resolve(heard);
      setTimeout(resolve, ANSWER_MS);
      this.#play.send({ moves: request });
    });
    const refusal = answer?.refusal;
    if (refusal && !refusal.retryAfterMs) throw new ApiError(refusal);
    if (answer && !refusal) return;
    const { update, view } = await call("Game/MakeMoves", { ...request, includeView: true }, this.#signal);
    if (update && view) this.#accept([update], view);
  }

  /** Drop an update that is old, or that would leave a gap. The watch delivers the missing ones. @param {Api.Update[]} updates @param {Api.View} view */
  #accept(updates, view) {
    const known = this.latest.cursor.version;
    const happenings = updates.flatMap(happeningsOf).filter(({ version }) => version > known);
    if (happenings[0]?.version !== known + 1) return;
    this.latest = view;
    this.#onStep({ happenings, view });
  }

  /** @param {AbortSignal} signal */
  async #watch(signal) {
    const watch = { ...this.#game, after: this.latest.cursor, includeView: true, preferChanges: true };
    const plays = this.latest.seat !== undefined && (await hasSocket(watch.gameId));
    const messages = plays
      ? stream("Game/Play", { watch }, signal, this.#play)
      : stream("Game/WatchGame", watch, signal);
    /** @type {Api.Update[]} */
    const updates = [];
    // Changes build on this stream's last view, which a move's answer may have overtaken.
    let streamed = this.latest;
    try {
      for await (const message of messages) {
        const { update, changes, caughtUp, presence, remarks } = message;
        if (presence || caughtUp) this.onPresence(presence);
        this.onRemarks(remarks);
        noteTime(message);
        if (update) updates.push(update);
        const view = update && changes ? changedView(streamed, update, changes) : message.view;
        if (view) this.#accept(updates.splice(0), (streamed = view));
        if ("answer" in message) this.#onAnswer(/** @type {Api.PlayResponse} */ (message).answer);
        if (view?.ended) return;
      }
    } finally {
      this.#play = {};
      this.#onAnswer();
    }
  }
}

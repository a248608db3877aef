// Brings a game's news in order and once each, whichever way it arrives.

import { ApiError, call, stream } from "../api/connect.js";
import { follow } from "../api/follow.js";
import { recall, remember } from "../api/stored.js";

/** @typedef {{ event: Api.Event, version: number, maker: Api.Maker }} Happening */
/** @typedef {{ happenings: Happening[], view: Api.View }} Step What happened, and the table after it. */

const RECENT_EVENTS = 20;

/** @param {Api.Update} update @returns {Happening[]} */
export function happeningsOf({ events, cursor, maker }) {
  return events.map((event, index) => ({
    event,
    maker,
    version: cursor.version - events.length + index + 1,
  }));
}

/** The last few things that led to a view, for someone who has just arrived. @param {{ gameId: string, spectate: boolean }} game @param {Api.View} view @param {AbortSignal} signal */
export async function recentHappenings(game, { cursor, roundVersion }, signal) {
  const after = { version: Math.max(roundVersion - 1, cursor.version - RECENT_EVENTS) };
  const { updates } = await call("Game/ListEvents", { ...game, after }, signal);
  return updates
    .flatMap(happeningsOf)
    .filter(({ version }) => roundVersion <= version && version <= cursor.version);
}

/** By the server's clock, since the device's may be wrong. @param {string} deadline */
export function secondsLeft(deadline) {
  return Math.max(0, Math.ceil((Date.parse(deadline) - Date.now() - (recall("skew") ?? 0)) / 1000));
}

export class Feed {
  #game;
  #signal;
  #onStep;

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
        await follow(this.#signal, this.#watch.bind(this), this.#poll.bind(this));
      } catch (error) {
        if (!(error instanceof ApiError && error.reason === "HISTORY_CHANGED")) throw error;
        this.latest = (await call("Game/GetView", this.#game, this.#signal)).view;
        this.#onStep({ happenings: [], view: this.latest });
      }
    }
  }

  /** News that is old is dropped, and so is news that leaves a gap: the watch will bring it. @param {Api.Update[]} updates @param {Api.View} view */
  accept(updates, view) {
    const known = this.latest.cursor.version;
    const happenings = updates.flatMap(happeningsOf).filter(({ version }) => version > known);
    if (happenings[0]?.version !== known + 1) return;
    this.latest = view;
    this.#onStep({ happenings, view });
  }

  /** @param {AbortSignal} signal */
  async #watch(signal) {
    const request = { ...this.#game, after: this.latest.cursor, includeView: true };
    /** @type {Api.Update[]} */
    const updates = [];
    for await (const { update, view, caughtUp, heartbeat } of stream("Game/WatchGame", request, signal)) {
      const position = caughtUp ?? heartbeat;
      if (position) remember("skew", Date.parse(position.time) - Date.now());
      if (update) updates.push(update);
      if (view) this.accept(updates.splice(0), view);
    }
  }

  async #poll() {
    const { updates } = await call(
      "Game/ListEvents",
      { ...this.#game, after: this.latest.cursor },
      this.#signal,
    );
    const version = updates.at(-1)?.cursor.version;
    if (version)
      this.accept(updates, (await call("Game/GetView", { ...this.#game, version }, this.#signal)).view);
    return Boolean(this.latest.ended);
  }
}

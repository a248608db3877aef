// A tournament that keeps itself up to date, and the calls that change it.

import { noteServerTime } from "../core/api/clock.js";
import { call, randomId, stream, streamAsStranger } from "../core/api/connect.js";
import { follow } from "../core/api/follow.js";
import { linked } from "../core/api/waiting.js";
import { redraw } from "../core/ui/screen.js";
import { tickWhile } from "./countdown.js";
import { nextMoment } from "./words.js";

/** @import { Some } from "../core/api/connect.js" */
/** @import { Visit } from "../core/ui/screen.js" */
/** @typedef {{ [Method in keyof Api.Calls]: Api.Calls[Method][1] extends { tournament?: Api.Tournament } ? Method : never }[keyof Api.Calls]} Change */

export class LiveTournament {
  /** Set once `watch` has returned. */
  latest = /** @type {Api.Tournament} */ ({});
  #visit;
  #request;
  #watching = new AbortController();

  /** @param {Visit} visit @param {{ tournamentId: string, whole?: boolean } | { key: string }} request With a key, as the projector. */
  constructor(visit, request) {
    this.#visit = visit;
    this.#request = request;
    tickWhile(() => nextMoment(this.latest), visit.signal);
  }

  /** Starts watching, or starts again as whoever is signed in now. @returns {Promise<this>} */
  watch() {
    this.#watching.abort();
    const { signal } = (this.#watching = linked(this.#visit.signal));
    const request = this.#request;
    return new Promise((resolve) => {
      follow(signal, async (watching) => {
        const messages =
          "key" in request
            ? streamAsStranger("Lobby/WatchProjector", request, watching)
            : stream("Lobby/WatchTournament", request, watching);
        // After a restore from a backup, a new stream begins at a lower version.
        let isFirst = true;
        for await (const { tournament } of messages) {
          if (!tournament) continue;
          if (isFirst || tournament.version >= this.latest.version) this.#show(tournament);
          isFirst = false;
          resolve(this);
        }
      }).catch(this.#visit.fail);
    });
  }

  /** @param {Api.Tournament} tournament */
  #show(tournament) {
    this.latest = tournament;
    if (tournament.serverTime) noteServerTime(tournament.serverTime);
    redraw();
  }

  /** @template {Change} Method @param {Method} method @param {Some<Api.Calls[Method][0]>} [fields] */
  async change(method, fields) {
    const request = { ...fields, tournamentId: this.latest.tournamentId, requestId: randomId() };
    const { tournament } = await call(/** @type {"Lobby/DrawHeat"} */ (method), request, this.#visit.signal);
    if (tournament && tournament.version >= this.latest.version) this.#show(tournament);
  }

  /** For a change to who takes part, which a seating that has been drawn then follows. @type {this["change"]} */
  changeField = async (method, fields) => {
    await this.change(method, fields);
    if (this.latest.nextHeat?.outdated && present(this.latest).length > 1)
      await this.change("Lobby/DrawHeat");
  };
}

/** Those whom a heat would seat now. @param {Api.Tournament} tournament */
export const present = ({ entrants }) => entrants.filter(({ absent, withdrawn }) => !absent && !withdrawn);

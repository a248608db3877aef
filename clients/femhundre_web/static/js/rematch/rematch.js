// The rematch on the final score: asking for it, the offer to the others, and everybody's answers.

import { call, randomId, stream } from "../core/api/connect.js";
import { follow } from "../core/api/follow.js";
import { wordsFor } from "../core/texts/language.js";
import { h } from "../core/ui/dom.js";
import { action, report } from "../core/ui/notice.js";
import { go, markOnScreen, redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

export class Rematch {
  #setup;
  #seat;
  #signal;
  #onOffer;
  /** @type {Api.RematchOffer | undefined} */
  #offer;

  /** @param {Api.GameSetup} setup @param {number} seat @param {AbortSignal} signal @param {() => void} onOffer Called when another player asks. */
  constructor(setup, seat, signal, onOffer) {
    this.#setup = setup;
    this.#seat = seat;
    this.#signal = signal;
    this.#onOffer = onOffer;
    follow(signal, async (watching) => {
      for await (const { offer } of stream("Lobby/WatchRematch", { gameId: setup.gameId }, watching))
        if (offer) this.#accept(offer);
    }).catch(report);
  }

  /** @param {Api.RematchOffer} offer */
  #accept(offer) {
    const before = this.#offer;
    this.#offer = offer;
    markOnScreen(offer.tableId, this.#signal);
    // Whoever comes back later to look at the old score stays there.
    if (offer.gameId && before) go(`/game/${offer.gameId}`);
    else if (offer.tableId && !before?.tableId && this.#answer === "REMATCH_ANSWER_PENDING") this.#onOffer();
    redraw();
  }

  get #answer() {
    return this.#offer?.answers[this.#seat];
  }

  /** @param {Api.RematchOffer} offer */
  #sentences({ answers, started, gameId, hostSeat }) {
    const words = t.rematchNews;
    if (started) return [gameId ? words.started : words.startedWithoutYou];
    if (this.#answer === "REMATCH_ANSWER_REMOVED") return [wordsFor("reasons", "REMOVED_FROM_TABLE")];
    /** @param {Api.RematchAnswer} answer @param {(names: string, count: number) => string} sentence */
    const about = (answer, sentence) => {
      const others = this.#setup.seats.filter((_, seat) => seat !== this.#seat && answers[seat] === answer);
      const names = new Intl.ListFormat(t.code).format(others.map(({ name }) => name));
      return names && sentence(names, others.length);
    };
    const isShort = this.#answer !== "REMATCH_ANSWER_DECLINED" && answers.includes("REMATCH_ANSWER_DECLINED");
    const host = this.#setup.seats[hostSeat ?? -1]?.name ?? words.theHost;
    return [
      this.#answer === "REMATCH_ANSWER_DECLINED" && words.youDeclined,
      about("REMATCH_ANSWER_ACCEPTED", words.accepted),
      about("REMATCH_ANSWER_DECLINED", words.declined),
      about("REMATCH_ANSWER_PENDING", words.pending),
      isShort && (hostSeat === this.#seat ? words.youMayStart : words.hostMayStart(host)),
    ].filter(Boolean);
  }

  #buttons() {
    const { tableId = "", gameId = "", started = false } = this.#offer ?? {};
    const ask = action(async () => {
      const { table } = await call(
        "Lobby/Rematch",
        { gameId: this.#setup.gameId, requestId: randomId() },
        this.#signal,
      );
      if (table.gameId) go(`/game/${table.gameId}`);
    });
    const leave = action(() => call("Lobby/LeaveTable", { tableId, requestId: randomId() }, this.#signal));
    if (started) return gameId && h("a.button.primary", { href: `#/game/${gameId}` }, t.carryOn);
    if (this.#answer === "REMATCH_ANSWER_REMOVED") return null;
    if (this.#answer === "REMATCH_ANSWER_ACCEPTED") {
      return [
        h("button", { onclick: leave }, t.withdraw),
        h("a.button.primary", { href: `#/table/${tableId}` }, t.goToTable),
      ];
    }
    return [
      this.#answer === "REMATCH_ANSWER_PENDING" && h("button", { onclick: leave }, t.decline),
      h("button.primary", { onclick: ask }, tableId ? t.acceptRematch : t.rematch),
    ];
  }

  draw() {
    const news = this.#offer?.tableId ? this.#sentences(this.#offer).join(" ") : t.rematchNews.none;
    return h("section.rematch", {}, this.#buttons(), h("p", { role: "status" }, news));
  }
}

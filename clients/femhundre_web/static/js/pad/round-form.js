// The form for one round: each seat's points, or its cards for the server to count.

import { call } from "../core/api/connect.js";
import { sleep, linked } from "../core/api/waiting.js";
import { signed } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { action, explain, isAbort } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { who } from "../scores/round.js";
import { asTapped, asWritten, CardKeys } from "./card-keys.js";
import { MOST_POINTS, readPoints, withOtherSign } from "./points.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @typedef {{ seats: { text: string, cards?: import("./card-keys.js").Tapped }[], wentOut?: number }} Draft */

const COUNT_AFTER_MS = 200;

/** @param {Api.PadRound} written @returns {Draft} */
export function draftOf({ scores, wentOut }) {
  const seats = scores.map(({ points, cards }) => ({
    text: String(points ?? ""),
    cards: cards && asTapped(cards),
  }));
  return { seats, wentOut };
}

/** Enter leads to the next field, and from the last one sends the form. @param {KeyboardEvent} event */
export function toNextField(event) {
  const field = /** @type {HTMLInputElement} */ (event.target);
  const fields = [...(field.closest("ol")?.querySelectorAll("input") ?? [])];
  const next = fields[fields.indexOf(field) + 1];
  if (event.key !== "Enter" || event.isComposing || !next) return;
  event.preventDefault();
  next.focus();
}

export class RoundForm {
  /** The seat whose cards are being tapped. @type {{ seat: number, keys: CardKeys } | undefined} */
  #tapping;
  /** As the server last counted. @type {Api.SeatScore[] | undefined} */
  #counted;
  /** @type {unknown} */
  #countError;
  #counting = new AbortController();
  #showsFaults = false;
  #setup;
  #draft;
  #signal;
  #onChange;

  /** @param {() => Api.GameSetup} setup @param {Draft} draft It is changed in place. @param {AbortSignal} signal @param {() => void} [onChange] */
  constructor(setup, draft, signal, onChange) {
    this.#setup = setup;
    this.#draft = draft;
    this.#signal = signal;
    this.#onChange = onChange;
    this.#count();
  }

  /** @returns {Api.PadRound} */
  get #written() {
    const { seats, wentOut } = this.#draft;
    const scores = seats.map(({ text, cards }, seat) =>
      cards
        ? { cards: asWritten({ ...cards, hand: seat === wentOut ? [] : cards.hand }) }
        : { points: this.#faultOf(seat) ? 0 : readPoints(text) },
    );
    return { scores, wentOut };
  }

  async #count() {
    this.#counting.abort();
    [this.#counting, this.#counted, this.#countError] = [linked(this.#signal), undefined, undefined];
    if (!this.#draft.seats.some(({ cards }) => cards)) return;
    const { signal } = this.#counting;
    try {
      await sleep(COUNT_AFTER_MS, signal);
      const request = { rules: this.#setup().rules, written: this.#written };
      this.#counted = (await call("Scoring/CountPadRound", request, signal)).scores;
    } catch (error) {
      if (!isAbort(error)) this.#countError = error;
    }
    redraw();
  }

  #changed() {
    this.#onChange?.();
    redraw();
  }

  #cardsChanged() {
    this.#count();
    this.#changed();
  }

  /** @param {number} seat */
  #faultOf(seat) {
    const { text, cards } = this.#draft.seats[seat];
    if (cards) return !cards.hand.length && seat !== this.#draft.wentOut && t.noCardsLeft;
    const points = readPoints(text);
    if (points === undefined) return text.trim() ? t.notPoints : t.noPoints;
    return Math.abs(points) > MOST_POINTS && t.tooManyPoints(MOST_POINTS);
  }

  /** @param {number} seat */
  #tap(seat) {
    const cards = (this.#draft.seats[seat].cards ??= { laid: [], hand: [], pilePenalties: 0 });
    this.#tapping = { seat, keys: new CardKeys(cards, this.#setup().rules, () => this.#cardsChanged()) };
    this.#cardsChanged();
  }

  /** @param {number} seat @param {boolean} keepsCards */
  #stopTapping(seat, keepsCards) {
    if (!keepsCards) this.#draft.seats[seat].cards = undefined;
    if (!keepsCards && this.#draft.wentOut === seat) this.#draft.wentOut = undefined;
    this.#tapping = undefined;
    this.#cardsChanged();
  }

  /** Leaves the keys for the list of seats. False if that was shown already. */
  back() {
    if (!this.#tapping) return false;
    const { seat, keys } = this.#tapping;
    const { laid, hand, pilePenalties } = keys.cards;
    this.#stopTapping(seat, laid.length + hand.length + pilePenalties > 0 || this.#draft.wentOut === seat);
    return true;
  }

  /** @param {number} seat */
  #sum(seat) {
    const score = this.#counted?.[seat];
    if (!score) return "";
    const parts = [score.laid, -score.inHand, score.bonus, -score.penalties];
    return parts.flatMap((part, at) => (part ? `${t.parts[at]} ${signed(part)}` : [])).join(" · ");
  }

  /** @param {number} seat */
  #countedPoints(seat) {
    return this.#counted ? signed(this.#counted[seat].points) : "…";
  }

  /** @param {{ seat: number, keys: CardKeys }} tapping */
  #keys({ seat, keys }) {
    const { seats } = this.#setup();
    const setOut = (/** @type {boolean} */ isOut) => {
      this.#draft.wentOut = isOut ? seat : undefined;
      this.#cardsChanged();
    };
    const next = this.#draft.seats.findIndex(({ text, cards }) => !text && !cards);
    const onward = () => (this.back(), next >= 0 && this.#tap(next));
    return h(
      "div.pad-cards",
      { key: seat },
      h("h3", {}, who(seats, seat), h("output", {}, this.#countedPoints(seat))),
      keys.draw(this.#draft.wentOut === seat, setOut),
      h(
        "small.pad-sum",
        { role: "status", class: Boolean(this.#countError) && "loss" },
        this.#countError ? explain(this.#countError) : this.#sum(seat),
      ),
      h(
        "footer",
        {},
        h("button", { onclick: () => this.#stopTapping(seat, false) }, t.typeInstead),
        h("button.primary", { onclick: onward }, next < 0 ? t.done : t.nextPlayer),
      ),
    );
  }

  /** @param {Draft["seats"][number]} entry @param {number} seat */
  #row(entry, seat) {
    const { seats } = this.#setup();
    const { name } = seats[seat];
    const fault = this.#showsFaults && this.#faultOf(seat);
    const type = (/** @type {string} */ text) => ((entry.text = text), this.#changed());
    const input = h("input", {
      value: entry.text,
      inputmode: "numeric",
      enterkeyhint: seat + 1 < seats.length ? "next" : "done",
      autocomplete: "off",
      autofocus: seat === 0 && !entry.text,
      "aria-label": `${t.scores}: ${name}`,
      "aria-invalid": Boolean(fault),
      oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => type(target.value),
      onkeydown: toNextField,
    });
    const sign = {
      type: "button",
      "aria-label": `${t.otherSign}: ${name}`,
      // The field keeps the focus, so the keypad stays up.
      onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
      onclick: (/** @type {{ currentTarget: HTMLElement }} */ { currentTarget }) => {
        type(withOtherSign(entry.text));
        currentTarget.parentElement?.querySelector("input")?.focus();
      },
    };
    const points = readPoints(entry.text);
    const note = entry.cards
      ? this.#sum(seat)
      : /\d\s*\D\s*\d/.test(entry.text) && points !== undefined && `= ${signed(points)}`;
    const cards = {
      type: "button",
      "aria-label": `${t.countCards}: ${name}`,
      onclick: () => this.#tap(seat),
    };
    return h(
      "li",
      { key: seat },
      who(seats, seat),
      entry.cards ? h("output", {}, this.#countedPoints(seat)) : [h("button", sign, "±"), input],
      h("button", cards, t.cardsKey),
      fault ? h("small.loss", { role: "alert" }, fault) : note && h("small", {}, note),
    );
  }

  /**
   * @param {(written: Api.PadRound, points?: number[]) => unknown} save The points are unset if cards have not been counted.
   * @param {Content} note @param {Content} buttons Beside the one that saves.
   */
  draw(save, note, buttons) {
    if (this.#tapping) return this.#keys(this.#tapping);
    const onsubmit = action(async (/** @type {HTMLFormElement} */ form) => {
      this.#showsFaults = true;
      const faulty = this.#draft.seats.findIndex((_, seat) => this.#faultOf(seat));
      if (faulty >= 0) return form.querySelectorAll("li")[faulty].querySelector("input")?.focus();
      if (this.#countError) {
        const error = this.#countError;
        this.#count();
        throw error;
      }
      const written = this.#written;
      const points = written.scores.map(({ points }, seat) => points ?? this.#counted?.[seat].points);
      await save(written, points.every((each) => each !== undefined) ? points : undefined);
    });
    return h(
      "form.pad-round",
      { onsubmit },
      note,
      h(
        "ol",
        {},
        this.#draft.seats.map((entry, seat) => this.#row(entry, seat)),
      ),
      h("footer", {}, buttons, h("button.primary", {}, t.save)),
    );
  }
}

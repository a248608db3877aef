// Table talk: what was just said floats over the felt, and a dialog holds the rest, the phrases and the mutes.

import { call, randomId } from "../core/api/connect.js";
import { recall, remember } from "../core/api/stored.js";
import { avatar } from "../core/ui/avatar.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { checkbox } from "../core/ui/fields.js";
import { floating } from "../core/ui/floating.js";
import { action, announce, report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

const SHOWN_MS = 7000;
// More would cover the melds on a phone.
const MOST_SHOWN = 1;
const MOST_KEPT = 50;
const MOST_MUTES = 200;
const LONGEST_TEXT = 200;
const EVERYONE = "*";

/** The ids of the players whom this browser has muted, or EVERYONE. @returns {string[]} */
function mutes() {
  return recall("muted") ?? [];
}

/** @param {string} label @param {string} who */
function muteBox(label, who) {
  const checked = mutes().includes(who);
  const onchange = () => {
    const others = mutes().filter((each) => each !== who);
    remember("muted", checked ? others : [...others, who].slice(-MOST_MUTES));
    redraw();
  };
  return checkbox(label, { checked, onchange });
}

/** Undefined for a phrase that this page does not know. @param {Api.Remark} remark */
function wordsOf({ phrase, text }) {
  return text ?? /** @type {Record<string, string | undefined>} */ (t.phrases)[phrase ?? ""];
}

export class Talk {
  #view;
  #signal;
  /** @type {Api.Remark[]} */
  #remarks = [];
  /** @type {Set<Api.Remark>} */
  #floating = new Set();
  /** @type {Set<Api.Remark>} */
  #unread = new Set();
  #isOpen = false;
  #draft = "";
  #sending = Promise.resolve();

  /** @param {Api.View} view @param {Api.Remark[]} earlier @param {AbortSignal} signal @param {number} [unreadAfter] A time. */
  constructor(view, earlier, signal, unreadAfter = Infinity) {
    this.#view = view;
    this.#signal = signal;
    this.#remarks = earlier;
    announce([this.#muteNote()].filter(Boolean));
    const unanswered = earlier.slice(earlier.findLastIndex(({ seat }) => seat === view.seat) + 1);
    this.#unread = new Set(unanswered.filter(({ time }) => Date.parse(time) > unreadAfter));
  }

  /** @param {Api.Remark[]} remarks Some may have been heard before. */
  hear(remarks) {
    for (const remark of remarks) {
      if (this.#remarks.some(({ remarkId }) => remarkId === remark.remarkId)) continue;
      this.#remarks = [...this.#remarks, remark].slice(-MOST_KEPT);
      if (!this.#isOpen && remark.seat !== this.#view.seat) this.#unread.add(remark);
      this.#floating.add(remark);
      setTimeout(() => this.#floating.delete(remark) && redraw(), SHOWN_MS);
      redraw();
    }
  }

  /** @param {number} seat */
  #isMuted(seat) {
    const { playerId } = this.#view.setup.seats[seat];
    return seat !== this.#view.seat && mutes().some((who) => who === EVERYONE || who === playerId);
  }

  /** @param {Iterable<Api.Remark>} remarks */
  #audible(remarks) {
    return [...remarks].filter((remark) => wordsOf(remark) && !this.#isMuted(remark.seat));
  }

  /** @param {Api.Remark} remark */
  #line(remark) {
    const { seats } = this.#view.setup;
    const words = [h("bdi.speaker", {}, seats[remark.seat].name), " ", h("bdi", {}, wordsOf(remark))];
    return h("p.remark", { key: remark.remarkId }, avatar(seats, remark.seat), h("span", {}, words));
  }

  /** @param {{ phrase?: Api.Phrase, text?: string }} words */
  async #say(words) {
    const request = { gameId: this.#view.setup.gameId, requestId: randomId(), ...words };
    const { remark } = await call("Game/Say", request, this.#signal);
    if (remark) this.hear([remark]);
  }

  /** The field is emptied at once, for the next line. Text that is refused goes back into it. @param {Event} event */
  #sendDraft = (event) => {
    event.preventDefault();
    const text = this.#draft;
    if (!text.trim()) return;
    this.#draft = "";
    redraw();
    this.#sending = this.#sending
      .then(() => this.#say({ text }))
      .catch((error) => {
        this.#draft = `${text} ${this.#draft}`.trimEnd();
        report(error);
      });
  };

  /** A mute outlasts the game, so it is said who has one. Empty if nobody here does. */
  #muteNote() {
    const { setup } = this.#view;
    const names = setup.seats
      .filter(({ playerId }, seat) => playerId && this.#isMuted(seat))
      .map(({ name }) => name);
    return names.length ? t.youHaveMuted(new Intl.ListFormat(t.code).format(names)) : "";
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.#isOpen = isOpen;
    this.#unread.clear();
    redraw();
  }

  /** Null where there is nobody to talk to. */
  button() {
    if (this.#view.setup.seats.filter(({ playerId }) => playerId).length < 2) return null;
    const note = this.#muteNote();
    const looks = [this.#audible(this.#unread).length > 0 && "unread", note && "muted"];
    return h(
      "button.quiet.talk",
      { class: looks, title: note || undefined, onclick: () => this.#setOpen(true) },
      t.talk,
    );
  }

  #composer() {
    const phrases = Object.entries(t.phrases).map(([phrase, words]) => {
      const onclick = action(async () => {
        await this.#say({ phrase: /** @type {Api.Phrase} */ (phrase) });
        this.#setOpen(false);
      });
      return h("button", { onclick }, words);
    });
    const field = h("input", {
      "aria-label": t.message,
      placeholder: t.message,
      maxlength: LONGEST_TEXT,
      autocomplete: "off",
      enterkeyhint: "send",
      value: this.#draft,
      oninput: (/** @type {Event} */ event) => {
        this.#draft = /** @type {HTMLInputElement} */ (event.target).value;
        redraw();
      },
    });
    return [
      this.#view.setup.private &&
        h("form.say", { onsubmit: this.#sendDraft }, field, h("button.primary", {}, t.send)),
      h("div.phrases", {}, phrases),
    ];
  }

  #dialog() {
    const { seat: own, setup } = this.#view;
    const lines = this.#audible(this.#remarks).map((remark) => this.#line(remark));
    const history = h("div", {}, lines.length ? lines : h("small", {}, t.nothingSaid));
    const others = setup.seats.filter(({ playerId }, seat) => playerId && seat !== own);
    return dialog(
      t.tableTalk,
      () => this.#setOpen(false),
      h("div.remarks", { role: "log", tabindex: 0, "aria-label": t.tableTalk }, history),
      own !== undefined && this.#composer(),
      h(
        "details",
        {},
        h("summary", {}, this.#muteNote() || t.mute),
        others.map(({ name, playerId }) => muteBox(t.muteOne(name), playerId)),
        muteBox(t.muteAll, EVERYONE),
      ),
    );
  }

  draw() {
    const shown = this.#isOpen ? [] : this.#audible(this.#floating).slice(-MOST_SHOWN);
    const lines = shown.map((remark) => this.#line(remark));
    const bubbles = lines.length > 0 && h("div.bubbles", floating(), lines);
    return [h("div", { "aria-live": "polite" }, bubbles), this.#isOpen && this.#dialog()];
  }
}

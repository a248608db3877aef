// The player's name, with one suggested so that nobody has to type before playing.

import { playAs, player } from "../api/player.js";
import { t } from "../texts/language.js";
import { h } from "./dom.js";

const pick = (/** @type {string[]} */ words) => words[Math.floor(Math.random() * words.length)];
const suggested = t.suggestedNames.map(pick).join(" ");

export class NameField {
  /** @type {{ text: string, over?: string } | undefined} What was typed, and the name that it was to replace. */
  #typed;

  /** It follows the player's name, so that a page that stays open never changes that back. */
  get #name() {
    if (this.#typed?.over !== player()?.name) this.#typed = undefined;
    return this.#typed?.text ?? player()?.name ?? suggested;
  }

  get value() {
    return this.#name.trim();
  }

  draw() {
    const oninput = (/** @type {{ target: HTMLInputElement }} */ event) =>
      (this.#typed = { text: event.target.value, over: player()?.name });
    const input = h("input", { value: this.#name, oninput, required: true, autocomplete: "nickname" });
    return h("label.name-field", {}, t.yourName, input);
  }

  /** @param {AbortSignal} signal */
  save(signal) {
    return playAs(this.value, signal);
  }
}

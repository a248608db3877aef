// The player's name, with one suggested so that nobody has to type before playing.

import { playAs, player } from "../api/player.js";
import { t } from "../texts/language.js";
import { h } from "./dom.js";

const pick = (/** @type {string[]} */ words) => words[Math.floor(Math.random() * words.length)];
const suggested = t.suggestedNames.map(pick).join(" ");

export class NameField {
  #name = player()?.name ?? suggested;

  get value() {
    return this.#name.trim();
  }

  draw() {
    const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => (this.#name = event.target.value);
    const input = h("input", { value: this.#name, oninput, required: true, autocomplete: "nickname" });
    return h("label.name-field", {}, t.yourName, input);
  }

  /** @param {AbortSignal} signal */
  save(signal) {
    return playAs(this.value, signal);
  }
}

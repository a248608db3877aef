// The form for house rules: a preset, and the rest folded away. Its fields follow the server's table of rules.

import { settings, withDefaults } from "../core/api/settings.js";
import { recall, remember } from "../core/api/stored.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { redraw } from "../core/ui/screen.js";
import { applies, differences, presetOf } from "./differences.js";
import { t } from "./texts.js";

/** @import { HouseRule } from "../core/api/settings.js" */
/** @typedef {{ target: HTMLInputElement }} Input */

export class RulesForm {
  #presetsChosen = 0;

  /** @param {Partial<Api.Rules>} [rules] Unset for those that the host chose last. */
  constructor(rules = recall("houseRules")) {
    this.rules = withDefaults(rules);
  }

  remember() {
    remember("houseRules", this.rules);
  }

  /** @param {Partial<Api.Rules>} rules */
  #set(rules) {
    this.rules = withDefaults(rules);
    redraw();
  }

  /** @param {HouseRule} rule */
  #number({ name, min, max }) {
    const oninput = (/** @type {Input} */ { target }) =>
      target.validity.valid && this.#set({ ...this.rules, [name]: target.valueAsNumber });
    // The browser can point to a wrong value only if it shows.
    const oninvalid = (/** @type {Input} */ { target }) =>
      target.closest("details")?.toggleAttribute("open", true);
    const field = { type: "number", inputmode: "numeric", min, max, required: true, oninput, oninvalid };
    const state = { value: String(this.rules[name]), disabled: !applies(name, this.rules) };
    // The key makes a preset replace a half-typed value too.
    return h("label", { key: this.#presetsChosen }, t.labels[name], h("input", { ...field, ...state }));
  }

  /** @param {HouseRule} rule */
  #switch({ name }) {
    const onchange = (/** @type {Input} */ { target }) =>
      this.#set({ ...this.rules, [name]: target.checked });
    return checkbox(t.labels[name], { checked: this.rules[name], onchange });
  }

  /** @param {(keyof Api.Rules)[]} [omitted] Rules that the caller decides. */
  draw(omitted = []) {
    const preset = presetOf(this.rules, omitted) ?? "own";
    const choices = [...new Set([...Object.keys(settings.presets), preset])];
    const onchange = (/** @type {Input} */ { target }) => {
      this.#presetsChosen++;
      this.#set(settings.presets[target.value]);
    };
    const order = Object.keys(t.labels);
    const rows = settings.houseRules
      .filter(({ name }) => !omitted.includes(name))
      .sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
    return h(
      "div.rules-form",
      {},
      h(
        "label",
        {},
        t.rules,
        select(
          { value: preset, onchange },
          choices.map((name) => [name, t.presets[name]]),
        ),
      ),
      h(
        "details",
        {},
        h("summary", {}, t.changeRules),
        h(
          "div",
          {},
          rows.map((rule) => (rule.max === undefined ? this.#switch(rule) : this.#number(rule))),
        ),
      ),
      // Below the fields, so that they stay in place as it grows.
      preset !== "norwegian" && h("p", {}, differences(this)),
    );
  }
}

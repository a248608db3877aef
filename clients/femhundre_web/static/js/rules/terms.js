// A table's terms as a form: seats, clock, hints and house rules.

import { randomId } from "../core/api/connect.js";
import { recall, remember } from "../core/api/stored.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { clockInWords, CLOCKS } from "./clocks.js";
import { RulesForm } from "./form.js";
import { t } from "./texts.js";

export const SIZES = [2, 3, 4, 5, 6, 7, 8];

export class TermsForm {
  #rules;
  #noHints;

  /** @param {Api.Table} [table] Unset for a new table, which begins as the host's last. */
  constructor(table) {
    this.#rules = new RulesForm(table?.rules);
    this.#noHints = table ? table.noHints : recall("noHints");
  }

  /** @param {number} seats @param {number} turnSeconds */
  draw(seats, turnSeconds) {
    /** @type {[number, string][]} */
    const sizes = SIZES.map((size) => [size, String(size)]);
    /** @type {[number, string][]} */
    const clocks = [...new Set([...CLOCKS, turnSeconds])].map((seconds) => [seconds, clockInWords(seconds)]);
    return [
      h(
        "div.fields",
        {},
        h("label", {}, t.seats, select({ name: "seats", value: seats }, sizes)),
        h("label", {}, t.turnClock, select({ name: "turnSeconds", value: turnSeconds }, clocks)),
      ),
      this.#rules.draw(),
      checkbox(t.allowHints, { name: "hints", checked: !this.#noHints }),
    ];
  }

  /** Gives the fields of a request, and remembers the choice. @param {FormData} form */
  submit(form) {
    const [seats, turnSeconds] = [Number(form.get("seats")), Number(form.get("turnSeconds"))];
    const noHints = !form.has("hints");
    this.#rules.remember();
    remember("noHints", noHints);
    return { seats, turnSeconds, noHints, rules: this.#rules.rules, requestId: randomId() };
  }
}

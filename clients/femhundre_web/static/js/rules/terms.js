// A table's terms (seats, clock and house rules), in words and as a form.

import { randomId } from "../core/api/connect.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { t } from "./texts.js";

/** @typedef {{ rules: Api.Rules, turnSeconds: number }} Terms */

export const SIZES = [2, 3, 4, 5, 6, 7, 8];
const CLOCKS = [0, 15, 30, 60, 120, 300];
export const STANDARD = {
  target: 500,
  pilePenalty: 50,
  highAce: 15,
  firstTurnUpcard: false,
  openPile: false,
  meldFromPile: false,
};

/** The target, the clock, and whatever differs from the standard rules. @param {Terms} terms */
export function describeRules({ rules, turnSeconds }) {
  return [
    t.firstTo(rules.target),
    t.clock(turnSeconds),
    rules.pilePenalty !== STANDARD.pilePenalty && `${t.pilePenalty}: ${rules.pilePenalty}`,
    rules.highAce !== STANDARD.highAce && `${t.highAce}: ${rules.highAce}`,
    rules.firstTurnUpcard && t.firstTurnUpcard,
    rules.openPile && t.openPile,
    !!rules.meldFromPile && t.meldFromPile,
  ].filter((words) => words !== false);
}

/** @param {number} seats @param {Terms} terms */
export function termsFields(seats, { rules, turnSeconds }) {
  /** @param {"target" | "pilePenalty" | "highAce"} name @param {number} min @param {number} max */
  const number = (name, min, max) =>
    h(
      "label",
      {},
      t[name],
      h("input", { type: "number", name, min, max, required: true, value: rules[name] }),
    );
  /** @type {[number, string][]} */
  const sizes = SIZES.map((size) => [size, String(size)]);
  /** @type {[number, string][]} */
  const clocks = [...new Set([...CLOCKS, turnSeconds])].map((seconds) => [seconds, t.clock(seconds)]);
  return [
    h(
      "div.fields",
      {},
      h("label", {}, t.seats, select({ name: "seats", value: seats }, sizes)),
      h("label", {}, t.turnClock, select({ name: "turnSeconds", value: turnSeconds }, clocks)),
    ),
    h(
      "fieldset",
      {},
      h("legend", {}, t.houseRules),
      h(
        "div.fields",
        {},
        number("target", 50, 2000),
        number("pilePenalty", 0, 200),
        number("highAce", 5, 50),
      ),
      checkbox(t.firstTurnUpcard, { name: "firstTurnUpcard", checked: rules.firstTurnUpcard }),
      checkbox(t.openPile, { name: "openPile", checked: rules.openPile }),
      checkbox(t.meldFromPile, { name: "meldFromPile", checked: !!rules.meldFromPile }),
    ),
  ];
}

/** @param {FormData} form */
export function readTerms(form) {
  const number = (/** @type {string} */ name) => Number(form.get(name));
  const rules = {
    target: number("target"),
    pilePenalty: number("pilePenalty"),
    highAce: number("highAce"),
    firstTurnUpcard: form.has("firstTurnUpcard"),
    openPile: form.has("openPile"),
    meldFromPile: form.has("meldFromPile"),
  };
  return { seats: number("seats"), turnSeconds: number("turnSeconds"), rules, requestId: randomId() };
}

// How a table differs from the usual, in words.

import { settings, withDefaults } from "../core/api/settings.js";
import { clockInWords } from "./clocks.js";
import { t } from "./texts.js";

/** @typedef {{ rules: Api.Rules, turnSeconds: number, noHints?: boolean }} Terms */

/** Whether the rule has any effect, given the others. @param {keyof Api.Rules} name @param {Api.Rules} rules */
export function applies(name, rules) {
  return !(name === "target" && rules.rounds) && !(name === "jokerPoints" && !rules.jokers);
}

/** The rules that apply and differ from their defaults. @param {Api.Rules} rules */
export function changedRules(rules) {
  const changed = settings.houseRules.filter((rule) => rules[rule.name] !== rule.default);
  return changed.map(({ name }) => name).filter((name) => applies(name, rules));
}

/** The preset that has these rules, if any. @param {Api.Rules} rules @param {(keyof Api.Rules)[]} [ignored] */
export function presetOf(rules, ignored = []) {
  const compared = settings.houseRules.filter(({ name }) => applies(name, rules) && !ignored.includes(name));
  return Object.keys(settings.presets).find((preset) =>
    compared.every(({ name }) => rules[name] === withDefaults(settings.presets[preset])[name]),
  );
}

/** @param {Api.Rules} rules */
export const goal = (rules) => (rules.rounds ? t.roundCount(rules.rounds) : t.firstTo(rules.target));

/** @param {{ rules: Api.Rules, noHints?: boolean }} terms */
export function differences({ rules, noHints }) {
  const clauses = changedRules(rules).map((name) => t.clauses[name](Number(rules[name])));
  if (noHints) clauses.push(t.noHintsClause);
  return clauses.length ? t.differs(new Intl.ListFormat(t.code).format(clauses)) : t.usualRules;
}

/** For a line in a list. @param {Terms} terms */
export function inBrief({ rules, turnSeconds, noHints }) {
  const preset = presetOf(rules, ["target", "rounds"]);
  const kind = preset === "norwegian" ? "" : t.presetRules[preset ?? "own"];
  return [goal(rules), clockInWords(turnSeconds), kind, noHints && t.noHints].filter(Boolean).join(" · ");
}

// What the server tells every page: its address, and its table of house rules.

import { SETTINGS } from "../bundled.js";

/** @typedef {{ name: keyof Api.Rules, default: number | boolean, min?: number, max?: number }} HouseRule */

// The rules are named in snake case there, and in camel case in the API's JSON.
const inCamelCase = (/** @type {string} */ name) => name.replace(/_(.)/g, (_, next) => next.toUpperCase());

/**
 * Each preset says how it differs from the defaults.
 * @type {{ publicUrl: string, houseRules: HouseRule[], presets: Record<string, Partial<Api.Rules>> }}
 */
export const settings = JSON.parse(JSON.stringify(SETTINGS).replace(/"[a-z_]+"/g, inCamelCase));

/** @param {Partial<Api.Rules>} [rules] @returns {Api.Rules} */
export function withDefaults(rules) {
  const defaults = Object.fromEntries(settings.houseRules.map((rule) => [rule.name, rule.default]));
  return /** @type {Api.Rules} */ ({ ...defaults, ...rules });
}

// What the server tells every page at the start: its address, and its table of house rules.

/** @typedef {{ name: keyof Api.Rules, default: number | boolean, min?: number, max?: number }} HouseRule */

export const settings = {
  publicUrl: "",
  /** @type {HouseRule[]} */
  houseRules: [],
  /** How each differs from the defaults. @type {Record<string, Partial<Api.Rules>>} */
  presets: {},
};

export async function loadSettings() {
  const text = await (await fetch("settings.json")).text();
  // The rules are named in snake case there, and in camel case in the API's JSON.
  const inCamelCase = (/** @type {string} */ name) => name.replace(/_(.)/g, (_, next) => next.toUpperCase());
  Object.assign(settings, JSON.parse(text.replace(/"[a-z_]+"/g, inCamelCase)));
}

/** @param {Partial<Api.Rules>} [rules] @returns {Api.Rules} */
export function withDefaults(rules) {
  const defaults = Object.fromEntries(settings.houseRules.map((rule) => [rule.name, rule.default]));
  return /** @type {Api.Rules} */ ({ ...defaults, ...rules });
}

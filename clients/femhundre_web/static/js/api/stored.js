// What the browser remembers. Where storage is forbidden, it lasts until the tab closes.

/** @type {Map<string, unknown>} */
const fallback = new Map();

/** @param {string} key @returns {any} */
export function recall(key) {
  try {
    return fallback.get(key) ?? JSON.parse(localStorage.getItem(`femhundre.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  try {
    localStorage.setItem(`femhundre.${key}`, JSON.stringify(value));
  } catch {
    fallback.set(key, value);
  }
}

/** Calls back when another tab changes the key. @param {string} key @param {() => void} changed @param {AbortSignal} [signal] */
export function onChange(key, changed, signal) {
  addEventListener("storage", (event) => event.key === `femhundre.${key}` && changed(), { signal });
}

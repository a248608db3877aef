// Values in localStorage. Where that is blocked, they are kept in memory until the tab closes.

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

/** @param {string} key */
export function forget(key) {
  fallback.delete(key);
  try {
    localStorage.removeItem(`femhundre.${key}`);
  } catch {
    // It was only in memory.
  }
}

/** The rest of each key that begins with the prefix. @param {string} prefix */
export function keysAfter(prefix) {
  const keys = [...fallback.keys()].map((key) => `femhundre.${key}`);
  try {
    keys.push(...Object.keys(localStorage));
  } catch {
    // All are in memory.
  }
  const start = `femhundre.${prefix}`;
  return keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
}

/** Calls back when another tab changes the key. @param {string} key @param {() => void} changed @param {AbortSignal} [signal] */
export function onChange(key, changed, signal) {
  addEventListener("storage", (event) => event.key === `femhundre.${key}` && changed(), { signal });
}

// Points as people type them.

export const MOST_POINTS = 5000;

/**
 * Reads "35", "−20" with any dash, "20-", "45,0", "35 p" or a sum such as "60+50-15".
 * @param {string} text @returns {number | undefined} Undefined for anything else.
 */
export function readPoints(text) {
  if (text.length > 100) return undefined;
  const plain = text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[\p{Pd}−÷]/gu, "-")
    .replace(/\s*([+-])\s*/g, "$1")
    .trim()
    .replace(/(\d)([.,]0?)?\s*(p|pts|points?|poeng)?$/i, "$1")
    .replace(/^(\d+)-$/, "-$1");
  if (!/^[+-]?\d+([+-]\d+)*$/.test(plain)) return undefined;
  return plain.split(/(?=[+-])/).reduce((sum, term) => sum + Number(term), 0);
}

/** For the key that an iPhone's keypad lacks. @param {string} text */
export function withOtherSign(text) {
  const points = readPoints(text);
  if (points) return String(-points);
  return text.startsWith("-") ? text.slice(1) : `-${text}`;
}

// Tells apart players whose names are the same or look alike, just as femhundre_log/files/names.py does.

import { t } from "../texts/language.js";

// After each Latin letter, the digits and the Latin, Cyrillic and Greek letters that pass for it in either case.
export const LOOK_ALIKES =
  "aаαɑ bвβь cсς dԁ eеε hнһη jј kкκ l1i|ıіӏι mмμ oо0οø pрρ sѕ tтτ vѵ wԝ xхχ yуүυγ zζ nν";
const AS_LATIN = new Map(
  LOOK_ALIKES.split(" ").flatMap(([latin, ...others]) => others.map((other) => [other, latin])),
);
const ID_DIGITS = 4;
export const ERASED_NAME = "(erased)";
const MARKS = ["erased", "slettet", "bot"];

/** The server names an erased player in English. @param {string} name */
export const shownName = (name) => (name === ERASED_NAME ? t.erasedName : name);

/** @param {{ name?: string, botPlayer?: boolean }} player */
const markedName = ({ name = "", botPlayer }) => shownName(name) + (botPlayer ? " (bot)" : "");

/** A name in which anything looks like "(bot)" or "(erased)" loses its brackets. @param {string} name */
function withoutMarks(name) {
  const bracketed = [...name.matchAll(/\p{Ps}([^\p{Ps}\p{Pe}]*)\p{Pe}/gu)].map(([, text]) =>
    appearance(text),
  );
  const hasMark = MARKS.some((mark) => bracketed.includes(appearance(mark)));
  return hasMark ? name.replace(/[\p{Ps}\p{Pe}\s]+/gu, " ").trim() : name;
}

/** What is left of a name at a glance: no case, accents, spaces, punctuation or choice of script. @param {string} name */
function appearance(name) {
  const letters = [...name.normalize("NFKD").toLowerCase()].map((each) => AS_LATIN.get(each) ?? each);
  return letters
    .join("")
    .replace(/[^\p{L}\p{N}\p{S}]|[\u115f\u1160\u2800]/gu, "")
    .replaceAll("rn", "m");
}

/** @param {string[]} names @param {(at: number) => string} mark */
function toldApart(names, mark) {
  // Again and again, since somebody may be called what another has just become.
  for (let shown = names; ;) {
    const looks = shown.map((name) => (name ? appearance(name) : undefined));
    const isShared = (/** @type {number} */ at) => looks.indexOf(looks[at]) !== looks.lastIndexOf(looks[at]);
    const next = names.map((name, at) => (name && isShared(at) ? `${name} ${mark(at)}` : shown[at]));
    if (next.every((name, at) => name === shown[at])) return shown;
    shown = next;
  }
}

/** Names that look alike get the start of their player's id: "Kari #3fa9". @param {{ playerId: string, name: string, botPlayer?: boolean }[]} standings */
export function standingNames(standings) {
  return toldApart(standings.map(markedName), (at) => `#${standings[at].playerId.slice(0, ID_DIGITS)}`);
}

/**
 * A reviver for the server's JSON. At every table and in every game, names that look alike get their seat's
 * number, counted from 1: "Kari (2)". A marked bot gets "(bot)". So no screen has to remember to do it.
 * @param {string} key @param {any} value
 */
export function withSeatNames(key, value) {
  if (key !== "seats" || !Array.isArray(value)) return value;
  const occupants = value.map((seat) => seat.occupant ?? seat);
  const names = occupants.map(({ name = "", erased, botPlayer }) =>
    markedName({ name: erased ? name : withoutMarks(name), botPlayer }),
  );
  toldApart(names, (seat) => `(${seat + 1})`).forEach((name, seat) => {
    if (!name) return;
    occupants[seat].name = name;
    // The reader may switch language while the game is shown.
    const get = () => name.replace(/^\(.*?\)/, t.erasedName);
    if (occupants[seat].erased) Object.defineProperty(occupants[seat], "name", { get });
  });
  return value;
}

/** A seat of a score pad whose name has been removed is called by its number. @param {Api.GameSetup} setup */
export function withNamelessSeats(setup) {
  if (setup.origin !== "ORIGIN_REAL_CARDS") return setup;
  setup.seats.forEach((occupant, seat) => {
    if (!occupant.name) Object.defineProperty(occupant, "name", { get: () => t.nameless(seat + 1) });
  });
  return setup;
}

/** @param {Api.Occupant[]} seats */
export const lineUp = (seats) => seats.map(({ name }, seat) => name || t.nameless(seat + 1)).join(", ");

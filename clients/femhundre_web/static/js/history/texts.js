import { translated } from "../core/texts/language.js";

const en = {
  averageRound: "Average round",
  roundsGoneOut: "Rounds gone out",
  pilePenalties: "Pile penalties",
  noHistory: "No finished games yet.",
  won: "Won",
  /** @param {number} place @param {number} seats */
  place: (place, seats) => `Place ${place} of ${seats}`,
};

/** @type {typeof en} */
const nb = {
  averageRound: "Snitt per runde",
  roundsGoneOut: "Runder gått ut",
  pilePenalties: "Straffer for haugen",
  noHistory: "Ingen ferdige spill ennå.",
  won: "Vant",
  place: (place, seats) => `Nr. ${place} av ${seats}`,
};

export const t = translated({ en, nb });

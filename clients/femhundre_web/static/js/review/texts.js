import { counted } from "../core/texts/formats.js";
import { translated } from "../core/texts/language.js";

/** @param {number} sum @param {number} count @param {string} language */
const average = (sum, count, language) =>
  (sum / count).toLocaleString(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

const en = {
  /** @param {number} move @param {number} moves */
  moveOf: (move, moves) => `Step ${move} of ${moves}`,
  goToRound: "Go to round",
  previousRound: "Previous round",
  previousMove: "Previous move",
  nextMove: "Next move",
  playReplay: "Play",
  pause: "Pause",
  downloadLog: "Download the log",
  downloadLogBriefly: "Log ↓",

  whose: "Whose play",
  working: "Going through the decisions",
  tryAgain: "Try again",
  noDecisions: "This seat made no decisions that can be judged.",
  /** @param {number} decisions */
  flawless: (decisions) => `No clear mistake in ${counted(decisions, "decision", "decisions")}.`,
  /** @param {Api.Review} review */
  summary: ({ mistakes, decisions, pointsLost }) =>
    `${counted(mistakes, "mistake", "mistakes")} in ${counted(decisions, "decision", "decisions")}: ` +
    `${average(pointsLost, decisions, "en")} points lost a decision.`,
  method:
    "Each decision is judged by what the player could know then, not by the hidden cards. " +
    "The points are what the better move gains on the others in that round, on average.",
  /** @type {Record<string, string>} */
  kinds: {
    MOMENT_KIND_PICKUP: "pickup",
    MOMENT_KIND_LAYING: "laying",
    MOMENT_KIND_DISCARD: "discard",
  },
  /** @param {number} points */
  cost: (points) => `−${points} points`,
  hand: "Hand",
  played: "Played",
  better: "Better",
  show: "Show on the table",
  moves: {
    draw: "draw from the stock",
    /** @param {string} card */
    take: (card) => `take ${card}`,
    /** @param {number} count */
    takePile: (count) => `take the whole pile (${count})`,
    /** @param {string} cards */
    meld: (cards) => `lay ${cards}`,
    /** @param {string} cards @param {number} meld */
    layOff: (cards, meld) => `add ${cards} to meld ${meld}`,
    /** @param {string} card */
    discard: (card) => `discard ${card}`,
  },
};

/** @type {typeof en} */
const nb = {
  moveOf: (move, moves) => `Steg ${move} av ${moves}`,
  goToRound: "Gå til runde",
  previousRound: "Forrige runde",
  previousMove: "Forrige trekk",
  nextMove: "Neste trekk",
  playReplay: "Spill av",
  pause: "Pause",
  downloadLog: "Last ned loggen",
  downloadLogBriefly: "Logg ↓",

  whose: "Hvem sitt spill",
  working: "Går gjennom valgene",
  tryAgain: "Prøv igjen",
  noDecisions: "Denne spilleren tok ingen valg som kan vurderes.",
  flawless: (decisions) => `Ingen klare feil på ${decisions} valg.`,
  summary: ({ mistakes, decisions, pointsLost }) =>
    `${mistakes} feil på ${decisions} valg: ${average(pointsLost, decisions, "nb")} poeng tapt per valg.`,
  method:
    "Hvert valg er vurdert ut fra det spilleren kunne vite da, ikke ut fra de skjulte kortene. " +
    "Poengene er det et bedre trekk i snitt tjener inn på de andre i den runden.",
  kinds: {
    MOMENT_KIND_PICKUP: "trekking",
    MOMENT_KIND_LAYING: "utlegg",
    MOMENT_KIND_DISCARD: "kast",
  },
  cost: (points) => `−${points} poeng`,
  hand: "Hånd",
  played: "Spilt",
  better: "Bedre",
  show: "Vis på bordet",
  moves: {
    draw: "trekke fra bunken",
    take: (card) => `ta ${card}`,
    takePile: (count) => `ta hele kastehaugen (${count})`,
    meld: (cards) => `legge ut ${cards}`,
    layOff: (cards, meld) => `bygge på nr. ${meld} med ${cards}`,
    discard: (card) => `kaste ${card}`,
  },
};

export const t = translated({ en, nb });

import { counted, decimal } from "../core/texts/formats.js";
import { translated } from "../core/texts/language.js";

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
    `${decimal(pointsLost / decisions)} points lost a decision.`,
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
  why: {
    /** @param {string} cards @param {boolean} more */
    pileGives: (cards, more) => `The pile would have given ${cards}${more ? " and more" : ""}.`,
    pileSuits: "The pile suited the hand better than an unknown card.",
    /** @param {number} count */
    pileTooHeavy: (count) => `The pile's ${count} cards were likely to cost more than they gave.`,
    stockBetter: "An unknown card promised more than the one on the pile.",
    /** @param {string} cards */
    notLaid: (cards) => `${cards} could have been laid for points.`,
    /** @param {string} cards */
    laidEarly: (cards) => `${cards} would have been of more use in the hand.`,
    otherPlaces: "The same cards would have done more in other places.",
    /** It follows a name. @param {string} card */
    helped: (card) => ` picked up ${card} and laid it.`,
    jokerThrown: "A joker fits almost anywhere.",
    /** @param {string} card @param {string} partners */
    wentWith: (card, partners) => `${card} went well with ${partners}.`,
    /** @param {string} other @param {string} card */
    easierToSpare: (other, card) => `${other} was easier to spare than ${card}.`,
  },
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
    `${mistakes} feil på ${decisions} valg: ${decimal(pointsLost / decisions)} poeng tapt per valg.`,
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
  why: {
    pileGives: (cards, more) => `Kastehaugen ville gitt ${cards}${more ? " og mer" : ""}.`,
    pileSuits: "Kastehaugen passet hånden bedre enn et ukjent kort.",
    pileTooHeavy: (count) => `De ${count} kortene i haugen ville trolig koste mer enn de ga.`,
    stockBetter: "Et ukjent kort lovet mer enn det som lå på haugen.",
    notLaid: (cards) => `${cards} kunne vært lagt ut for poeng.`,
    laidEarly: (cards) => `${cards} ville gjort mer nytte på hånden.`,
    otherPlaces: "De samme kortene ville gjort mer nytte andre steder.",
    helped: (card) => ` tok opp ${card} og la det ut.`,
    jokerThrown: "En joker passer nesten overalt.",
    wentWith: (card, partners) => `${card} passet godt med ${partners}.`,
    easierToSpare: (other, card) => `${other} var lettere å unnvære enn ${card}.`,
  },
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

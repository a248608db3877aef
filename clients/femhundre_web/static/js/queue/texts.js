import { translated } from "../core/texts/language.js";

const en = {
  /** @param {number} games @param {string} time */
  heldForLeaving: (games, time) =>
    `You have left ${games} matched games in the last 24 hours, so the search starts in ${time}.`,
  findMatch: "Find a match",
  tableSizes: "Players at the table",
  chooseSize: "Choose at least one table size.",
  /** @param {number} seconds */
  botsMayFill: (seconds) => `Let bots fill in after ${seconds} s`,
  searching: "Looking for players",
  /** @param {number} seconds @param {number} queued */
  queueProgress: (seconds, queued) => `You have waited ${seconds} s. In the queue: ${queued}.`,
  /** @param {number} seconds */
  botsFillIn: (seconds) => `Bots fill in after ${seconds} s more.`,
  meetPrograms: "Meet other people's programs (unrated)",

  reasons: {
    TICKET_REPLACED: "You have joined the queue from another tab or device.",
  },
};

/** @type {typeof en} */
const nb = {
  heldForLeaving: (games, time) =>
    `Du har forlatt ${games} spill fra køen det siste døgnet, så søket starter om ${time}.`,
  findMatch: "Finn motstandere",
  tableSizes: "Spillere ved bordet",
  chooseSize: "Velg minst én bordstørrelse.",
  botsMayFill: (seconds) => `La boter fylle opp etter ${seconds} s`,
  searching: "Ser etter spillere",
  queueProgress: (seconds, queued) => `Du har ventet i ${seconds} s. I køen: ${queued}.`,
  botsFillIn: (seconds) => `Boter fyller opp om ${seconds} s.`,
  meetPrograms: "Møt andres programmer (uten rating)",

  reasons: {
    TICKET_REPLACED: "Du har stilt deg i kø fra en annen fane eller enhet.",
  },
};

export const t = translated({ en, nb });

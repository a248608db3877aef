import { translated } from "../core/texts/language.js";

const en = {
  tagline: "The Norwegian rummy. Lay your melds, remember the pile, and be first to 500.",
  opponents: "Opponents",
  /** @param {number} count */
  botCount: (count) => (count === 1 ? "1 bot" : `${count} bots`),
  playBots: "Play against bots",
  myGames: "Your open games",
  answer: "Answer",
  gamesSetAside: (/** @type {number} */ count) =>
    `${count === 1 ? "One of your games was" : `${count} of your games were`} damaged on the server, and had to be set aside. Your rating is not affected.`,
  publicTables: "Public tables",
  liveGames: "Being played now",
  noPublicTables: "Nobody is waiting at a public table just now.",
  /** @param {number} taken @param {number} seats */
  seatsTaken: (taken, seats) => `${taken} of ${seats} seats taken`,
};

/** @type {typeof en} */
const nb = {
  tagline: "Legg ut kombinasjoner, husk hva som ligger i kastehaugen, og kom først til 500.",
  opponents: "Motstandere",
  botCount: (count) => (count === 1 ? "1 bot" : `${count} boter`),
  playBots: "Spill mot boter",
  myGames: "Spillene du har i gang",
  answer: "Svar",
  gamesSetAside: (count) =>
    `${count === 1 ? "Ett" : count} av spillene dine ble skadet på serveren og måtte legges til side. Ratingen din er ikke påvirket.`,
  publicTables: "Åpne bord",
  liveGames: "Spilles nå",
  noPublicTables: "Ingen venter ved et åpent bord akkurat nå.",
  seatsTaken: (taken, seats) => `${taken} av ${seats} plasser opptatt`,
};

export const t = translated({ en, nb });

import { translated } from "../core/texts/language.js";

const en = {
  challenge: "Challenge",
  challengeSomeone: "Challenge a player",
  challengeSomeoneHelp: "Offer a game to someone you have played with, or find them by name.",
  findPlayer: "Find a player",
  partOfName: "Their name, or part of it",
  search: "Search",
  pick: "Pick",
  nobodyFound: "No other player has such a name.",
  nobodyToChallenge: "That player cannot be challenged.",
  playedWith: "You have played with",
  /** @param {string} name */
  challengeTitle: (name) => `Challenge ${name}`,
  sendChallenge: "Send the challenge",
  block: "Block",
  unblock: "Unblock",
  blockOffer: "Do you want no challenges from this player?",
  /** @param {string} name */
  blockTitle: (name) => `Block ${name}?`,
  blockHelp:
    "You get no more challenges or offers of a rematch from this player, who is not told. You can undo it under “Challenge a player” in the lobby.",
  /** @param {string} name */
  isBlocked: (name) => `${name} is blocked.`,
  blockedPlayers: "Blocked players",

  fields: { query: "The text to search for" },
};

/** @type {typeof en} */
const nb = {
  challenge: "Utfordre",
  challengeSomeone: "Utfordre en spiller",
  challengeSomeoneHelp: "Tilby et spill til noen du har spilt med, eller søk etter navnet.",
  findPlayer: "Finn en spiller",
  partOfName: "Navnet, eller en del av det",
  search: "Søk",
  pick: "Velg",
  nobodyFound: "Ingen andre spillere har et slikt navn.",
  nobodyToChallenge: "Den spilleren kan ikke utfordres.",
  playedWith: "Du har spilt med",
  challengeTitle: (name) => `Utfordre ${name}`,
  sendChallenge: "Send utfordringen",
  block: "Blokker",
  unblock: "Opphev blokkering",
  blockOffer: "Vil du slippe utfordringer fra denne spilleren?",
  blockTitle: (name) => `Blokkere ${name}?`,
  blockHelp:
    "Du får ikke flere utfordringer eller tilbud om omkamp fra denne spilleren, som ikke får beskjed. Du kan angre under «Utfordre en spiller» i lobbyen.",
  isBlocked: (name) => `${name} er blokkert.`,
  blockedPlayers: "Blokkerte spillere",

  fields: { query: "Søketeksten" },
};

export const t = translated({ en, nb });

import { translated } from "../core/texts/language.js";

const en = {
  rematch: "Rematch",
  acceptRematch: "Accept",
  withdraw: "Withdraw",
  rematchNews: {
    none: "Play again with the same seats and rules?",
    /** @type {(names: string, count: number) => string} */
    accepted: (names, count) => `${names} ${count > 1 ? "want" : "wants"} a rematch.`,
    /** @param {string} names */
    declined: (names) => `${names} declined.`,
    /** @param {string} names */
    pending: (names) => `Waiting for ${names}.`,
    youMayStart: "Go to the table to start with a bot, or with fewer seats.",
    /** @param {string} host */
    hostMayStart: (host) => `${host} can start with a bot, or with fewer seats.`,
    theHost: "The host",
    youDeclined: "You declined.",
    started: "The rematch has started.",
    startedWithoutYou: "The rematch has started without you.",
  },
};

/** @type {typeof en} */
const nb = {
  rematch: "Omkamp",
  acceptRematch: "Takk ja",
  withdraw: "Trekk deg",
  rematchNews: {
    none: "Spille igjen med samme plasser og regler?",
    accepted: (names) => `${names} vil ha omkamp.`,
    declined: (names) => `${names} takket nei.`,
    pending: (names) => `Venter på ${names}.`,
    youMayStart: "Gå til bordet for å starte med en bot, eller med færre plasser.",
    hostMayStart: (host) => `${host} kan starte med en bot, eller med færre plasser.`,
    theHost: "Verten",
    youDeclined: "Du takket nei.",
    started: "Omkampen har startet.",
    startedWithoutYou: "Omkampen har startet uten deg.",
  },
};

export const t = translated({ en, nb });

import { translated } from "../core/texts/language.js";

const en = {
  tokens: "Tokens",
  tokensHelp:
    "A token lets a program read all games and standings, private games too. It sees no hand in play and no account, and can change nothing. It ends if you stop being an admin.",
  purpose: "The program's name",
  makeToken: "Make a token",
  newToken: "Read-only token",
  token: "Token",
  shownOnce: "Copy it now: it cannot be shown again.",
  withdraw: "Withdraw",
  /** @param {string} name */
  withdrawHelp: (name) => `The token for ${name} stops working at once, and for good.`,
  withdrawn: "Withdrawn",

  acts: {
    ACT_CREATE_READ_TOKEN: "Read-only token made:",
    ACT_WITHDRAW_READ_TOKEN: "Read-only token withdrawn:",
  },

  reasons: {
    TOKEN_READ_ONLY: "That is a program's token, which can only read.",
    TOKEN_NOT_FOUND: "There is no such token.",
  },
};

/** @type {typeof en} */
const nb = {
  tokens: "Nøkler",
  tokensHelp:
    "Med en nøkkel kan et program lese alle spill og tabeller, også private spill. Det ser ingen hånd i spill og ingen konto, og kan ikke endre noe. Nøkkelen slutter å virke hvis du ikke lenger er administrator.",
  purpose: "Programmets navn",
  makeToken: "Lag en nøkkel",
  newToken: "Lesenøkkel",
  token: "Nøkkel",
  shownOnce: "Kopier den nå: den kan ikke vises igjen.",
  withdraw: "Trekk tilbake",
  withdrawHelp: (name) => `Nøkkelen til ${name} slutter å virke med en gang, og for godt.`,
  withdrawn: "Trukket tilbake",

  acts: {
    ACT_CREATE_READ_TOKEN: "Lesenøkkel laget:",
    ACT_WITHDRAW_READ_TOKEN: "Lesenøkkel trukket tilbake:",
  },

  reasons: {
    TOKEN_READ_ONLY: "Dette er nøkkelen til et program, og den kan bare lese.",
    TOKEN_NOT_FOUND: "Denne nøkkelen finnes ikke.",
  },
};

export const t = translated({ en, nb });

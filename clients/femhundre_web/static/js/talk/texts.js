import { translated } from "../core/texts/language.js";

const en = {
  talk: "Talk",
  tableTalk: "Table talk",
  phrases: {
    PHRASE_HELLO: "Hello!",
    PHRASE_GOOD_LUCK: "Good luck!",
    PHRASE_WELL_PLAYED: "Well played!",
    PHRASE_THANKS: "Thanks!",
    PHRASE_OOPS: "Oops!",
    PHRASE_YOUR_TURN: "Your turn.",
    PHRASE_BACK_SOON: "Back in a moment.",
    PHRASE_GOOD_GAME: "Good game!",
  },
  message: "Message",
  send: "Send",
  nothingSaid: "Nothing has been said in the last few minutes.",
  mute: "Mute",
  /** @param {string} names */
  youHaveMuted: (names) => `You have muted ${names}.`,
  muteAll: "Mute everyone",
  /** @param {string} name */
  muteOne: (name) => `Mute ${name}`,
};

/** @type {typeof en} */
const nb = {
  talk: "Prat",
  tableTalk: "Prat ved bordet",
  phrases: {
    PHRASE_HELLO: "Hei!",
    PHRASE_GOOD_LUCK: "Lykke til!",
    PHRASE_WELL_PLAYED: "Godt spilt!",
    PHRASE_THANKS: "Takk!",
    PHRASE_OOPS: "Oi sann!",
    PHRASE_YOUR_TURN: "Din tur.",
    PHRASE_BACK_SOON: "Straks tilbake.",
    PHRASE_GOOD_GAME: "Takk for spillet!",
  },
  message: "Melding",
  send: "Send",
  nothingSaid: "Ingen har sagt noe de siste minuttene.",
  mute: "Demp",
  youHaveMuted: (names) => `Du har dempet ${names}.`,
  muteAll: "Demp alle",
  muteOne: (name) => `Demp ${name}`,
};

export const t = translated({ en, nb });

import { translated } from "../core/texts/language.js";

const en = {
  yourData: "Your data",
  yourDataHelp: "You can download all that this server keeps about you, or have your player erased.",
  downloadData: "Download your data",
  preparingDownload: "Gathering the data…",
  eraseMe: "Erase your player",
  /** @param {string} name */
  eraseHelp: (name) => `This erases ${name} for good. Nobody can undo it.`,
  eraseEffects: [
    "Your names, your password and your devices are removed, and you lose your rating and your history.",
    "You resign the games that you are in.",
    "The others keep the games that you played together, where you are shown as “(erased)”.",
    "Backups and downloads that were made earlier are not changed.",
  ],
  eraseWord: "ERASE",
  /** @param {string} word */
  typeToErase: (word) => `Type ${word} to confirm`,
  passwordIfAny: "Your password, if you have one",
  eraseForGood: "Erase for good",
  erased: "Your player is erased",
  erasedHelp: "You are signed out everywhere, and your name is gone from the server within a minute.",
  eraseMemberHelp: "Their names, password and devices are removed, and they resign their games.",
  erasing: "Erasing… The server goes on even if you close this.",
  memberErased: "The player is erased.",
};

/** @type {typeof en} */
const nb = {
  yourData: "Dataene dine",
  yourDataHelp: "Du kan laste ned alt denne serveren har lagret om deg, eller slette spilleren din.",
  downloadData: "Last ned dataene dine",
  preparingDownload: "Samler dataene …",
  eraseMe: "Slett spilleren din",
  eraseHelp: (name) => `Dette sletter ${name} for godt. Ingen kan gjøre det om.`,
  eraseEffects: [
    "Navnene, passordet og enhetene dine fjernes, og du mister ratingen og historikken din.",
    "Du trekker deg fra spillene du er med i.",
    "De andre beholder spillene dere har spilt sammen. Der vises du som «(slettet)».",
    "Sikkerhetskopier og nedlastinger som er laget tidligere, endres ikke.",
  ],
  eraseWord: "SLETT",
  typeToErase: (word) => `Skriv ${word} for å bekrefte`,
  passwordIfAny: "Passordet ditt, hvis du har et",
  eraseForGood: "Slett for godt",
  erased: "Spilleren din er slettet",
  erasedHelp: "Du er logget ut overalt, og navnet ditt er borte fra serveren innen ett minutt.",
  eraseMemberHelp: "Navn, passord og enheter fjernes, og spilleren trekker seg fra spillene sine.",
  erasing: "Sletter … Serveren fortsetter selv om du lukker dette.",
  memberErased: "Spilleren er slettet.",
};

export const t = translated({ en, nb });

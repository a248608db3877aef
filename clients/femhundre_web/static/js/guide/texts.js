import { translated } from "../core/texts/language.js";

/** @typedef {(cards: string, meld: number) => string} Words */

const en = {
  guide: "Guided round",
  offer: "New here? Play a guided round",
  intro: [
    "You score by laying cards on the table, and lose points for those left in your hand.",
    "Play one short round against a bot, with a note at each step. It is only practice, and you can leave at any time.",
  ],
  start: "Deal the cards",
  startAgain: "Start the guided round again",
  leave: "Leave the round",
  leaveTitle: "Leave the guided round?",
  leaveHelp: "The round ends here. You can start it again from Rules.",

  /** @satisfies {Record<string, Words>} */
  lessons: {
    firstDraw: () =>
      "Each turn begins with picking up. Draw a card from the stock, which lies face down. The pile lies face up beside it.",
    draw: (top) => `You could take ${top} from the pile, but it makes no meld with your cards. Draw a card.`,
    pileRisk: () =>
      "With a meld laid, you may take the whole pile. The risk: you lose 50 points unless you lay a new meld in that turn. Draw a card for now.",
    takePile: (meld) =>
      `Remember what was discarded? With the pile you would hold ${meld}: a new meld, so you lose no points. Take it all.`,
    takeToMeld: (meld) =>
      `With the pile’s top card you would hold ${meld}. Take it: one card alone carries no risk.`,
    run: (cards) =>
      `Three or more in a row in one suit are a meld, and score points. Select ${cards} in your hand, and lay them.`,
    set: (cards) =>
      `Three or four of one rank are a meld, and score points. Select ${cards} in your hand, and lay them.`,
    layOff: (card, meld) =>
      `With a meld of your own laid, you can lay off on anyone’s, and the points are yours. Select ${card} and add it to meld ${meld}.`,
    layOffPaysNothing: (card, meld) =>
      `You took the pile and have no new meld, which costs 50 points. A lay-off does not save them, but it scores: add ${card} to meld ${meld}.`,
    penalty: (card) =>
      `That is the pile’s risk: you took it and have no new meld, so this turn costs 50 points. Select ${card} and discard it.`,
    discard: (card) =>
      `End your turn with a discard. Keep cards that may become a meld. Select ${card} and discard it.`,
    goOut: (card) =>
      `Discard ${card}, your last card, to go out. That ends the round, and gives you 50 points more.`,
    watch: () => "The bot’s turn. Try to remember the discards: only the pile’s top card stays in view.",
  },

  you: "You:",
  theBot: "The bot:",
  /** @type {Record<string, string>} */
  parts: {
    laid: "for cards laid",
    inHand: "for cards left in hand",
    penalties: "for taking the pile with no meld",
    bonus: "for going out",
  },
  /** @type {(parts: string, points: string) => string} */
  sum: (parts, points) => `${parts}. That makes ${points}.`,
  cardPoints: "2 to 9 count 5 points, and 10 to king count 10. An ace counts 15, or 5 when laid below the 2.",
  wholeGame: "A whole game goes on, round after round, until someone has 500.",
  playWholeGame: "Play a whole game",
};

/** @type {typeof en} */
const nb = {
  guide: "Øvingsrunde",
  offer: "Ny her? Prøv en øvingsrunde",
  intro: [
    "Du får poeng for kort du legger på bordet, og minuspoeng for dem du sitter igjen med.",
    "Spill én kort runde mot en bot, med forklaring for hvert steg. Det er bare øving, og du kan gå når du vil.",
  ],
  start: "Del ut kortene",
  startAgain: "Start øvingsrunden på nytt",
  leave: "Forlat runden",
  leaveTitle: "Forlate øvingsrunden?",
  leaveHelp: "Runden slutter her. Du kan starte den på nytt fra Regler.",

  lessons: {
    firstDraw: () =>
      "Hver tur begynner med å ta opp. Trekk et kort fra bunken, som ligger med baksiden opp. Ved siden av ligger kastehaugen.",
    draw: (top) =>
      `Du kan ta ${top} fra kastehaugen, men det gir ingen kombinasjon med kortene dine. Trekk et kort.`,
    pileRisk: () =>
      "Når du har lagt ut, kan du ta hele kastehaugen. Men uten en ny kombinasjon i samme tur mister du 50 poeng. Trekk et kort nå.",
    takePile: (meld) =>
      `Husker du hva som er kastet? Med haugen har du ${meld}: en ny kombinasjon, så du mister ingen poeng. Ta alle.`,
    takeToMeld: (meld) =>
      `Med det øverste kortet i haugen har du ${meld}. Ta det: ett kort alene er uten risiko.`,
    run: (cards) =>
      `Minst tre på rad i samme farge er en kombinasjon, og gir poeng. Velg ${cards} på hånden, og legg dem ut.`,
    set: (cards) =>
      `Tre eller fire like er en kombinasjon, og gir poeng. Velg ${cards} på hånden, og legg dem ut.`,
    layOff: (card, meld) =>
      `Når du har lagt ut selv, kan du bygge på alles kombinasjoner, og poengene er dine. Velg ${card} og bygg på nr. ${meld}.`,
    layOffPaysNothing: (card, meld) =>
      `Du tok haugen uten å ha en ny kombinasjon, og det koster 50 poeng. Du får likevel poeng for å bygge på nr. ${meld} med ${card}.`,
    penalty: (card) =>
      `Dette er risikoen: du tok haugen uten å ha en ny kombinasjon, så turen koster 50 poeng. Velg ${card} og kast det.`,
    discard: (card) =>
      `Avslutt turen med å kaste. Behold kort som kan bli en kombinasjon. Velg ${card} og kast det.`,
    goOut: (card) =>
      `Kast ${card}, det siste kortet ditt, så går du ut. Da er runden over, og du får 50 poeng ekstra.`,
    watch: () => "Botens tur. Prøv å huske hva som kastes: bare det øverste kortet i haugen er synlig.",
  },

  you: "Du:",
  theBot: "Boten:",
  parts: {
    laid: "for kort som er lagt ut",
    inHand: "for kort på hånden",
    penalties: "for å ta haugen uten å legge ut",
    bonus: "for å gå ut",
  },
  sum: (parts, points) => `${parts}. Det blir ${points}.`,
  cardPoints: "2 til 9 er verdt 5 poeng, og tier til konge 10. Esset er verdt 15, eller 5 lagt under toeren.",
  wholeGame: "Et helt spill fortsetter runde etter runde, til noen har 500.",
  playWholeGame: "Spill et helt spill",
};

export const t = translated({ en, nb });

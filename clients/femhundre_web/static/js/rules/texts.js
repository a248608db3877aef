import { translated } from "../core/texts/language.js";

const en = {
  turnClock: "Clock",
  /** @param {number} seconds */
  clock: (seconds) => (seconds ? `${seconds} s a turn` : "No clock"),
  target: "Points to win",
  pilePenalty: "Pile penalty",
  highAce: "High ace",
  firstTurnUpcard: "The first player may take the turned card",
  meldFromPile: "The meld for the whole pile must hold a card from it",
  openPile: "The whole pile is shown",
  examples: {
    set: "A set",
    lowRun: "A run, with the ace low",
    highRun: "A run, with the ace high",
    corner: "No meld: a run does not go past the ace",
    mixed: "No meld: a run has one suit",
    layOff: "A lay-off: the ten is added to a run on the table",
    round: "An example: Kari goes out, while Ola still holds three cards.",
    laid: "Laid in melds",
    laidOff: "Laid off",
    inHand: "Left in the hand",
    wentOut: "For going out",
  },

  /** @type {{ heading: string, paragraphs: string[], examples?: "melds" | "round" }[]} */
  sections: [
    {
      heading: "The aim",
      paragraphs: [
        "Fem hundre is a Norwegian rummy for 2 to 8 players. Lay melds, get rid of your cards, and be first to 500.",
        "Everyone gets seven cards, from one pack or, with five players or more, from two. The rest is the stock. Its top card is turned to start the pile.",
        "A star (*) marks our own answer to a point that the Norwegian rules leave open.",
      ],
    },
    {
      heading: "A turn",
      paragraphs: [
        "1. Pick up once: draw from the stock, take the top card of the pile, or take the whole pile. A round's very first turn must draw from the stock.",
        "2. Lay as many melds and lay-offs as you like, or none.",
        "3. Discard one card, unless your hand is empty. It may be the one you just took.*",
      ],
    },
    {
      heading: "Melds",
      paragraphs: [
        "A set is three or four cards of one rank. With two packs a suit may repeat.* A run is three or more cards of one suit in sequence. The ace goes below the 2 or above the king,* never both.",
        "Once you have laid a meld in the round, you may lay off: add cards to any meld on the table, your own too.* They score for you.",
      ],
      examples: "melds",
    },
    {
      heading: "The whole pile",
      paragraphs: [
        "You may take the whole pile once you have laid a meld in the round. You must then lay a new meld in that same turn,* or lose 50 points. A lay-off does not count, and a pile of one card carries no such duty.*",
        "The table shows only the top card and the count.* Remembering the rest is part of the game.",
      ],
    },
    {
      heading: "Score",
      paragraphs: [
        "A round ends when a hand is empty. You score the cards that you laid, less those in your hand and any penalties. Whoever went out gets 50 more.",
        "2 to 9 are worth 5 points, and 10, jack, queen and king 10. An ace is worth 5 below the 2, and 15 in a set, in the hand or above the king.*",
        "The game ends when one total alone is highest and is at least 500.*",
      ],
      examples: "round",
    },
    {
      heading: "Every game ends*",
      paragraphs: [
        "When the stock is empty, all of the pile but its top card is shuffled into a new one. The round ends if that leaves nothing to draw, at the third refill, or after 400 turns. After round 100 the highest total wins.",
      ],
    },
    {
      heading: "Leaving a game*",
      paragraphs: [
        "A bot stands in for a player who is away, until they return. If you resign, you cannot return. The last player left may claim the win, if the game began with no bots. With no clock, anyone may seat a bot for a player who is away or whose turn has lasted five minutes, and that player counts as having left only 24 hours later.",
        "A rated game is called off if somebody leaves before everyone has had a turn. Later, whoever resigns loses to those who stay.",
      ],
    },
    {
      heading: "At this table",
      paragraphs: [
        "Tap cards to select them, and the moves that they allow light up. You can also drag a card along your hand, to a meld or to the pile.",
        "With a keyboard, Tab reaches your hand and the moves. The arrow keys go from card to card, Space selects, and Shift with an arrow moves the card.",
      ],
    },
  ],
};

/** @type {typeof en} */
const nb = {
  turnClock: "Klokke",
  clock: (seconds) => (seconds ? `${seconds} s per tur` : "Uten klokke"),
  target: "Poeng for å vinne",
  pilePenalty: "Straff for haugen",
  highAce: "Høyt ess",
  firstTurnUpcard: "Første spiller kan ta det snudde kortet",
  meldFromPile: "Kombinasjonen for hele kastehaugen må ha et kort fra den",
  openPile: "Hele kastehaugen vises",
  examples: {
    set: "Tre like",
    lowRun: "En serie med lavt ess",
    highRun: "En serie med høyt ess",
    corner: "Ikke lov: en serie går ikke forbi esset",
    mixed: "Ikke lov: en serie har én farge",
    layOff: "Å bygge på: tieren legges til en serie på bordet",
    round: "Et eksempel: Kari går ut, mens Ola har tre kort igjen.",
    laid: "Lagt ut",
    laidOff: "Bygd på",
    inHand: "Igjen på hånden",
    wentOut: "For å gå ut",
  },

  sections: [
    {
      heading: "Målet",
      paragraphs: [
        "Fem hundre er en norsk rummy for 2 til 8 spillere. Legg ut kombinasjoner, bli kvitt kortene, og kom først til 500.",
        "Alle får sju kort, fra én kortstokk, eller fra to når dere er fem eller flere. Resten er bunken. Det øverste kortet snus og starter kastehaugen.",
        "En stjerne (*) viser vårt eget svar på noe de norske reglene lar stå åpent.",
      ],
    },
    {
      heading: "En tur",
      paragraphs: [
        "1. Ta opp én gang: trekk fra bunken, ta det øverste kortet i kastehaugen, eller ta hele kastehaugen. Den aller første turen i en runde må trekke fra bunken.",
        "2. Legg ut og bygg på så mye du vil, eller la være.",
        "3. Kast ett kort, med mindre hånden er tom. Det kan være det du nettopp tok.*",
      ],
    },
    {
      heading: "Kombinasjoner",
      paragraphs: [
        "En kombinasjon er tre eller fire like, eller en serie på minst tre kort i samme farge. Med to kortstokker kan samme farge gå igjen blant de like.* Esset ligger under toeren eller over kongen,* aldri begge deler.",
        "Når du har lagt ut en kombinasjon i runden, kan du bygge på alle kombinasjonene på bordet, også dine egne.* Poengene for kortene er dine.",
      ],
      examples: "melds",
    },
    {
      heading: "Hele kastehaugen",
      paragraphs: [
        "Du kan ta hele kastehaugen når du har lagt ut en kombinasjon i runden. Da må du legge ut en ny kombinasjon i samme tur,* ellers mister du 50 poeng. Å bygge på teller ikke, og en kastehaug med bare ett kort gir ingen slik plikt.*",
        "Bordet viser bare det øverste kortet og antallet.* Å huske resten er en del av spillet.",
      ],
    },
    {
      heading: "Poeng",
      paragraphs: [
        "Runden er over når en hånd er tom. Du får poeng for kortene du har lagt ut, minus dem du har på hånden og eventuell straff. Den som gikk ut, får 50 ekstra.",
        "2 til 9 er verdt 5 poeng, og tier, knekt, dame og konge 10. Esset er verdt 5 under toeren, og 15 blant like, på hånden eller over kongen.*",
        "Spillet er slutt når én spiller leder alene og har minst 500.*",
      ],
      examples: "round",
    },
    {
      heading: "Alle spill tar slutt*",
      paragraphs: [
        "Når bunken er tom, stokkes hele kastehaugen unntatt det øverste kortet til en ny bunke. Runden er over hvis det da ikke er noe å trekke, ved tredje omstokking, eller etter 400 turer. Etter runde 100 vinner den som har mest.",
      ],
    },
    {
      heading: "Å forlate et spill*",
      paragraphs: [
        "En bot spiller for den som er borte, til spilleren kommer tilbake. Gir du opp, kan du ikke komme tilbake. Den siste som er igjen, kan kreve seieren, hvis spillet begynte uten boter. Uten klokke kan hvem som helst sette inn en bot for den som er borte eller har brukt fem minutter på turen sin, og spilleren regnes som gått først ett døgn senere.",
        "Et spill som gir rating, avlyses hvis noen går før alle har hatt en tur. Senere taper den som gir opp, mot dem som blir.",
      ],
    },
    {
      heading: "Ved dette bordet",
      paragraphs: [
        "Trykk på kort for å velge dem, så ser du trekkene de gir. Du kan også dra et kort bortover hånden, til en kombinasjon eller til kastehaugen.",
        "Med tastatur kommer du til hånden og trekkene med Tab. Piltastene går fra kort til kort, mellomrom velger, og Shift med pil flytter kortet.",
      ],
    },
  ],
};

export const t = translated({ en, nb });

import { counted } from "../core/texts/formats.js";
import { translated } from "../core/texts/language.js";

/** Other rules can leave the first player no way to take it. @param {Api.Rules} rules */
const mayTakeUpcard = (rules) =>
  rules.firstTurnUpcard && (!rules.wholePileOnly || (rules.pileBeforeMeld && !rules.noMeldsInFirstLap));

const en = {
  turnClock: "Clock",
  noClock: "No clock",
  /** @param {string} time */
  aTurn: (time) => `${time} a turn`,
  /** @param {string} time */
  timeLeft: (time) => `${time} left`,
  allowHints: "Allow hints",
  noHints: "No hints",
  changeRules: "Change the rules",
  tablesRules: "How to play at this table",
  rulesLink: "Link to this way of playing",
  /** @param {number} rounds */
  roundCount: (rounds) => counted(rounds, "round", "rounds"),
  /** @type {Record<string, string>} */
  presets: { norwegian: "Norwegian", swedish: "Swedish", danish: "Danish", own: "Our own" },
  /** @type {Record<string, string>} */
  presetRules: { swedish: "Swedish rules", danish: "Danish rules", own: "House rules" },
  /** In the order of the form. @type {Record<keyof Api.Rules, string>} */
  labels: {
    target: "Points to win",
    rounds: "Or a number of rounds (0 is off)",
    handSize: "Cards dealt",
    highAce: "High ace",
    goingOutBonus: "Bonus for going out",
    pilePenalty: "Pile penalty",
    jokers: "Jokers in a pack",
    jokerPoints: "Points for a joker",
    firstTurnUpcard: "The first player may take the turned card",
    openPile: "The whole pile is shown",
    pileBeforeMeld: "The whole pile may be taken before one's first meld",
    wholePileOnly: "The pile can be taken only as a whole",
    meldFromPile: "The meld for the whole pile must hold a card from it",
    noMeldsInFirstLap: "Nobody melds in their first turn",
    discardToGoOut: "Going out takes a discard",
  },
  usualRules: "The usual Norwegian rules apply.",
  /** @param {string} clauses */
  differs: (clauses) => `Unlike in the usual game, ${clauses}.`,
  noHintsClause: "there are no hints",
  /** @type {Record<keyof Api.Rules, (value: number) => string>} */
  clauses: {
    target: (points) => `you play to ${points}`,
    rounds: (rounds) => `the game lasts ${counted(rounds, "round", "rounds")}`,
    handSize: (cards) => `you are dealt ${cards} cards`,
    highAce: (points) => `a high ace is worth ${points}`,
    goingOutBonus: (points) => `going out gives ${points || "no bonus"}`,
    pilePenalty: (points) => (points ? `the pile's penalty is ${points}` : "the pile has no penalty"),
    jokers: (jokers) => `each pack has ${counted(jokers, "joker", "jokers")}`,
    jokerPoints: (points) => `a joker is worth ${points}`,
    firstTurnUpcard: () => "the first player may take the turned card",
    openPile: () => "the whole pile is shown",
    pileBeforeMeld: () => "you may take the pile before your first meld",
    wholePileOnly: () => "the pile can be taken only as a whole",
    meldFromPile: () => "the meld for the pile must hold a card from it",
    noMeldsInFirstLap: () => "nobody melds in their first turn",
    discardToGoOut: () => "you need a discard to go out",
  },
  examples: {
    set: "A set",
    lowRun: "A run, with the ace low",
    highRun: "A run, with the ace high",
    corner: "No meld: a run does not go past the ace",
    mixed: "No meld: a run has one suit",
    layOff: "A lay-off: the ten is added to a run on the table",
    jokerInRun: "A joker as the six of hearts",
    jokerInSet: "A joker as a nine",
    besideJoker: "The joker stays a seven, so the eight fits",
    round: "An example: Kari goes out, while Ola still holds three cards.",
    laid: "Laid in melds",
    laidOff: "Laid off",
    inHand: "Left in the hand",
    wentOut: "For going out",
  },

  /** @type {(rules: Api.Rules) => { heading: string, paragraphs: (string | false)[], examples?: string }[]} */
  sections: (rules) => [
    {
      heading: "The aim",
      paragraphs: [
        `Fem hundre is a Norwegian rummy for 2 to 8 players. Lay melds, get rid of your cards, and ${rules.rounds ? `have the most points after ${counted(rules.rounds, "round", "rounds")}` : `be first to ${rules.target}`}.`,
        `Everyone gets ${rules.handSize} cards, from one pack or, with five players or more, from two. The rest is the stock. Its top card is turned to start the pile.`,
        "A star (*) marks our own answer to a point that the Norwegian rules leave open.",
      ],
    },
    {
      heading: "A turn",
      paragraphs: [
        `1. Pick up once: draw from the stock, ${rules.wholePileOnly ? "" : "take the top card of the pile, "}or take the whole pile. A round's very first turn ${mayTakeUpcard(rules) ? "may take the turned card" : "must draw from the stock"}.`,
        "2. Lay as many melds and lay-offs as you like, or none.",
        `3. Discard one card${rules.discardToGoOut ? ", so always keep one for that" : ", unless your hand is empty"}. It may be the one you just took.*`,
        rules.noMeldsInFirstLap &&
          "In your first turn of each round, you may neither lay a meld nor take the whole pile.",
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
      heading: "Jokers",
      paragraphs: [
        rules.jokers > 0 &&
          `Each pack has ${counted(rules.jokers, "joker", "jokers")}. A joker is laid as a card that you name, and stays that card. It is never swapped out,* and a new meld needs one card that is no joker.*`,
        rules.jokers > 0 &&
          `It is worth ${rules.jokerPoints} points, laid or in the hand, whatever it stands for.`,
      ],
      examples: "jokers",
    },
    {
      heading: "The whole pile",
      paragraphs: [
        `You may take the whole pile ${rules.pileBeforeMeld ? "even before" : "once"} you have laid a meld in the round.${rules.wholePileOnly ? " You cannot take only its top card." : ""}`,
        rules.pilePenalty > 0 &&
          `You must then lay a new meld ${rules.meldFromPile ? "with a card from the pile " : ""}in that same turn,* or lose ${rules.pilePenalty} points. A lay-off does not count, and a pile of one card carries no such duty.*`,
        rules.openPile
          ? "The table shows every card in the pile."
          : "The table shows only the top card and the count.* Remembering the rest is part of the game.",
      ],
    },
    {
      heading: "Score",
      paragraphs: [
        `A round ends when a hand is empty. You score the cards that you laid, less those in your hand and any penalties. ${rules.goingOutBonus ? `Whoever went out gets ${rules.goingOutBonus} more.` : "Going out gives no bonus."}`,
        `2 to 9 are worth 5 points, and 10, jack, queen and king 10. An ace is worth 5 below the 2, and ${rules.highAce} in a set, in the hand or above the king.*`,
        rules.rounds
          ? `The game ends after round ${rules.rounds}. The highest total wins, and a tie is shared.`
          : `The game ends when one total alone is highest and is at least ${rules.target}.*`,
      ],
      examples: "round",
    },
    {
      heading: "Every game ends*",
      paragraphs: [
        "When the stock is empty, all of the pile but its top card is shuffled into a new one. The round ends if that leaves nothing to draw, at the third refill, or after 400 turns.",
        !rules.rounds && "After round 100 the highest total wins.",
      ],
    },
    {
      heading: "Leaving a game*",
      paragraphs: [
        "A bot stands in for a player who is away, until they return. If you resign, you cannot return. The last player left may claim the win, if the game began with no bots. With no clock, anyone may seat a bot for a player who is away or whose turn has lasted five minutes, and that player counts as having left only 24 hours later.",
        "With a day or more for each turn, nobody is away: close the page, and come back before your time runs out.",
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
  noClock: "Uten klokke",
  aTurn: (time) => `${time} per tur`,
  timeLeft: (time) => `${time} igjen`,
  allowHints: "Tillat hint",
  noHints: "Uten hint",
  changeRules: "Endre reglene",
  tablesRules: "Slik spiller vi ved dette bordet",
  rulesLink: "Lenke til denne måten å spille på",
  roundCount: (rounds) => counted(rounds, "runde", "runder"),
  presets: { norwegian: "Norske", swedish: "Svenske", danish: "Danske", own: "Våre egne" },
  presetRules: { swedish: "Svenske regler", danish: "Danske regler", own: "Husregler" },
  labels: {
    target: "Poeng for å vinne",
    rounds: "Eller antall runder (0 er av)",
    handSize: "Kort til hver",
    highAce: "Høyt ess",
    goingOutBonus: "Bonus for å gå ut",
    pilePenalty: "Straff for haugen",
    jokers: "Jokere per kortstokk",
    jokerPoints: "Poeng for en joker",
    firstTurnUpcard: "Første spiller kan ta det snudde kortet",
    openPile: "Hele kastehaugen vises",
    pileBeforeMeld: "Hele kastehaugen kan tas før man har lagt ut",
    wholePileOnly: "Kastehaugen kan bare tas hel",
    meldFromPile: "Kombinasjonen for hele kastehaugen må ha et kort fra den",
    noMeldsInFirstLap: "Ingen legger ut i sin første tur",
    discardToGoOut: "Man må kaste et kort for å gå ut",
  },
  usualRules: "De vanlige norske reglene gjelder.",
  differs: (clauses) => `Dette er annerledes enn vanlig: ${clauses}.`,
  noHintsClause: "det gis ikke hint",
  clauses: {
    target: (points) => `dere spiller til ${points}`,
    rounds: (rounds) => `spillet varer i ${counted(rounds, "runde", "runder")}`,
    handSize: (cards) => `alle får ${cards} kort`,
    highAce: (points) => `høyt ess er verdt ${points}`,
    goingOutBonus: (points) => `å gå ut gir ${points || "ingen bonus"}`,
    pilePenalty: (points) => (points ? `straffen for haugen er ${points}` : "haugen gir ingen straff"),
    jokers: (jokers) => `hver kortstokk har ${counted(jokers, "joker", "jokere")}`,
    jokerPoints: (points) => `en joker er verdt ${points}`,
    firstTurnUpcard: () => "første spiller kan ta det snudde kortet",
    openPile: () => "hele kastehaugen vises",
    pileBeforeMeld: () => "du kan ta haugen før du har lagt ut",
    wholePileOnly: () => "haugen kan bare tas hel",
    meldFromPile: () => "kombinasjonen for haugen må ha et kort fra den",
    noMeldsInFirstLap: () => "ingen legger ut i sin første tur",
    discardToGoOut: () => "du må kaste et kort for å gå ut",
  },
  examples: {
    set: "Tre like",
    lowRun: "En serie med lavt ess",
    highRun: "En serie med høyt ess",
    corner: "Ikke lov: en serie går ikke forbi esset",
    mixed: "Ikke lov: en serie har én farge",
    layOff: "Å bygge på: tieren legges til en serie på bordet",
    jokerInRun: "En joker som hjerter seks",
    jokerInSet: "En joker som nier",
    besideJoker: "Jokeren forblir en sjuer, så åtteren passer",
    round: "Et eksempel: Kari går ut, mens Ola har tre kort igjen.",
    laid: "Lagt ut",
    laidOff: "Bygd på",
    inHand: "Igjen på hånden",
    wentOut: "For å gå ut",
  },

  sections: (rules) => [
    {
      heading: "Målet",
      paragraphs: [
        `Fem hundre er en norsk rummy for 2 til 8 spillere. Legg ut kombinasjoner, bli kvitt kortene, og ${rules.rounds ? `ha flest poeng etter ${counted(rules.rounds, "runde", "runder")}` : `kom først til ${rules.target}`}.`,
        `Alle får ${rules.handSize} kort, fra én kortstokk, eller fra to når dere er fem eller flere. Resten er bunken. Det øverste kortet snus og starter kastehaugen.`,
        "En stjerne (*) viser vårt eget svar på noe de norske reglene lar stå åpent.",
      ],
    },
    {
      heading: "En tur",
      paragraphs: [
        `1. Ta opp én gang: trekk fra bunken, ${rules.wholePileOnly ? "" : "ta det øverste kortet i kastehaugen, "}eller ta hele kastehaugen. Den aller første turen i en runde ${mayTakeUpcard(rules) ? "kan ta det snudde kortet" : "må trekke fra bunken"}.`,
        "2. Legg ut og bygg på så mye du vil, eller la være.",
        `3. Kast ett kort${rules.discardToGoOut ? ", så behold alltid ett til det" : ", med mindre hånden er tom"}. Det kan være det du nettopp tok.*`,
        rules.noMeldsInFirstLap &&
          "I din første tur i hver runde kan du verken legge ut eller ta hele kastehaugen.",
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
      heading: "Jokere",
      paragraphs: [
        rules.jokers > 0 &&
          `Hver kortstokk har ${counted(rules.jokers, "joker", "jokere")}. En joker legges som et kort du velger, og forblir det kortet. Den byttes aldri ut,* og en ny kombinasjon må ha ett kort som ikke er joker.*`,
        rules.jokers > 0 &&
          `Den er verdt ${rules.jokerPoints} poeng, lagt ut eller på hånden, uansett hva den står for.`,
      ],
      examples: "jokers",
    },
    {
      heading: "Hele kastehaugen",
      paragraphs: [
        `Du kan ta hele kastehaugen ${rules.pileBeforeMeld ? "også før" : "når"} du har lagt ut en kombinasjon i runden.${rules.wholePileOnly ? " Du kan ikke ta bare det øverste kortet." : ""}`,
        rules.pilePenalty > 0 &&
          `Da må du legge ut en ny kombinasjon ${rules.meldFromPile ? "med et kort fra kastehaugen " : ""}i samme tur,* ellers mister du ${rules.pilePenalty} poeng. Å bygge på teller ikke, og en kastehaug med bare ett kort gir ingen slik plikt.*`,
        rules.openPile
          ? "Bordet viser alle kortene i kastehaugen."
          : "Bordet viser bare det øverste kortet og antallet.* Å huske resten er en del av spillet.",
      ],
    },
    {
      heading: "Poeng",
      paragraphs: [
        `Runden er over når en hånd er tom. Du får poeng for kortene du har lagt ut, minus dem du har på hånden og eventuell straff. Den som gikk ut, får ${rules.goingOutBonus || "ikke noe"} ekstra.`,
        `2 til 9 er verdt 5 poeng, og tier, knekt, dame og konge 10. Esset er verdt 5 under toeren, og ${rules.highAce} blant like, på hånden eller over kongen.*`,
        rules.rounds
          ? `Spillet er slutt etter runde ${rules.rounds}. Den som har mest, vinner, og står det likt, deles seieren.`
          : `Spillet er slutt når én spiller leder alene og har minst ${rules.target}.*`,
      ],
      examples: "round",
    },
    {
      heading: "Alle spill tar slutt*",
      paragraphs: [
        "Når bunken er tom, stokkes hele kastehaugen unntatt det øverste kortet til en ny bunke. Runden er over hvis det da ikke er noe å trekke, ved tredje omstokking, eller etter 400 turer.",
        !rules.rounds && "Etter runde 100 vinner den som har mest.",
      ],
    },
    {
      heading: "Å forlate et spill*",
      paragraphs: [
        "En bot spiller for den som er borte, til spilleren kommer tilbake. Gir du opp, kan du ikke komme tilbake. Den siste som er igjen, kan kreve seieren, hvis spillet begynte uten boter. Uten klokke kan hvem som helst sette inn en bot for den som er borte eller har brukt fem minutter på turen sin, og spilleren regnes som gått først ett døgn senere.",
        "Med ett døgn eller mer per tur er ingen borte: lukk siden, og kom tilbake før tiden din er ute.",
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

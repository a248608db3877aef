import { translated } from "../core/texts/language.js";

const en = {
  pointsWord: "points",
  stock: "Stock",
  pile: "Pile",
  /** @param {string} card */
  onTop: (card) => `${card} on top`,
  melds: "Melds",
  /** @param {number} meld */
  meldNumber: (meld) => `Meld ${meld}`,
  /** @param {string} cards @param {string} name */
  laidBy: (cards, name) => `${cards}, laid by ${name}`,
  dealer: "Dealer",
  toMove: "To move",
  /** @param {number} seconds */
  secondsLeft: (seconds) => `${seconds} seconds left`,
  /** @param {number} count */
  yourHand: (count) => `Your hand (${count})`,
  sortBy: { suit: "Sort by suit", rank: "Sort by rank" },
  /** @param {string} name */
  waitingFor: (name) => `${name} is playing…`,
  /** @param {string} move */
  sending: (move) => `Sending your move: ${move}`,
  pickUp: "Your turn. Pick up a card.",
  layOrDiscard: "Select cards to lay, or one to discard.",
  noMove: "These cards make no move together.",
  discardOne: "You discard one card only.",
  firstLap: "No melds in your first turn. Select a card to discard.",
  /** @type {(jokers: number) => string} */
  jokerStandsFor: (jokers) => (jokers > 1 ? "What are the jokers?" : "What is the joker?"),
  highestWins: "Highest total wins",
  othersSeeHint: "The others can see that you have used a hint.",
  hint: "Hint",
  /** @param {string} move */
  hintIs: (move) => `Hint: ${move}`,
  offers: {
    draw: "Draw a card",
    /** @param {string} card */
    take: (card) => `Take ${card}`,
    /** @param {number} count */
    takePile: (count) => `Take all ${count}`,
    meld: "Lay meld",
    /** @param {number} meld */
    layOff: (meld) => `Add to meld ${meld}`,
    /** @param {string} card @param {number} penalty */
    discard: (card, penalty) => `Discard ${card}${penalty ? ` and lose ${penalty}` : ""}`,
  },
  places: {
    draw: "Draw",
    take: "Top card",
    takePile: "Whole pile",
    meld: "Meld",
    layOff: "Lay off",
    discard: "Discard",
  },
  /** @param {number} penalty */
  penaltyTitle: (penalty) => `Lose ${penalty} points?`,
  penaltyRisk: "You took the whole pile and have laid no new meld. This move ends your turn.",
  /** @param {number} penalty */
  penaltyYes: (penalty) => `Yes, lose ${penalty}`,
  turnSound: "Play a sound when it is my turn",
  takePileTitle: "Take the whole pile?",
  /** @param {number} count @param {number} penalty */
  takePileRisk: (count, penalty) =>
    `You get all ${count} cards. You must then lay a new meld in this turn, or lose ${penalty} points. A lay-off does not count.`,
  takePileYes: "Take the pile",
  /** @param {number} penalty */
  duty: (penalty) => `Lay a new meld in this turn, or lose ${penalty} points.`,

  latestMoves: "Latest moves",
  sinceLastTurn: "Since your last turn",
  toTheTable: "To the table",
  did: {
    /** @param {number} round */
    dealt: (round) => `dealt round ${round}`,
    /** @param {string} card */
    drew: (card) => `drew ${card || "from the stock"}`,
    /** @param {string} card */
    took: (card) => `took ${card}`,
    /** @param {number} count */
    tookPile: (count) => `took the whole pile (${count})`,
    /** @param {string} cards */
    melded: (cards) => `laid ${cards}`,
    /** @param {string} cards @param {number} meld */
    laidOff: (cards, meld) => `added ${cards} to meld ${meld}`,
    /** @param {string} card @param {boolean} late */
    discarded: (card, late) => `${late ? "ran out of time and " : ""}discarded ${card}`,
    /** @param {number} points */
    penalised: (points) => `lost ${points} points for the pile`,
    wentOut: "went out",
    usedHint: "used a hint",
    resigned: "resigned",
    left: "has a bot standing in",
    countsAsLeft: "now counts as having left",
    hasLonger: "has longer to come back, since the server was down",
    returned: "is back",
  },
  stockRefilled: "The pile was shuffled into a new stock.",

  watching: "You are watching.",
  paused: "The game is paused until a player returns.",
  botPlaysForYou: "A bot is playing for you.",
  comeBack: "Take my seat back",
  menu: "Menu",
  watchLink: "Link for spectators",
  botForMe: "Let a bot play for me",
  /** @param {string} name */
  botFor: (name) => `Let a bot play for ${name}`,
  resign: "Resign",

  /** @type {Record<Api.LeavingOutcome, string>} */
  leavingOutcomes: {
    LEAVING_OUTCOME_UNSPECIFIED: "",
    LEAVING_OUTCOME_BOT_PLAYS_ON: "A bot plays on in your seat.",
    LEAVING_OUTCOME_OPPONENT_MAY_CLAIM:
      "A bot plays on in your seat, and the player who is left may claim the win.",
    LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER:
      "A bot plays on in your seat. The player who is left may claim the win once the others have been gone for 24 hours.",
    LEAVING_OUTCOME_GAME_PAUSES: "No player is left at the table, so the game is paused.",
    LEAVING_OUTCOME_GAME_ABANDONED: "The game is abandoned, with no winner.",
    LEAVING_OUTCOME_GAME_CALLED_OFF:
      "Not everyone has had a turn, so the game is called off and rates nobody.",
    LEAVING_OUTCOME_OPPONENT_WINS: "Your opponent wins at once, and your rating falls.",
  },
  stepAway: "Step away",
  ranksLast: "You rank last.",
  cannotBeUndone: "This cannot be undone.",
  mayComeBack: "You can take your seat back until the game ends.",
  leaversWait: "Whoever keeps leaving matched games waits longer for the next.",
  /** @param {string} time */
  comeBackBy: (time) => `Come back by ${time}.`,
  /** @param {string} name @param {string} time */
  leavesAt: (name, time) => `${name} has until ${time} to come back.`,
  claimAfterThat: "After that, you can claim the win.",
  /** @param {string} time */
  claimFrom: (time) => `You can claim the win from ${time}.`,
  claimWin: "Claim the win",
  claimWinHelp:
    "Everyone else has left. The game ends now, and you win. You can also play on against the bots.",
  /** @param {number} penalty */
  dutyFromPile: (penalty) =>
    `Lay a new meld with a card from the pile in this turn, or lose ${penalty} points.`,
  penaltyRiskFromPile:
    "You took the whole pile and have laid no meld with a card from it. This move ends your turn.",
  meldNeedsPileCard: "At this table, the meld must hold a card from the pile.",

  /** @param {string} name */
  isAway: (name) => `${name} is away.`,
  /** @param {string} name */
  isOverdue: (name) => `${name} has taken over five minutes.`,
  seatBot: "Let a bot play until they return",

  /** @satisfies {Record<string, (name: string) => string>} */
  news: {
    standIn: (name) => `A bot plays for ${name}.`,
    returned: (name) => `${name} is back.`,
    countsAsLeft: (name) => `${name} now counts as having left.`,
    resigned: (name) => `${name} resigned.`,
    usedHint: (name) => `${name} used a hint.`,
  },

  seeResult: "See the result",

  unrated: "Unrated",

  reasons: {
    GAME_OVER: "The game is over.",
    NOT_YOUR_TURN: "It is not your turn yet.",
    ALREADY_DRAWN: "You have already picked up. End your turn with a discard.",
    MUST_DRAW_FIRST: "Pick up first, from the stock or the pile.",
    FIRST_DRAW_FROM_STOCK: "A round's first turn must draw from the stock.",
    MUST_MELD_FIRST: "You must first lay a meld of your own in this round.",
    NO_SUCH_MELD: "That meld is not on the table.",
    CARD_NOT_IN_HAND: "You do not hold those cards.",
    NOT_A_MELD: "A meld is three or four of one rank, or three or more in sequence in one suit.",
    DOES_NOT_FIT: "That does not fit on this meld.",
    WHOLE_PILE_ONLY: "At this table you take the whole pile or none of it.",
    NOT_IN_FIRST_LAP: "In your first turn of a round you cannot lay a meld or take the whole pile.",
    JOKER_UNCLEAR: "The joker could stand for more than one card. Choose which.",
    MUST_KEEP_A_CARD: "Keep one card: here you go out with a discard.",
    HINTS_ARE_OFF: "Hints are turned off at this table.",
    PICKUP_NOT_ALONE: "Pick up first, and then make your other moves.",
    MOVE_AFTER_TURN_END: "Your turn ends with the discard, so no move can follow it.",
    SEAT_RESIGNED: "You have resigned, and a bot plays on.",
    WIN_NOT_CLAIMABLE: "You can claim the win only while all the other players have left.",
    GAME_HAS_CLOCK: "In this game the clock deals with absent players.",
    GAME_IS_RATED: "A rated game gives no hints.",
    PLAYER_IS_PRESENT: "That player is here, so a bot cannot take their seat yet.",
  },
};

/** @type {typeof en} */
const nb = {
  pointsWord: "poeng",
  stock: "Bunken",
  pile: "Kastehaugen",
  onTop: (card) => `${card} øverst`,
  melds: "Kombinasjoner",
  meldNumber: (meld) => `Kombinasjon ${meld}`,
  laidBy: (cards, name) => `${cards}, lagt av ${name}`,
  dealer: "Giver",
  toMove: "Har tur",
  secondsLeft: (seconds) => `${seconds} sekunder igjen`,
  yourHand: (count) => `Hånden din (${count})`,
  sortBy: { suit: "Sorter på farge", rank: "Sorter på verdi" },
  waitingFor: (name) => `${name} spiller …`,
  sending: (move) => `Sender trekket ditt: ${move}`,
  pickUp: "Din tur. Ta opp et kort.",
  layOrDiscard: "Velg kort å legge ut, eller ett å kaste.",
  noMove: "Disse kortene kan ikke legges sammen.",
  discardOne: "Du kaster bare ett kort.",
  firstLap: "Du kan ikke legge ut i første tur. Velg et kort å kaste.",
  jokerStandsFor: (jokers) => (jokers > 1 ? "Hva er jokerne?" : "Hva er jokeren?"),
  highestWins: "Flest poeng vinner",
  othersSeeHint: "De andre kan se at du har brukt hint.",
  hint: "Hint",
  hintIs: (move) => `Hint: ${move}`,
  offers: {
    draw: "Trekk et kort",
    take: (card) => `Ta ${card}`,
    takePile: (count) => `Ta alle ${count}`,
    meld: "Legg ut kombinasjon",
    layOff: (meld) => `Bygg på nr. ${meld}`,
    discard: (card, penalty) => `Kast ${card}${penalty ? ` og mist ${penalty}` : ""}`,
  },
  places: {
    draw: "Trekk",
    take: "Øverste kort",
    takePile: "Hele haugen",
    meld: "Legg ut",
    layOff: "Bygg på",
    discard: "Kast",
  },
  penaltyTitle: (penalty) => `Miste ${penalty} poeng?`,
  penaltyRisk:
    "Du tok hele kastehaugen og har ikke lagt ut noen ny kombinasjon. Dette trekket avslutter turen.",
  penaltyYes: (penalty) => `Ja, mist ${penalty}`,
  turnSound: "Spill en lyd når det er min tur",
  takePileTitle: "Ta hele kastehaugen?",
  takePileRisk: (count, penalty) =>
    `Du får alle de ${count} kortene. Da må du legge ut en ny kombinasjon i denne turen, ellers mister du ${penalty} poeng. Å bygge på teller ikke.`,
  takePileYes: "Ta kastehaugen",
  duty: (penalty) => `Legg ut en ny kombinasjon i denne turen, ellers mister du ${penalty} poeng.`,

  latestMoves: "Siste trekk",
  sinceLastTurn: "Siden din forrige tur",
  toTheTable: "Til bordet",
  did: {
    dealt: (round) => `ga kort til runde ${round}`,
    drew: (card) => `trakk ${card || "fra bunken"}`,
    took: (card) => `tok ${card}`,
    tookPile: (count) => `tok hele kastehaugen (${count})`,
    melded: (cards) => `la ut ${cards}`,
    laidOff: (cards, meld) => `bygde på nr. ${meld} med ${cards}`,
    discarded: (card, late) => `${late ? "gikk tom for tid og " : ""}kastet ${card}`,
    penalised: (points) => `mistet ${points} poeng for kastehaugen`,
    wentOut: "gikk ut",
    usedHint: "brukte hint",
    resigned: "ga opp",
    left: "har fått en bot som vikar",
    countsAsLeft: "regnes nå som gått",
    hasLonger: "får lengre tid på å komme tilbake, siden serveren var nede",
    returned: "er tilbake",
  },
  stockRefilled: "Kastehaugen ble stokket til en ny bunke.",

  watching: "Du ser på.",
  paused: "Spillet står på pause til noen kommer tilbake.",
  botPlaysForYou: "En bot spiller for deg.",
  comeBack: "Ta plassen tilbake",
  menu: "Meny",
  watchLink: "Lenke for tilskuere",
  botForMe: "La en bot spille for meg",
  botFor: (name) => `La en bot spille for ${name}`,
  resign: "Gi opp",

  leavingOutcomes: {
    LEAVING_OUTCOME_UNSPECIFIED: "",
    LEAVING_OUTCOME_BOT_PLAYS_ON: "En bot spiller videre på plassen din.",
    LEAVING_OUTCOME_OPPONENT_MAY_CLAIM:
      "En bot spiller videre på plassen din, og spilleren som er igjen, kan kreve seieren.",
    LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER:
      "En bot spiller videre på plassen din. Spilleren som er igjen, kan kreve seieren når de andre har vært borte i ett døgn.",
    LEAVING_OUTCOME_GAME_PAUSES: "Ingen spillere er igjen ved bordet, så spillet settes på pause.",
    LEAVING_OUTCOME_GAME_ABANDONED: "Spillet avbrytes uten vinner.",
    LEAVING_OUTCOME_GAME_CALLED_OFF:
      "Ikke alle har hatt sin tur, så spillet avlyses og teller ikke for noens rating.",
    LEAVING_OUTCOME_OPPONENT_WINS: "Motstanderen vinner med en gang, og ratingen din går ned.",
  },
  stepAway: "Gå fra bordet",
  ranksLast: "Du kommer sist.",
  cannotBeUndone: "Du kan ikke angre.",
  mayComeBack: "Du kan ta plassen tilbake fram til spillet er slutt.",
  leaversWait: "Den som stadig forlater spill fra køen, må vente lenger på det neste.",
  comeBackBy: (time) => `Kom tilbake innen ${time}.`,
  leavesAt: (name, time) => `${name} har frist til ${time} med å komme tilbake.`,
  claimAfterThat: "Etter det kan du kreve seieren.",
  claimFrom: (time) => `Du kan kreve seieren fra ${time}.`,
  claimWin: "Krev seieren",
  claimWinHelp:
    "Alle de andre har gått. Spillet slutter nå, og du vinner. Du kan også spille videre mot botene.",
  dutyFromPile: (penalty) =>
    `Legg ut en ny kombinasjon med et kort fra kastehaugen, ellers mister du ${penalty} poeng.`,
  penaltyRiskFromPile:
    "Du tok hele kastehaugen og har ikke lagt ut en kombinasjon med et kort fra den. Dette trekket avslutter turen.",
  meldNeedsPileCard: "Ved dette bordet må kombinasjonen ha et kort fra kastehaugen.",

  isAway: (name) => `${name} er borte.`,
  isOverdue: (name) => `${name} har brukt over fem minutter.`,
  seatBot: "La en bot spille så lenge",

  news: {
    standIn: (name) => `En bot spiller for ${name}.`,
    returned: (name) => `${name} er tilbake.`,
    countsAsLeft: (name) => `${name} regnes nå som gått.`,
    resigned: (name) => `${name} ga opp.`,
    usedHint: (name) => `${name} brukte hint.`,
  },

  seeResult: "Se resultatet",

  unrated: "Uten rating",

  reasons: {
    GAME_OVER: "Spillet er slutt.",
    NOT_YOUR_TURN: "Det er ikke din tur ennå.",
    ALREADY_DRAWN: "Du har allerede tatt opp. Avslutt turen med å kaste et kort.",
    MUST_DRAW_FIRST: "Ta opp først, fra bunken eller kastehaugen.",
    FIRST_DRAW_FROM_STOCK: "Første tur i en runde må trekke fra bunken.",
    MUST_MELD_FIRST: "Du må først legge ut en egen kombinasjon i denne runden.",
    NO_SUCH_MELD: "Den kombinasjonen ligger ikke på bordet.",
    CARD_NOT_IN_HAND: "Du har ikke de kortene.",
    NOT_A_MELD: "En kombinasjon er tre eller fire like, eller minst tre på rad i samme farge.",
    DOES_NOT_FIT: "Det passer ikke på denne kombinasjonen.",
    WHOLE_PILE_ONLY: "Ved dette bordet tar du hele kastehaugen eller ingenting av den.",
    NOT_IN_FIRST_LAP: "I din første tur i runden kan du ikke legge ut eller ta hele kastehaugen.",
    JOKER_UNCLEAR: "Jokeren kan stå for flere kort. Velg hvilket.",
    MUST_KEEP_A_CARD: "Behold ett kort: her går du ut ved å kaste.",
    HINTS_ARE_OFF: "Hint er slått av ved dette bordet.",
    PICKUP_NOT_ALONE: "Ta opp først, og gjør de andre trekkene etterpå.",
    MOVE_AFTER_TURN_END: "Turen er over når du har kastet, så ingen trekk kan komme etter det.",
    SEAT_RESIGNED: "Du har gitt opp, og en bot spiller videre.",
    WIN_NOT_CLAIMABLE: "Du kan bare kreve seieren når alle de andre spillerne har gått.",
    GAME_HAS_CLOCK: "I dette spillet tar klokken seg av dem som er borte.",
    GAME_IS_RATED: "Spill som gir rating, har ikke hint.",
    PLAYER_IS_PRESENT: "Den spilleren er her, så en bot kan ikke ta plassen ennå.",
  },
};

export const t = translated({ en, nb });

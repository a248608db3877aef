// Leaving a game: what it would do, claiming the win, and what follows in the queue and the ratings.

export const en = {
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
  noSeasonBefore: "If the game is played out with the bot before then, it counts in no season.",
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
  calledOff: "Called off",
  /** @type {Partial<Record<Api.GameEnd, string>>} */
  earlyEndings: {
    GAME_END_CALLED_OFF: "A player left before everyone had had a turn. No rating changes.",
    GAME_END_OTHERS_RESIGNED: "Everyone else resigned.",
    GAME_END_WIN_CLAIMED: "Everyone else had left, and the win was claimed.",
    GAME_END_IDLE_AFTER_RESIGNATION: "Nobody played for too long. Those who resigned lose to the rest.",
  },
  /** @param {number} games @param {string} time */
  heldForLeaving: (games, time) =>
    `You have left ${games} matched games in the last 24 hours, so the search starts in ${time}.`,
  provisional: "Provisional",
  provisionalHelp: "A rating is provisional while it rests on fewer than 10 games.",
};

/** @type {typeof en} */
export const nb = {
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
  noSeasonBefore: "Spilles spillet ferdig med boten før den tid, teller det ikke i noen sesong.",
  claimFrom: (time) => `Du kan kreve seieren fra ${time}.`,
  claimWin: "Krev seieren",
  claimWinHelp:
    "Alle de andre har gått. Spillet slutter nå, og du vinner. Du kan også spille videre mot botene.",
  dutyFromPile: (penalty) =>
    `Legg ut en ny kombinasjon med et kort fra kastehaugen, ellers mister du ${penalty} poeng.`,
  penaltyRiskFromPile:
    "Du tok hele kastehaugen og har ikke lagt ut en kombinasjon med et kort fra den. Dette trekket avslutter turen.",
  meldNeedsPileCard: "Ved dette bordet må kombinasjonen ha et kort fra kastehaugen.",
  calledOff: "Avlyst",
  earlyEndings: {
    GAME_END_CALLED_OFF: "En spiller gikk før alle hadde hatt sin tur. Ingen rating endres.",
    GAME_END_OTHERS_RESIGNED: "Alle de andre ga opp.",
    GAME_END_WIN_CLAIMED: "Alle de andre hadde gått, og seieren ble krevd.",
    GAME_END_IDLE_AFTER_RESIGNATION:
      "Det gikk for lenge uten at noen spilte. De som ga opp, taper for resten.",
  },
  heldForLeaving: (games, time) =>
    `Du har forlatt ${games} spill fra køen det siste døgnet, så søket starter om ${time}.`,
  provisional: "Foreløpig",
  provisionalHelp: "En rating er foreløpig så lenge den bygger på færre enn 10 spill.",
};

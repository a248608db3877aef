import { translated } from "../core/texts/language.js";

const en = {
  pad: "Score pad",
  offer: "Score pad for real cards",
  newPad: "New score pad",
  yourPads: "Your score pads",
  open: "Open",
  notSent: "Has a round that is not sent",
  toConfirm: "For you to confirm",

  seatsHelp: "Who plays? List them as they sit, clockwise.",
  you: "You",
  member: "Member",
  moveUp: "Move up",
  remove: "Remove",
  addName: "Add a name",
  pickMember: "Pick a member",
  addMe: "Add me",
  firstDealer: "Deals first",
  byLot: "Draw lots",
  start: "Start",
  tooFewPlayers: "Name at least two players.",

  deals: "Deals",
  share: "Share",
  followHere: "Follow the score",
  link: "Link",
  linkHelp: "Anyone with the link can follow. Members at the table can write too.",
  following: "You are following this game. It updates by itself.",
  rounds: "Rounds",
  sum: "Total",
  players: "Players",
  playAgain: "Play again",
  endGame: "End the game",
  endHelp: "The game ends as it stands, and the highest total wins.",
  endEmptyHelp: "No round is written, so nobody wins.",
  resume: "Go on with the game",
  /** @param {number} round */
  voidRounds: (round) => `The game now ends after round ${round}, so the later rounds do not count.`,

  /** @param {number} round */
  enterRound: (round) => `Enter round ${round}`,
  otherSign: "Plus or minus",
  cardsKey: "Cards",
  countCards: "Count the cards",
  noPoints: "Type the points, or 0 for none.",
  notPoints: "Type a whole number such as 35 or −20, or a sum such as 60+50.",
  /** @param {number} most */
  tooManyPoints: (most) => `A round gives from −${most} to ${most} points.`,
  noCardsLeft: "Tap the cards left in the hand, or tick “Went out”.",
  piles: { laid: "Laid", hand: "Left in hand" },
  parts: ["Laid", "Hand", "Out", "Penalty"],
  lowAce: "A↓ Ace below a 2",
  takeBack: "Take back the last card",
  wentOut: "Went out",
  morePenalties: "One more penalty for the pile",
  fewerPenalties: "One penalty less",
  typeInstead: "Type points",
  nextPlayer: "Next player",
  done: "Done",

  /** @param {number} count */
  keptHere: (count) =>
    `${count === 1 ? "1 round is" : `${count} rounds are`} kept on this phone, to be sent when the network is back.`,
  countedLater: "The cards are counted then.",
  /** @param {string} line */
  writtenMeanwhile: (line) => `Another phone has just written this round: ${line}.`,
  /** @param {number} round */
  clash: (round) => `Another phone has entered round ${round}`,
  /** @param {number} round */
  correctionClash: (round) => `Round ${round} was changed before your correction arrived`,
  onThePad: "On the pad",
  yours: "Yours",
  keepTheirs: "Keep the pad's",
  useMine: "Correct it to mine",
  /** @param {number} round */
  addAs: (round) => `Add mine as round ${round}`,
  /** @param {number} round */
  notEntered: (round) => `Round ${round} is not on the pad`,
  /** @param {number} round */
  notCorrected: (round) => `Round ${round} is not corrected`,
  /** @param {number} round */
  refusedElsewhere: (round) =>
    `Round ${round} could not be put on your score pad. Open the pad to settle it.`,
  discard: "Discard",
  change: "Change",
  tryAgain: "Try again",

  /** @param {number} round */
  correctRound: (round) => `Correct round ${round}`,
  strike: "Strike out",
  /** @param {number} round */
  strikeHelp: (round) => `Round ${round} is taken off the pad. Everyone can see that it was.`,
  struckOut: "struck out",
  corrections: "Corrections",
  somebody: "Somebody",
  /** @param {string} name @param {number} round */
  corrected: (name, round) => `${name} corrected round ${round}`,
  /** @param {string} name @param {number} round */
  struck: (name, round) => `${name} struck out round ${round}`,
  samePoints: "the points are the same",

  confirm: "Confirm the result",
  unconfirmed:
    "Not confirmed yet. A member at the table who did not keep the score can confirm it, or an admin.",
  /** @param {string} names */
  needsOneMore: (names) =>
    `${names} has confirmed. Another member at the table, or an admin, must do so too.`,
  /** @param {string} names */
  confirmedBy: (names) => `Confirmed${names && ` by ${names}`}`,
  takeMeOff: "Take me off",
  takeMeOffHelp: "Your seat loses its name, and the game leaves your history. This cannot be undone.",
  takeOff: "Take off",
  /** @param {string} name */
  takeOffHelp: (name) =>
    `The seat loses its name, and the game leaves the history of ${name}. This cannot be undone.`,
  removeName: "Remove name",
  /** @param {string} name */
  removeNameHelp: (name) => `“${name}” is removed from this pad for good. The points stay.`,

  fields: { "seats.name": "A name", pad_id: "The pad's link" },
  fieldErrors: {
    "written.scores.cards.laid FIELD_NOT_ALLOWED": "The round has more of one card than there are in play.",
    "written.scores.cards.hand FIELD_NOT_ALLOWED": "The round has more of one card than there are in play.",
    "round FIELD_OUT_OF_RANGE": "The round before it is not on the pad.",
  },
  reasons: {
    PAD_NOT_FOUND: "There is no such score pad. Check that the link is whole.",
    ROUND_ALREADY_ENTERED: "That round is already on the pad, with other points.",
    OWN_SCORES: "You kept the score, so somebody else must confirm it.",
    PAD_FULL: "This pad cannot take more changes. Start a new one.",
    PAD_SEAT_REFUSED: "One of those members cannot be put on your pad now. Type a name for them instead.",
    PAD_CHANGED: "The scores changed just then. Look them over, and try again.",
  },
};

/** @type {typeof en} */
const nb = {
  pad: "Poengblokk",
  offer: "Poengblokk for ekte kort",
  newPad: "Ny poengblokk",
  yourPads: "Poengblokkene dine",
  open: "Åpne",
  notSent: "Har en runde som ikke er sendt",
  toConfirm: "Kan bekreftes av deg",

  seatsHelp: "Hvem spiller? Skriv dem slik de sitter, med klokka.",
  you: "Deg",
  member: "Medlem",
  moveUp: "Flytt opp",
  remove: "Fjern",
  addName: "Legg til et navn",
  pickMember: "Velg et medlem",
  addMe: "Legg til meg",
  firstDealer: "Gir først",
  byLot: "Trekk lodd",
  start: "Start",
  tooFewPlayers: "Skriv inn minst to spillere.",

  deals: "Gir kort",
  share: "Del",
  followHere: "Følg poengene",
  link: "Lenke",
  linkHelp: "Alle som har lenken, kan følge med. Medlemmer ved bordet kan også skrive.",
  following: "Du følger dette spillet. Siden oppdaterer seg selv.",
  rounds: "Runder",
  sum: "Sum",
  players: "Spillere",
  playAgain: "Spill igjen",
  endGame: "Avslutt spillet",
  endHelp: "Spillet slutter slik det står, og høyeste sum vinner.",
  endEmptyHelp: "Ingen runder er ført, så ingen vinner.",
  resume: "Fortsett spillet",
  voidRounds: (round) => `Spillet slutter nå etter runde ${round}, så de senere rundene teller ikke.`,

  enterRound: (round) => `Skriv inn runde ${round}`,
  otherSign: "Pluss eller minus",
  cardsKey: "Kort",
  countCards: "Tell kortene",
  noPoints: "Skriv poengene, eller 0 for ingen.",
  notPoints: "Skriv et helt tall som 35 eller −20, eller en sum som 60+50.",
  tooManyPoints: (most) => `En runde gir fra −${most} til ${most} poeng.`,
  noCardsLeft: "Trykk på kortene som er igjen på hånden, eller kryss av for «Gikk ut».",
  piles: { laid: "Lagt ut", hand: "Igjen på hånden" },
  parts: ["Lagt", "Hånd", "Ut", "Straff"],
  lowAce: "A↓ Ess under toer",
  takeBack: "Ta bort det siste kortet",
  wentOut: "Gikk ut",
  morePenalties: "Én straff til for haugen",
  fewerPenalties: "Én straff mindre",
  typeInstead: "Skriv poeng",
  nextPlayer: "Neste spiller",
  done: "Ferdig",

  keptHere: (count) =>
    `${count === 1 ? "1 runde" : `${count} runder`} er lagret på denne telefonen, og sendes når nettet er tilbake.`,
  countedLater: "Da blir kortene også telt.",
  writtenMeanwhile: (line) => `En annen telefon har nettopp ført denne runden: ${line}.`,
  clash: (round) => `En annen telefon har ført runde ${round}`,
  correctionClash: (round) => `Runde ${round} ble endret før rettelsen din kom fram`,
  onThePad: "På blokken",
  yours: "Din",
  keepTheirs: "Behold den på blokken",
  useMine: "Rett den til min",
  addAs: (round) => `Legg til min som runde ${round}`,
  notEntered: (round) => `Runde ${round} er ikke ført på blokken`,
  notCorrected: (round) => `Runde ${round} er ikke rettet`,
  refusedElsewhere: (round) =>
    `Runde ${round} kunne ikke føres på poengblokken din. Åpne blokken for å ordne det.`,
  discard: "Forkast",
  change: "Endre",
  tryAgain: "Prøv igjen",

  correctRound: (round) => `Rett runde ${round}`,
  strike: "Stryk",
  strikeHelp: (round) => `Runde ${round} tas av blokken. Alle kan se at den er strøket.`,
  struckOut: "strøket",
  corrections: "Rettelser",
  somebody: "Noen",
  corrected: (name, round) => `${name} rettet runde ${round}`,
  struck: (name, round) => `${name} strøk runde ${round}`,
  samePoints: "poengene er de samme",

  confirm: "Bekreft resultatet",
  unconfirmed:
    "Ikke bekreftet ennå. Et medlem ved bordet som ikke førte poengene, kan bekrefte, eller en admin.",
  needsOneMore: (names) =>
    `${names} har bekreftet. Et annet medlem ved bordet, eller en admin, må også gjøre det.`,
  confirmedBy: (names) => `Bekreftet${names && ` av ${names}`}`,
  takeMeOff: "Fjern meg",
  takeMeOffHelp:
    "Plassen din mister navnet, og spillet forsvinner fra historikken din. Dette kan ikke angres.",
  takeOff: "Fjern",
  takeOffHelp: (name) =>
    `Plassen mister navnet, og spillet forsvinner fra historikken til ${name}. Dette kan ikke angres.`,
  removeName: "Fjern navnet",
  removeNameHelp: (name) => `«${name}» fjernes fra denne blokken for godt. Poengene blir stående.`,

  fields: { "seats.name": "Et navn", pad_id: "Lenken til blokken" },
  fieldErrors: {
    "written.scores.cards.laid FIELD_NOT_ALLOWED": "Runden har flere av ett kort enn det finnes i spillet.",
    "written.scores.cards.hand FIELD_NOT_ALLOWED": "Runden har flere av ett kort enn det finnes i spillet.",
    "round FIELD_OUT_OF_RANGE": "Runden før står ikke på blokken.",
  },
  reasons: {
    PAD_NOT_FOUND: "Denne poengblokken finnes ikke. Sjekk at du har hele lenken.",
    ROUND_ALREADY_ENTERED: "Den runden står allerede på blokken, med andre poeng.",
    OWN_SCORES: "Du førte poengene, så noen andre må bekrefte dem.",
    PAD_FULL: "Denne blokken tåler ikke flere endringer. Start en ny.",
    PAD_SEAT_REFUSED: "Et av medlemmene kan ikke føres på blokken din nå. Skriv inn et navn i stedet.",
    PAD_CHANGED: "Poengene ble endret akkurat da. Se over dem, og prøv igjen.",
  },
};

export const t = translated({ en, nb });

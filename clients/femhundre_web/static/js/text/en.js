import { en as reasons } from "./reasons.js";

export const en = {
  code: "en",
  reasons,
  otherLanguage: { code: "nb", name: "Norsk" },

  // Everywhere
  play: "Play",
  history: "History",
  leaderboard: "Leaderboard",
  rules: "Rules",
  profile: "Profile",
  toLobby: "To the lobby",
  close: "Close",
  cancel: "Cancel",
  save: "Save",
  saved: "Saved.",
  copy: "Copy",
  copied: "The link is copied.",
  showMore: "Show more",
  loading: "One moment…",
  sorry: "That did not work",
  noSuchPage: "There is no such page. Check that the link is whole.",
  unexpected: "Something went wrong. Please try again.",
  reconnecting: "No contact with the server. Nothing is lost. Reconnecting…",
  /** @param {string} cause */
  invalid: (cause) => `That was not accepted: ${cause}`,

  // Cards
  ranks: "ace two three four five six seven eight nine ten jack queen king".split(" "),
  suits: ["spades", "hearts", "clubs", "diamonds"],
  /** @param {string} rank @param {string} suit */
  cardName: (rank, suit) => `${rank} of ${suit}`,
  /** @param {number} count */
  cards: (count) => (count === 1 ? "1 card" : `${count} cards`),

  // The lobby
  tagline: "The Norwegian rummy. Lay your melds, remember the pile, and be first to 500.",
  suggestedNames: [
    ["Bold", "Lucky", "Quiet", "Merry", "Clever", "Nimble", "Patient"],
    ["Puffin", "Moose", "Otter", "Lynx", "Raven", "Fox", "Reindeer"],
  ],
  yourName: "Your name",
  opponents: "Opponents",
  /** @param {number} count */
  botCount: (count) => (count === 1 ? "1 bot" : `${count} bots`),
  level: "Level",
  levels: { BOT_LEVEL_EASY: "Easy", BOT_LEVEL_STEADY: "Steady", BOT_LEVEL_SHARP: "Sharp" },
  playBots: "Play against bots",
  findMatch: "Find a match",
  tableSizes: "Players at the table",
  chooseSize: "Choose at least one table size.",
  /** @param {number} seconds */
  botsMayFill: (seconds) => `Let bots fill in after ${seconds} s`,
  withFriends: "Play with friends",
  withFriendsHelp: "Choose the seats and the house rules, then send a link.",
  makeTable: "Make a table",
  haveCode: "Have a code?",
  tableCode: "Table code",
  join: "Join",
  myGames: "Your open games",
  carryOn: "Carry on",
  publicTables: "Public tables",
  noPublicTables: "Nobody is waiting at a public table just now.",
  /** @param {number} taken @param {number} seats */
  seatsTaken: (taken, seats) => `${taken} of ${seats} seats taken`,
  goToTable: "Go to table",
  searching: "Looking for players",
  /** @param {number} seconds @param {number} queued */
  queueProgress: (seconds, queued) => `You have waited ${seconds} s. In the queue: ${queued}.`,
  /** @param {number} seconds */
  botsFillIn: (seconds) => `Bots fill in after ${seconds} s more.`,

  // Tables
  tableKind: "Who may join",
  tableKinds: {
    private: "Private: by link or code",
    public: "Public: anyone in the lobby",
    practice: "Practice: bots and fixed deals",
  },
  practiceSeed: "Seed: the same text gives the same deals",
  seats: "Seats",
  turnClock: "Clock",
  /** @param {number} seconds */
  clock: (seconds) => (seconds ? `${seconds} s a turn` : "No clock"),
  houseRules: "House rules",
  target: "Points to win",
  /** @param {number} target */
  firstTo: (target) => `First to ${target}`,
  pilePenalty: "Pile penalty",
  highAce: "High ace",
  firstTurnUpcard: "The first player may take the turned card",
  openPile: "The whole pile is shown",
  openTable: "Open the table",
  theTable: "Waiting to start",
  invited: "You are invited to a game",
  takeSeat: "Take a seat",
  freeSeat: "Free seat",
  host: "Host",
  notAnswered: "Invited",
  addBot: "Add a bot",
  remove: "Remove",
  change: "Change",
  leaveTable: "Leave",
  start: "Start the game",
  startWithBots: "Fill with bots and start",
  waitingForHost: "Waiting for the game to start…",
  inviteFriends: "Invite friends",
  inviteLink: "Invite link",

  // The player
  otherDevice: "Carry on from another device",
  carryOnLink: "Your own link",
  carryOnHelp: "Whoever opens this link plays as you. Send it to nobody else.",
  /** @param {string} present @param {string} next */
  switchPlayer: (present, next) =>
    `This browser plays as ${present}. If you carry on as ${next}, only ${present}'s own link leads back.`,
  signOutOthers: "Sign out other devices",
  signOutOthersHelp: "Your other devices and your old links stop working. This browser keeps your games.",
  signedOutOthers: "Your other devices are signed out.",
  player: "Player",
  rating: "Rating",
  games: "Games",
  wins: "Wins",
  averageRound: "Average round",
  roundsGoneOut: "Rounds gone out",
  pilePenalties: "Pile penalties",
  ratedHelp: "Games from “Find a match” with no bots are rated.",
  nobodyRated: "Nobody has a rating yet.",
  noHistory: "No finished games yet.",
  rated: "Rated",
  unrated: "Unrated",
  practice: "Practice",
  won: "Won",
  /** @param {number} place @param {number} seats */
  place: (place, seats) => `Place ${place} of ${seats}`,

  // At the table
  /** @param {number} round */
  round: (round) => `Round ${round}`,
  /** @param {number} points */
  points: (points) => `${points} points`,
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
  controls: { CONTROL_STAND_IN: "Away", CONTROL_RESIGNED: "Resigned" },
  /** @param {number} count */
  yourHand: (count) => `Your hand (${count})`,
  sortBy: { suit: "Sort by suit", rank: "Sort by rank" },
  yourTurn: "Your turn",
  /** @param {string} name */
  waitingFor: (name) => `${name} is playing…`,
  pickUp: "Your turn. Pick up a card.",
  layOrDiscard: "Select cards to lay, or one to discard.",
  noMove: "These cards make no move together.",
  discardOne: "You discard one card only.",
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
  takePileTitle: "Take the whole pile?",
  /** @param {number} count @param {number} penalty */
  takePileRisk: (count, penalty) =>
    `You get all ${count} cards. You must then lay a new meld in this turn, or lose ${penalty} points. A lay-off does not count.`,
  takePileYes: "Take the pile",
  /** @param {number} penalty */
  duty: (penalty) => `Lay a new meld in this turn, or lose ${penalty} points.`,
  latestMoves: "Latest moves",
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
    resigned: "resigned",
    left: "is away, and a bot plays on",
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
  resignHelp: "A bot plays on in your seat, and you rank last. This cannot be undone.",

  // Scores
  scores: "Scores",
  /** @param {string} name */
  wentOut: (name) => `${name} went out`,
  roundEnds: { ROUND_END_STOCK_EXHAUSTED: "the stock ran out", ROUND_END_TURN_LIMIT: "400 turns are played" },
  laid: "Laid",
  inHand: "Hand",
  bonus: "Out",
  penalty: "Penalty",
  thisRound: "Round",
  total: "Total",
  nextRound: "Next round",
  chart: "Chart of the totals, round by round",
  youWon: "You won!",
  /** @param {string} names */
  winners: (names) => `${names} won`,
  abandoned: "Abandoned",
  seeResult: "See the result",
  rematch: "Rematch",
  replay: "Replay",
  /** @param {number} move @param {number} moves */
  moveOf: (move, moves) => `Step ${move} of ${moves}`,
  previousRound: "Previous round",
  previousMove: "Previous move",
  nextMove: "Next move",
  playReplay: "Play",
  pause: "Pause",
  downloadLog: "Download the log",
};

import { translated } from "../core/texts/language.js";

const en = {
  withFriends: "Play with friends",
  withFriendsHelp: "Choose the seats and the house rules, then send a link.",
  makeTable: "Make a table",
  haveCode: "Have a code?",
  tableCode: "Table code",
  join: "Join",

  tableKind: "Who may join",
  tableKinds: {
    private: "Private: by link or code",
    public: "Public: anyone in the lobby",
    practice: "Practice: bots and fixed deals",
  },
  practiceSeed: "Seed: the same text gives the same deals",
  openTable: "Open the table",
  theTable: "Waiting to start",
  invited: "You are invited to a game",
  takeSeat: "Take a seat",
  /** @param {string} name */
  challengesYou: (name) => `${name} challenges you.`,
  /** @param {string} name */
  wantsRematch: (name) => `${name} wants a rematch.`,
  /** @param {string} name */
  waitingForAnswer: (name) => `Waiting for ${name} to answer your challenge.`,
  challenge: "Challenge",
  notAccepted: "Your challenge was not accepted.",
  accept: "Accept",
  withdrawChallenge: "Withdraw",
  freeSeat: "Free seat",
  yourSeat: "Your seat",
  host: "Host",
  notAnswered: "Invited",
  addBot: "Add a bot",
  remove: "Remove",
  /** @param {string} name */
  removeTitle: (name) => `Remove ${name}?`,
  removeRisk: "A player who is removed cannot come back to this table.",
  change: "Change",
  leaveTable: "Leave",
  start: "Start the game",
  startWithBots: "Fill with bots and start",
  waitingForHost: "Waiting for the game to start…",
  waitsForDays:
    "You can close this page. The table waits for 14 days, and the game starts when the last seat is taken.",
  inviteFriends: "Invite friends",
  inviteLink: "Invite link",

  /** @satisfies {Record<string, (name: string) => string>} */
  news: {
    joined: (name) => `${name} joined.`,
    left: (name) => `${name} left.`,
    removed: (name) => `The host removed ${name}.`,
    declined: (name) => `${name} declined the rematch.`,
    declinedChallenge: (name) => `${name} declined the challenge.`,
    host: (name) => `${name} is now the host.`,
    terms: (terms) => `The rules are now: ${terms}.`,
  },
  /** @param {string} name @param {string} level */
  newLevel: (name, level) => `${name} now plays at the level ${level}.`,
  youAreHost: "You are now the host.",
  /** @param {number} seats */
  seatCount: (seats) => `${seats} seats`,

  reasons: {
    TABLE_NOT_FULL: "A seat is free, or its player has yet to accept.",
  },
};

/** @type {typeof en} */
const nb = {
  withFriends: "Spill med venner",
  withFriendsHelp: "Velg antall plasser og husregler, og send en lenke.",
  makeTable: "Lag et bord",
  haveCode: "Har du en kode?",
  tableCode: "Bordkode",
  join: "Bli med",

  tableKind: "Hvem kan bli med",
  tableKinds: {
    private: "Privat: med lenke eller kode",
    public: "Åpent: alle i lobbyen",
    practice: "Øving: boter og faste kort",
  },
  practiceSeed: "Startord: samme tekst gir samme kort",
  openTable: "Åpne bordet",
  theTable: "Venter på start",
  invited: "Du er invitert til et spill",
  takeSeat: "Ta plass",
  challengesYou: (name) => `${name} utfordrer deg.`,
  wantsRematch: (name) => `${name} vil ha omkamp.`,
  waitingForAnswer: (name) => `Venter på at ${name} svarer på utfordringen.`,
  challenge: "Utfordring",
  notAccepted: "Utfordringen din ble ikke godtatt.",
  accept: "Godta",
  withdrawChallenge: "Trekk tilbake",
  freeSeat: "Ledig plass",
  yourSeat: "Din plass",
  host: "Vert",
  notAnswered: "Invitert",
  addBot: "Sett inn en bot",
  remove: "Fjern",
  removeTitle: (name) => `Fjerne ${name}?`,
  removeRisk: "En spiller som blir fjernet, kan ikke komme tilbake til dette bordet.",
  change: "Endre",
  leaveTable: "Forlat bordet",
  start: "Start spillet",
  startWithBots: "Fyll med boter og start",
  waitingForHost: "Venter på at spillet starter …",
  waitsForDays:
    "Du kan lukke denne siden. Bordet venter i 14 dager, og spillet starter når den siste plassen er tatt.",
  inviteFriends: "Inviter venner",
  inviteLink: "Invitasjonslenke",

  news: {
    joined: (name) => `${name} ble med.`,
    left: (name) => `${name} gikk fra bordet.`,
    removed: (name) => `Verten fjernet ${name}.`,
    declined: (name) => `${name} takket nei til omkamp.`,
    declinedChallenge: (name) => `${name} takket nei til utfordringen.`,
    host: (name) => `${name} er vert nå.`,
    terms: (terms) => `Reglene er nå: ${terms}.`,
  },
  newLevel: (name, level) => `${name} spiller nå på nivået ${level}.`,
  youAreHost: "Du er vert nå.",
  seatCount: (seats) => `${seats} plasser`,

  reasons: {
    TABLE_NOT_FULL: "En plass er ledig, eller spilleren har ikke svart ennå.",
  },
};

export const t = translated({ en, nb });

import { translated } from "../core/texts/language.js";

/** @typedef {(text: string) => string} Sentence */

const en = {
  downloadMember: "Download data",
  title: "Run the club",
  onlyAdmins: "This page is for the club's admins.",
  members: "Members",
  invitations: "Invitations",
  status: "Status",
  log: "Log",

  search: "Search",
  show: "Show",
  everyone: "Everyone",
  admins: "Admins",
  bannedOnes: "Banned",
  nobodyFound: "Nobody matches.",
  manage: "Manage",
  adminTag: "Admin",
  bannedTag: "Banned",
  botTag: "Bot",
  noPassword: "No password",
  name: "Name",
  rename: "Rename",
  thisIsYou: "This is you. Only another admin can ban you or take away your role.",
  makeAdmin: "Make admin",
  /** @type {Sentence} */
  makeAdminHelp: (name) => `${name} will be able to do all that you can, including taking away your role.`,
  makeMember: "Remove as admin",
  /** @type {Sentence} */
  makeMemberHelp: (name) =>
    `${name} stays a member, but can no longer run the club. Their invitations, sign-in links and tokens stop working.`,
  markBot: "Mark as a bot",
  unmarkBot: "Remove bot mark",
  ban: "Ban",
  banReason: "Reason, which they see",
  /** @type {Sentence} */
  banHelp: (name) =>
    `${name} is shut out at once, and leaves their tables. Their games go on without them, and any invitation that they came by is withdrawn. You can lift the ban later.`,
  /** @type {Sentence} */
  bannedSince: (time) => `Banned since ${time}.`,
  /** @param {string} id */
  banWithdrew: (id) =>
    `The invitation that they came by (${id}) is withdrawn. Others who were to use it need a new one.`,
  liftBan: "Lift the ban",
  signInLink: "Sign-in link",
  /** @type {Sentence} */
  signInLinkHelp: (name) =>
    `Whoever opens the link is signed in as ${name}, once, and can set a new password. Give it only to them.`,
  makeLink: "Make the link",
  noLinkForOpponent:
    "You are in a game with this player, and a link would show you their cards. Any of these will do:",
  waysToALink: [
    "Resign that game, or end it under Games. Then make the link.",
    "Have another admin make it. You can make any member an admin.",
    "Have whoever runs the server give this command there:",
  ],
  /** @type {Sentence} */
  shownOnce: (time) => `It works until ${time}, and cannot be shown again.`,

  serverIsOpen: "Anyone may sign up at this server, so nobody needs an invitation now.",
  people: "People",
  days: "Days",
  invite: "Make an invitation",
  invitation: "Invitation",
  invitationLink: "Invitation link",
  /** @param {number} used @param {number} uses */
  used: (used, uses) => `Used ${used} of ${uses}`,
  /** @type {Sentence} */
  until: (time) => `Until ${time}`,
  withdraw: "Withdraw",
  withdrawHelp: "The link stops working for good. Those who have used it stay members.",
  /** @type {Record<string, string>} */
  invitationStates: {
    INVITATION_STATE_WITHDRAWN: "Withdrawn",
    INVITATION_STATE_USED_UP: "Used up",
    INVITATION_STATE_EXPIRED: "Expired",
  },

  liveGames: "Games in play",
  endedGames: "Ended games",
  noGames: "None.",
  /** @param {string} name @param {string} time */
  waitsFor: (name, time) => `Waiting for ${name} since ${time}`,
  pausedTag: "Paused",
  stuckTag: "Standing still",
  abandon: "End",
  abandonGame: "End the game",
  /** @type {Sentence} */
  abandonHelp: (names) => `The game of ${names} ends for good, with no winner and no effect on ratings.`,
  gameEnded: "The game has been ended.",

  healthy: "All is well",
  needsCare: "The server runs, but needs attention",
  unhealthy: "Something is wrong",
  tellOperator: "Tell whoever runs the server:",
  access: "Who may sign up",
  membersOnly: "The invited",
  anyone: "Anyone",
  allGames: "Games in all",
  archivedGames: "Games in the archive",
  lag: "Waiting to be scored",
  memory: "Memory for games",
  durable: "Moves survive a power cut",
  notChecked: "Not checked",
  yes: "Yes",
  no: "No",
  /** @type {Record<string, string>} */
  services: { game: "Game service", scoring: "Scoring service", lobby: "Lobby service" },
  /** @param {number} count */
  replicas: (count) => (count ? `${count} running` : "Down"),

  logHelp: "What admins and the server's operator have done, newest first. Names are as they are today.",
  unconfirmed: "Unconfirmed",
  unconfirmedHelp: "An unconfirmed act was cut short. It may or may not have taken effect.",
  /** @type {Sentence} */
  otherAct: (act) => `Act ${act}`,
  /** A change of role is named by the new role. @type {Record<string, string>} */
  acts: {
    ROLE_ADMIN: "Made admin:",
    ROLE_MEMBER: "Removed as admin:",
    ACT_RENAME: "Renamed:",
    ACT_BAN: "Banned:",
    ACT_LIFT_BAN: "Ban lifted:",
    ACT_MARK_BOT: "Marked as a bot:",
    ACT_UNMARK_BOT: "Bot mark removed:",
    ACT_CREATE_LINK: "Sign-in link made:",
    ACT_ISSUE_TOKEN: "New token issued:",
    ACT_CREATE_INVITATION: "Invitation made:",
    ACT_WITHDRAW_INVITATION: "Invitation withdrawn:",
    ACT_ABANDON_GAME: "Game ended:",
    ACT_CHANGE_PAD: "Score pad changed:",
    ACT_ERASE: "Erased:",
    ACT_SET_GAME_ASIDE: "Damaged game set aside:",
  },
};

/** @type {typeof en} */
const nb = {
  downloadMember: "Last ned data",
  title: "Klubbdrift",
  onlyAdmins: "Denne siden er for klubbens administratorer.",
  members: "Medlemmer",
  invitations: "Invitasjoner",
  status: "Status",
  log: "Logg",

  search: "Søk",
  show: "Vis",
  everyone: "Alle",
  admins: "Administratorer",
  bannedOnes: "Utestengte",
  nobodyFound: "Ingen treff.",
  manage: "Endre",
  adminTag: "Admin",
  bannedTag: "Utestengt",
  botTag: "Bot",
  noPassword: "Uten passord",
  name: "Navn",
  rename: "Endre navn",
  thisIsYou: "Dette er deg. Bare en annen administrator kan stenge deg ute eller ta fra deg rollen.",
  makeAdmin: "Gjør til admin",
  makeAdminHelp: (name) => `${name} kan da gjøre alt du kan, også ta fra deg rollen.`,
  makeMember: "Fjern som admin",
  makeMemberHelp: (name) =>
    `${name} er fortsatt medlem, men kan ikke lenger styre klubben. Invitasjonene, innloggingslenkene og nøklene de har laget, slutter å virke.`,
  markBot: "Merk som bot",
  unmarkBot: "Fjern botmerket",
  ban: "Steng ute",
  banReason: "Grunn, som spilleren ser",
  banHelp: (name) =>
    `${name} stenges ute med en gang, og går fra bordene sine. Spillene fortsetter uten spilleren, og en invitasjon som spilleren kom inn med, trekkes tilbake. Du kan oppheve utestengingen senere.`,
  bannedSince: (time) => `Utestengt siden ${time}.`,
  banWithdrew: (id) =>
    `Invitasjonen som spilleren kom inn med (${id}), er trukket tilbake. Andre som skulle bruke den, trenger en ny.`,
  liftBan: "Opphev utestengingen",
  signInLink: "Innloggingslenke",
  signInLinkHelp: (name) =>
    `Den som åpner lenken, logges inn som ${name}, én gang, og kan velge nytt passord. Ikke gi den til andre.`,
  makeLink: "Lag lenken",
  noLinkForOpponent:
    "Du er i et spill med denne spilleren, og en lenke ville vist deg kortene. Gjør én av disse tingene:",
  waysToALink: [
    "Gi opp det spillet, eller avslutt det under Spill. Lag så lenken.",
    "La en annen administrator lage den. Du kan gjøre et hvilket som helst medlem til administrator.",
    "Be den som drifter serveren om å gi denne kommandoen der:",
  ],
  shownOnce: (time) => `Den virker til ${time}, og kan ikke vises igjen.`,

  serverIsOpen: "Alle kan registrere seg på denne serveren, så ingen trenger invitasjon nå.",
  people: "Personer",
  days: "Dager",
  invite: "Lag en invitasjon",
  invitation: "Invitasjon",
  invitationLink: "Invitasjonslenke",
  used: (used, uses) => `Brukt ${used} av ${uses}`,
  until: (time) => `Til ${time}`,
  withdraw: "Trekk tilbake",
  withdrawHelp: "Lenken slutter å virke for godt. De som har brukt den, er fortsatt medlemmer.",
  invitationStates: {
    INVITATION_STATE_WITHDRAWN: "Trukket tilbake",
    INVITATION_STATE_USED_UP: "Brukt opp",
    INVITATION_STATE_EXPIRED: "Utløpt",
  },

  liveGames: "Spill som pågår",
  endedGames: "Ferdige spill",
  noGames: "Ingen.",
  waitsFor: (name, time) => `Har ventet på ${name} siden ${time}`,
  pausedTag: "På pause",
  stuckTag: "Står stille",
  abandon: "Avslutt",
  abandonGame: "Avslutt spillet",
  abandonHelp: (names) => `Spillet med ${names} avsluttes for godt, uten vinner og uten å påvirke ratingen.`,
  gameEnded: "Spillet er avsluttet.",

  healthy: "Alt er i orden",
  needsCare: "Serveren går, men trenger tilsyn",
  unhealthy: "Noe er galt",
  tellOperator: "Si fra til den som drifter serveren:",
  access: "Hvem kan registrere seg",
  membersOnly: "Inviterte",
  anyone: "Alle",
  allGames: "Spill i alt",
  archivedGames: "Spill i arkivet",
  lag: "Venter på poengføring",
  memory: "Minne til spill",
  durable: "Trekk overlever strømbrudd",
  notChecked: "Ikke sjekket",
  yes: "Ja",
  no: "Nei",
  services: { game: "Spilltjenesten", scoring: "Poengtjenesten", lobby: "Lobbytjenesten" },
  replicas: (count) => (count ? `${count} i drift` : "Nede"),

  logHelp: "Hva administratorene og serverens driftsansvarlige har gjort, nyeste først. Navnene er dagens.",
  unconfirmed: "Ubekreftet",
  unconfirmedHelp: "En ubekreftet handling ble avbrutt. Det er uvisst om den ble gjennomført.",
  otherAct: (act) => `Handling ${act}`,
  acts: {
    ROLE_ADMIN: "Gjort til admin:",
    ROLE_MEMBER: "Fjernet som admin:",
    ACT_RENAME: "Fikk nytt navn:",
    ACT_BAN: "Utestengt:",
    ACT_LIFT_BAN: "Utestenging opphevet:",
    ACT_MARK_BOT: "Merket som bot:",
    ACT_UNMARK_BOT: "Botmerke fjernet:",
    ACT_CREATE_LINK: "Innloggingslenke laget:",
    ACT_ISSUE_TOKEN: "Ny nøkkel utstedt:",
    ACT_CREATE_INVITATION: "Invitasjon laget:",
    ACT_WITHDRAW_INVITATION: "Invitasjon trukket tilbake:",
    ACT_ABANDON_GAME: "Spill avsluttet:",
    ACT_CHANGE_PAD: "Poengblokk endret:",
    ACT_ERASE: "Slettet:",
    ACT_SET_GAME_ASIDE: "Skadet spill satt til side:",
  },
};

export const t = translated({ en, nb });

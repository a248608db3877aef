import { translated } from "../core/texts/language.js";

// A small phone has room for two short lines, so the names come last.
const en = {
  notice: "Notice",
  dismiss: "Dismiss the notice",
  /** @param {number} count */
  moreNotices: (count) => `${count} more`,
  turn: "It is your turn.",
  began: "Your game has begun.",
  beganWithTurn: "Your game has begun. Your turn!",
  /** @param {number} table */
  realCards: (table) => `Your heat has begun. Go to table ${table}, with real cards.`,
  tournamentEnded: "Your tournament is over. See the standings.",
  standIn: "A bot has your seat.",
  youWon: "You won your game.",
  gameOver: "Your game is over.",
  /** @type {Partial<Record<Api.GameEnd, string>>} */
  endings: {
    GAME_END_OPERATOR: "The organiser ended your game.",
    GAME_END_STOPPED: "The organiser stopped your game.",
    GAME_END_IDLE: "Your game stood still, and has ended.",
    GAME_END_IDLE_AFTER_RESIGNATION: "Your game stood still, and has ended.",
    GAME_END_ALL_RESIGNED: "Everyone resigned your game.",
    GAME_END_OTHERS_RESIGNED: "Your game ended by resignation.",
    GAME_END_WIN_CLAIMED: "Your game ended by a claimed win.",
    GAME_END_CALLED_OFF: "Your game was called off.",
  },
  /** @param {string} names */
  against: (names) => `Against ${names}.`,
  declined: "Your challenge was declined.",
  /** @param {string} name */
  renamed: (name) => `The organiser has changed your name to ${name}.`,
};

/** @type {typeof en} */
const nb = {
  notice: "Varsel",
  dismiss: "Lukk varselet",
  moreNotices: (count) => `${count} til`,
  turn: "Det er din tur.",
  began: "Spillet ditt har begynt.",
  beganWithTurn: "Spillet har begynt. Din tur!",
  realCards: (table) => `Omgangen har begynt. Gå til bord ${table}, med ekte kort.`,
  tournamentEnded: "Turneringen er ferdig. Se stillingen.",
  standIn: "En bot har plassen din.",
  youWon: "Du vant spillet ditt.",
  gameOver: "Spillet ditt er slutt.",
  endings: {
    GAME_END_OPERATOR: "Arrangøren avsluttet spillet ditt.",
    GAME_END_STOPPED: "Arrangøren stoppet spillet ditt.",
    GAME_END_IDLE: "Spillet sto stille, og er avsluttet.",
    GAME_END_IDLE_AFTER_RESIGNATION: "Spillet sto stille, og er avsluttet.",
    GAME_END_ALL_RESIGNED: "Alle ga opp spillet.",
    GAME_END_OTHERS_RESIGNED: "Spillet endte med at noen ga opp.",
    GAME_END_WIN_CLAIMED: "Spillet endte med krevd seier.",
    GAME_END_CALLED_OFF: "Spillet ditt ble avlyst.",
  },
  against: (names) => `Mot ${names}.`,
  declined: "Utfordringen din ble avslått.",
  renamed: (name) => `Arrangøren har endret navnet ditt til ${name}.`,
};

export const t = translated({ en, nb });

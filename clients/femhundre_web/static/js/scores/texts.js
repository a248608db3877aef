import { translated } from "../core/texts/language.js";

const en = {
  /** @type {Partial<Record<Api.GameEnd, string>>} */
  earlyEndings: {
    GAME_END_OPERATOR: "The organiser ended this game. Nobody won, and no rating changes.",
    GAME_END_IDLE: "Nobody played for too long. Nobody won, and no rating changes.",
    GAME_END_ALL_RESIGNED: "The game was given up before its end. Nobody won, and no rating changes.",
    GAME_END_CALLED_OFF: "A player left before everyone had had a turn. No rating changes.",
    GAME_END_TIME_LIMIT: "Time was up, so that round was the last.",
    GAME_END_STOPPED: "The organiser stopped this game. The tournament counts its finished rounds.",
    GAME_END_OTHERS_RESIGNED: "Everyone else resigned.",
    GAME_END_WIN_CLAIMED: "Everyone else had left, and the win was claimed.",
    GAME_END_IDLE_AFTER_RESIGNATION: "Nobody played for too long. Those who resigned lose to the rest.",
  },
  /** @param {string} name */
  wentOut: (name) => `${name} went out`,
  roundEnds: { ROUND_END_STOCK_EXHAUSTED: "the stock ran out", ROUND_END_TURN_LIMIT: "400 turns are played" },
  /** @param {number} played @param {number} rounds */
  roundsPlayed: (played, rounds) => `Rounds played: ${played} of ${rounds}.`,
  laid: "Laid",
  inHand: "Hand",
  bonus: "Out",
  thisRound: "Round",
  total: "Total",
  chart: "Chart of the totals, round by round",
  youWon: "You won!",
  /** @param {string} names */
  winners: (names) => `${names} won`,
};

/** @type {typeof en} */
const nb = {
  earlyEndings: {
    GAME_END_OPERATOR: "Arrangøren avsluttet dette spillet. Ingen vant, og ingen rating endres.",
    GAME_END_IDLE: "Det gikk for lenge uten at noen spilte. Ingen vant, og ingen rating endres.",
    GAME_END_ALL_RESIGNED: "Spillet ble gitt opp før det var ferdig. Ingen vant, og ingen rating endres.",
    GAME_END_CALLED_OFF: "En spiller gikk før alle hadde hatt sin tur. Ingen rating endres.",
    GAME_END_TIME_LIMIT: "Tiden var ute, så denne runden ble den siste.",
    GAME_END_STOPPED: "Arrangøren stoppet dette spillet. Turneringen teller rundene som ble ferdige.",
    GAME_END_OTHERS_RESIGNED: "Alle de andre ga opp.",
    GAME_END_WIN_CLAIMED: "Alle de andre hadde gått, og seieren ble krevd.",
    GAME_END_IDLE_AFTER_RESIGNATION:
      "Det gikk for lenge uten at noen spilte. De som ga opp, taper for resten.",
  },
  wentOut: (name) => `${name} gikk ut`,
  roundEnds: { ROUND_END_STOCK_EXHAUSTED: "bunken gikk tom", ROUND_END_TURN_LIMIT: "400 turer er spilt" },
  roundsPlayed: (played, rounds) => `Runder spilt: ${played} av ${rounds}.`,
  laid: "Lagt",
  inHand: "Hånd",
  bonus: "Ut",
  thisRound: "Runde",
  total: "Sum",
  chart: "Diagram over poengsummene, runde for runde",
  youWon: "Du vant!",
  winners: (names) => `${names} vant`,
};

export const t = translated({ en, nb });

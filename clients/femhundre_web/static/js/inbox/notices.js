// The notices that the player has yet to see: at most one for each game or table, shared by all tabs.
// They hold no names. A notice may wait for days, and an erasure reaches only the names in the inbox itself.

import { forget, keysAfter, recall, remember } from "../core/api/stored.js";
import { offerAt } from "../tables/offers.js";
import { wasSeen } from "./watched.js";

/**
 * @typedef {object} Notice
 * @property {keyof typeof KINDS} kind
 * @property {string} id Of the game, table, score pad, tournament or player that it is about.
 * @property {number} time
 * @property {Api.GameEnd} [reason]
 * @property {boolean} [won]
 */

const KEY = "notice.";
/** In the order in which they are shown: first those that a clock may be running for. */
const KINDS = {
  turn: 0,
  began: 0,
  beganWithTurn: 0,
  realCards: 0,
  standIn: 1,
  offered: 2,
  renamed: 3,
  declined: 4,
  tournamentEnded: 4,
  ended: 5,
};
const MOST_ENDINGS = 5;
/** @type {Partial<Record<Api.NoticeKind, Notice["kind"]>>} */
const SENT_AS = {
  NOTICE_KIND_YOUR_TURN: "turn",
  NOTICE_KIND_GAME_BEGAN: "began",
  NOTICE_KIND_BOT_HAS_SEAT: "standIn",
  NOTICE_KIND_OFFERED: "offered",
  NOTICE_KIND_RENAMED: "renamed",
  NOTICE_KIND_DECLINED: "declined",
  NOTICE_KIND_GAME_ENDED: "ended",
  NOTICE_KIND_REAL_CARDS: "realCards",
  NOTICE_KIND_TOURNAMENT_ENDED: "tournamentEnded",
};

/** @param {Api.Inbox} inbox @param {string} id */
export const gameIn = (inbox, id) => inbox.games.find(({ setup }) => setup.gameId === id);
/** @param {Api.Inbox} inbox @param {string} id */
export const tableIn = (inbox, id) => inbox.tables.find(({ tableId }) => tableId === id);
/** @param {Api.Inbox} inbox @param {string} id Of a game or a score pad. */
export const tournamentAt = (inbox, id) =>
  inbox.tournaments.find(({ gameId, padId }) => [gameId, padId].includes(id));

/** The most pressing first. @returns {Notice[]} */
export function unseen() {
  /** @type {Notice[]} */
  const all = keysAfter(KEY).flatMap((id) => recall(KEY + id) ?? []);
  return all.sort((a, b) => KINDS[a.kind] - KINDS[b.kind] || b.time - a.time);
}

/** @param {Notice} notice */
export const dismiss = ({ id }) => forget(KEY + id);

/** @param {Notice} notice @param {Api.Inbox} inbox */
export function stillHolds({ kind, id }, inbox) {
  const [game, table] = [gameIn(inbox, id), tableIn(inbox, id)];
  const facts = {
    turn: game?.yourTurn,
    began: game,
    beganWithTurn: game?.yourTurn,
    realCards: tournamentAt(inbox, id),
    standIn: game?.standIn,
    offered: offerAt(table),
  };
  return Boolean({ ...facts, renamed: true, declined: true, tournamentEnded: true, ended: true }[kind]);
}

/** @param {Omit<Notice, "time">} notice */
const keep = (notice) => remember(KEY + notice.id, { ...notice, time: Date.now() });

/** @param {Api.Notice[]} notices @param {Api.Inbox} inbox */
export function keepNotices(notices, inbox) {
  for (const { kind: sent, gameId, tableId, result, tournament } of notices.filter(
    (each) => !wasSeen(each),
  )) {
    const kind = SENT_AS[sent];
    const inTournament = kind === "realCards" ? tournament?.padId : tournament?.tournamentId;
    const id = gameId || tableId || inTournament || inbox.playerId;
    if (!kind) continue;
    // An unseen start joins the first turn, and goes with it: the player may take it on another device.
    const isFirstTurn = kind === "turn" && recall(KEY + id)?.kind === "began";
    const own = result?.seats[result.setup.seats.findIndex(({ playerId }) => playerId === inbox.playerId)];
    // Whoever has just left a practice game knows that it is over.
    if (own?.resigned && result?.setup.origin === "ORIGIN_PRACTICE") continue;
    keep({ kind: isFirstTurn ? "beganWithTurn" : kind, id, reason: result?.reason, won: own?.won });
  }
  // A ban only hides the games and tables.
  if (inbox.banned) return;
  const all = unseen();
  const oldEndings = all.filter(({ kind }) => KINDS[kind] >= KINDS.declined).slice(MOST_ENDINGS);
  [...all.filter((notice) => !stillHolds(notice, inbox)), ...oldEndings].forEach(dismiss);
}

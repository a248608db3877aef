// A rematch or a challenge: a table with a seat that is kept for a player.

import { player } from "../core/api/player.js";
import { t } from "./texts.js";

/** @param {Api.Table} table */
export function hostOf({ seats, hostPlayerId }) {
  return seats.find(({ occupant }) => occupant && occupant.playerId === hostPlayerId)?.occupant;
}

/** Those who have yet to answer. @param {Api.Table} [table] */
export function invitedTo(table) {
  return table?.seats.flatMap(({ invited, occupant }) => (invited && occupant) || []) ?? [];
}

/** Who offers what to this player. Empty unless they have yet to answer. @param {Api.Table} [table] */
export function offerAt(table) {
  if (!table || !invitedTo(table).some(({ playerId }) => playerId === player()?.playerId)) return "";
  return (table.challenge ? t.challengesYou : t.wantsRematch)(hostOf(table)?.name ?? "");
}

/** Whether it is a challenge at which the host sits alone. @param {Api.Table} table */
export function isUnaccepted({ challenge, seats }) {
  return challenge && seats.filter(({ occupant, invited }) => occupant?.playerId && !invited).length < 2;
}

/** How a challenge stands, as those who sit at its table see it. Empty once it is accepted. @param {Api.Table} table */
export function challengeState(table) {
  const [asked] = invitedTo(table);
  if (!table.challenge) return "";
  if (asked) return t.waitingForAnswer(asked.name);
  return isUnaccepted(table) ? t.notAccepted : "";
}

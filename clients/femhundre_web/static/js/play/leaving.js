// Resigning, stepping away and claiming the win. Each first says what the server expects it to do.

import { call, randomId } from "../core/api/connect.js";
import { confirmed } from "../core/ui/question.js";
import { changeSeat } from "./away.js";
import { t } from "./texts.js";

const NOBODY_RANKS = ["LEAVING_OUTCOME_GAME_ABANDONED", "LEAVING_OUTCOME_GAME_CALLED_OFF"];

/** Whether an open question about leaving would now say the wrong thing. @param {Api.View} before @param {Api.View} after */
export function changesLeaving(before, after) {
  /** @param {Api.View} view */
  const terms = (view) => [view.ended, view.ifResigned, view.ifHandedOver, view.mayClaimWin].join();
  return terms(before) !== terms(after);
}

/** The table on the screen may be some moves behind. @param {string} gameId @param {AbortSignal} signal */
const latestView = async (gameId, signal) => (await call("Game/GetView", { gameId }, signal)).view;

/** @param {string} gameId @param {AbortSignal} signal */
export async function resign(gameId, signal) {
  const { ifResigned, setup } = await latestView(gameId, signal);
  const leavesStrangers = setup.origin === "ORIGIN_MATCH" && ifResigned !== "LEAVING_OUTCOME_GAME_ABANDONED";
  const words = [
    t.leavingOutcomes[ifResigned],
    !NOBODY_RANKS.includes(ifResigned) && t.ranksLast,
    t.cannotBeUndone,
    leavesStrangers && t.leaversWait,
  ];
  if (await confirmed(t.resign, words.filter(Boolean).join(" "), t.resign)) {
    await call("Game/Resign", { gameId, requestId: randomId() }, signal);
  }
}

/** @param {string} gameId @param {AbortSignal} signal */
export async function stepAway(gameId, signal) {
  const { ifHandedOver, seat } = await latestView(gameId, signal);
  if (await confirmed(t.botForMe, `${t.leavingOutcomes[ifHandedOver]} ${t.mayComeBack}`, t.stepAway)) {
    await changeSeat("Game/HandSeatToBot", { gameId, seat }, signal);
  }
}

/** @param {string} gameId @param {AbortSignal} signal */
export async function claimWin(gameId, signal) {
  if (await confirmed(t.claimWin, t.claimWinHelp, t.claimWin)) {
    await call("Game/ClaimWin", { gameId, requestId: randomId() }, signal);
  }
}

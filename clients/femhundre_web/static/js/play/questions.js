// What the player is asked before a move is sent.

import { confirmed } from "../core/ui/question.js";
import { chooseWay } from "./joker-choice.js";
import { cardsOf, isOffered, moveKey, penaltyOf, takesSeveral, waysOf } from "./offers.js";
import { t } from "./texts.js";

/** Asks before a move that costs points, or may. @param {Api.Move} move @param {Api.View} view @param {AbortSignal} overtaken */
async function isWanted(move, view, overtaken) {
  const { pilePenalty, meldFromPile } = view.setup.rules;
  const cost = penaltyOf(move, view);
  if (cost) {
    const why = view.meldFrom.length ? t.penaltyRiskFromPile : t.penaltyRisk;
    return confirmed(t.penaltyTitle(cost), why, t.penaltyYes(cost), overtaken);
  }
  if (!takesSeveral(move, view) || !pilePenalty) return true;
  const risk = t.takePileRisk(view.pileCount, pilePenalty) + (meldFromPile ? ` ${t.meldNeedsPileCard}` : "");
  return confirmed(t.takePileTitle, risk, t.takePileYes, overtaken);
}

/**
 * The move with its jokers named, or undefined if the player thinks better of it.
 * @param {Api.Move} move @param {Api.View} view @param {Api.Move | undefined} hinted @param {AbortSignal} overtaken
 * @returns {Promise<Api.Move | undefined>}
 */
export async function settled(move, view, hinted, overtaken) {
  const ways = waysOf(move, view);
  let way = ways.at(0);
  // A move that is not on offer goes with no question, and the server says what is wrong with it.
  if (isOffered(move, view)) {
    if (ways.length > 1) {
      way = await chooseWay(
        ways,
        hinted && moveKey(hinted) === moveKey(move) ? cardsOf(hinted) : [],
        overtaken,
      );
      if (!way) return undefined;
    }
    if (!(await isWanted(move, view, overtaken))) return undefined;
  }
  if (!way) return move;
  return move.layOff ? { layOff: { ...move.layOff, cards: way.cards } } : { meld: { cards: way.cards } };
}

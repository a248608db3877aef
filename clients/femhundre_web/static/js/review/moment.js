// One costly decision from a review: what was played, and what was better.

import { withCards } from "../core/cards/card.js";
import { bySuit, written } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { t } from "./texts.js";

/** @param {Api.Move} move @param {string[]} pile */
function words({ take, takePile, meld, layOff, discard }, pile) {
  const { moves } = t;
  if (take) return moves.take(written(...pile.slice(-1)));
  if (takePile) return moves.takePile(pile.length);
  if (meld) return moves.meld(written(...meld.cards));
  if (layOff) return moves.layOff(written(...layOff.cards), layOff.meld);
  return discard ? moves.discard(written(discard.card)) : moves.draw;
}

/**
 * @param {Api.Moment} moment @param {number} number Its place in the review, from 1.
 * @param {import("../core/ui/dom.js").Content} reason
 * @param {{ inFull?: boolean }} [options] Beside the table there is no need for the hand, or room for every move.
 */
export function told({ round, kind, cost, hand, pile, played, better }, number, reason, { inFull } = {}) {
  /** @param {string} name @param {string[]} lines */
  const row = (name, lines) => [h("dt", {}, name), lines.map((line) => h("dd", {}, withCards(line)))];
  /** @param {Api.Move[]} moves */
  function listed(moves) {
    const each = moves.map((move) => words(move, pile));
    if (inFull) return each;
    // The reason below tells what came of a pickup, and the melds before a discard are the same in both.
    if (kind === "MOMENT_KIND_PICKUP") return each.slice(0, 1);
    return kind === "MOMENT_KIND_DISCARD" ? each.slice(-1) : [each.join(", ")];
  }
  return [
    h(
      "p.headline",
      {},
      h("b.number", {}, number),
      h("b", {}, `${t.round(round)}, ${t.kinds[kind]}`),
      h("b.loss", {}, t.cost(cost)),
    ),
    h(
      "dl",
      {},
      inFull && row(t.hand, [written(...[...hand].sort(bySuit(hand)))]),
      row(t.played, listed(played)),
      row(t.better, listed(better)),
    ),
    h("p.why", {}, reason),
  ];
}

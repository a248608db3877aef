// The notes at the table and on the score.

import { call, randomId } from "../core/api/connect.js";
import { withCards } from "../core/cards/card.js";
import { written } from "../core/cards/deck.js";
import { signed } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { action } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { go } from "../core/ui/screen.js";
import { isGuided } from "./deal.js";
import { lessonAt } from "./lesson.js";
import { t } from "./texts.js";

/** @param {Api.View} view */
function scoreNote({ lastRound, seat = 0 }) {
  if (!lastRound) return h("a.button.primary", { href: "#/guide" }, t.startAgain);
  /** @param {Api.SeatScore} score */
  const sum = ({ laid, inHand, bonus, penalties, points }) => {
    const parts = Object.entries({ laid, inHand: -inHand, penalties: -penalties, bonus });
    const told = parts.flatMap(([part, worth]) => (worth ? `${signed(worth)} ${t.parts[part]}` : []));
    return t.sum(told.join(", "), signed(points));
  };
  return h(
    "section.guide-score",
    {},
    h("p", {}, h("b", {}, t.you), " ", sum(lastRound.scores[seat])),
    h("p", {}, h("b", {}, t.theBot), " ", sum(lastRound.scores[1 - seat])),
    h("p", {}, t.cardPoints),
    h("p", {}, t.wholeGame),
    h("a.button.primary", { href: "#/" }, t.playWholeGame),
  );
}

/** @param {Api.View} first @param {AbortSignal} signal @returns {import("../core/feature.js").Coach | undefined} */
export function coach(first, signal) {
  if (!isGuided(first)) return undefined;

  /** It ends the game, which would otherwise wait among the newcomer's open ones. */
  const leave = action(async () => {
    if (!(await confirmed(t.leaveTitle, t.leaveHelp, t.leave))) return;
    await call("Game/Resign", { gameId: first.setup.gameId, requestId: randomId() }, signal);
    go("/");
  });

  return {
    result: scoreNote,
    advise(view, round) {
      if (view.ended || view.paused) return {};
      const { name, move, cards = [] } = lessonAt(view, round);
      const words = t.lessons[name](written(...cards), move?.layOff?.meld ?? 0);
      const note = h(
        "section.guide",
        { "aria-label": t.guide, "data-lesson": name },
        h("p", { role: "status" }, withCards(words)),
        h("button.close", { "aria-label": t.leave, title: t.leave, onclick: leave }, "×"),
      );
      return { note, move };
    },
  };
}

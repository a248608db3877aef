// Asks what a joker stands for, with the melds as pictures.

import { names, picture } from "../core/cards/card.js";
import { isJoker } from "../core/cards/deck.js";
import { h } from "../core/ui/dom.js";
import { ask } from "../core/ui/question.js";
import { t } from "./texts.js";

/** @import { Way } from "./melds.js" */

/** @param {Way[]} ways @param {string[]} hinted The cards of a hint. @param {AbortSignal} overtaken @returns {Promise<Way | undefined>} */
export function chooseWay(ways, hinted, overtaken) {
  const jokers = (/** @type {string[]} */ cards) => cards.filter(isJoker).sort();
  /** @param {Way} way @param {(way: Way) => void} answer */
  const choice = (way, answer) =>
    h(
      "button.answer",
      {
        class: jokers(way.cards).join() === jokers(hinted).join() && "hinted",
        "aria-label": names(way.meld),
        onclick: () => answer(way),
      },
      way.meld.map((card) => picture(card)),
    );
  return ask(
    t.jokerStandsFor(jokers(ways[0].cards).length),
    (answer) =>
      h(
        "div.joker-choices",
        { style: { "--count": ways[0].meld.length } },
        ways.map((way) => choice(way, answer)),
      ),
    overtaken,
  );
}

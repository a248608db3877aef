// Who has come, gone or had a hint in a game, in sentences. The log of moves has it too, but soon scrolls on.

import { dayAndTime } from "./away.js";
import { t } from "./texts.js";

/** @param {Api.View} before @param {import("./live-game.js").Step} step */
export function seatNews(before, { happenings, view }) {
  /** @param {{ seat: number } | undefined} event @param {(name: string) => string} sentence */
  const about = (event, sentence) =>
    event && event.seat !== view.seat ? [sentence(view.setup.seats[event.seat].name)] : [];
  const news = happenings.flatMap(({ event }) => [
    ...about(event.seatHandedToBot, t.news.standIn),
    ...about(event.playerReturned, t.news.returned),
    ...about(event.playerLeft, t.news.countsAsLeft),
    ...about(event.resigned, t.news.resigned),
    ...about(event.hintUsed, t.news.usedHint),
  ]);
  if (view.claimTime && view.claimTime !== before.claimTime)
    news.push(t.claimFrom(dayAndTime(view.claimTime)));
  return news;
}

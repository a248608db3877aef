// What has happened in a slow game since the player's last turn, shown when they open it.

import { call } from "../core/api/connect.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { isSlow } from "../rules/clocks.js";
import { breakdown, roundTitle } from "../scores/round.js";
import { happeningsOf } from "./live-game.js";
import { isTold, turnLines } from "./log.js";
import { runningClock } from "./seats.js";
import { t } from "./texts.js";

/** @import { Happening } from "./live-game.js" */

// Enough for a lap of eight seats and a new deal.
const MOST_EVENTS = 120;

/** @param {Happening} happening @param {number} seat */
function isOwnMove({ event, maker }, seat) {
  const move = event.drew ?? event.took ?? event.tookPile ?? event.melded ?? event.laidOff ?? event.discarded;
  return maker === "MAKER_PLAYER" && move?.seat === seat;
}

/**
 * What followed the player's own last move, and the time of that. Undefined unless they play a slow game.
 * @param {Api.View} view @param {AbortSignal} signal
 */
export async function sinceLastTurn({ setup, seat, cursor, ended }, signal) {
  if (seat === undefined || !isSlow(setup)) return undefined;
  const request = { gameId: setup.gameId, after: { version: Math.max(0, cursor.version - MOST_EVENTS) } };
  /** @type {Happening[]} */
  let happenings = [];
  let [time, pageToken] = [0, ""];
  do {
    const page = await call("Game/ListEvents", { ...request, pageToken }, signal);
    for (const update of page.updates) {
      for (const happening of happeningsOf(update)) {
        if (isOwnMove(happening, seat)) [happenings, time] = [[], Date.parse(update.time)];
        else happenings.push(happening);
      }
    }
    pageToken = page.nextPageToken;
  } while (pageToken);
  // An ended game shows its final score instead, and the first deal alone is no news.
  const isNews = happenings.some((each) => (isTold(each) && !each.event.roundDealt) || each.event.roundEnded);
  return { happenings: isNews && !ended ? happenings : undefined, time };
}

/** @param {Happening[]} happenings @param {Api.View} view @param {() => void} close */
export function recapDialog(happenings, view, close) {
  const { setup, seat } = view;
  const parts = [];
  let start = 0;
  for (const [index, { event }] of happenings.entries()) {
    if (!event.roundEnded) continue;
    parts.push(
      turnLines(happenings.slice(start, index), setup.seats),
      h("h3", {}, roundTitle(event.roundEnded, setup)),
      breakdown(event.roundEnded, setup.seats, seat),
    );
    start = index + 1;
  }
  parts.push(turnLines(happenings.slice(start), setup.seats));
  const toTable = h("button.primary.large", { onclick: close, autofocus: true }, t.toTheTable);
  const footer = h("footer.next-round", {}, runningClock(view), toTable);
  return dialog(t.sinceLastTurn, close, h("div.recap", {}, parts), footer);
}

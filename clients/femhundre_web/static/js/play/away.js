// Who is away from the game on the screen, and handing seats to and from bots.

import { call, randomId } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { added } from "../core/feature.js";
import { h } from "../core/ui/dom.js";
import { action } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

/** @type {Api.Presence | undefined} */
let presence;

/** @param {Api.Presence | undefined} latest Undefined means that nobody is away or may be replaced. */
export function notePresence(latest) {
  if (JSON.stringify(latest) !== JSON.stringify(presence)) queueMicrotask(redraw);
  presence = latest;
}

/** @param {Api.View} view @param {number} seat */
const isAnotherPlayers = (view, seat) =>
  !view.ended && view.seats[seat].control === "CONTROL_PLAYER" && seat !== view.seat;

/** Whether the seat's player is away, with no bot playing for them yet. @param {Api.View} view @param {number} seat */
export function isAway(view, seat) {
  return isAnotherPlayers(view, seat) && Boolean(presence?.awaySeats.includes(seat));
}

/** Whether the viewer may seat a bot for this other player now. @param {Api.View} view @param {number} seat */
export function isReplaceable(view, seat) {
  return isAnotherPlayers(view, seat) && Boolean(presence?.replaceableSeats.includes(seat));
}

/**
 * Ties the request to the seat as it is now, so that a copy that arrives late changes nothing.
 * @param {"Game/HandSeatToBot" | "Game/ReturnToSeat"} method @param {{ gameId: string, seat?: number }} request
 * @param {AbortSignal} signal
 */
export async function changeSeat(method, request, signal) {
  for (;;) {
    const { cursor } = (await call("Game/GetView", { gameId: request.gameId }, signal)).view;
    try {
      return await call(method, { ...request, requestId: randomId(), seenVersion: cursor.version }, signal);
    } catch (error) {
      if (!(error instanceof ApiError && error.reason === "VERSION_CONFLICT")) throw error;
    }
  }
}

/** Takes the place of the moves while the game waits for someone who may be replaced. @param {Api.View} view @param {AbortSignal} signal */
export function awayOffer(view, signal) {
  const { setup, turn: seat } = view;
  if (!isReplaceable(view, seat)) return undefined;
  const onclick = action(() => changeSeat("Game/HandSeatToBot", { gameId: setup.gameId, seat }, signal));
  return [
    h("p", { role: "status" }, (isAway(view, seat) ? t.isAway : t.isOverdue)(setup.seats[seat].name)),
    h("div.offers", {}, h("button.primary", { onclick }, t.seatBot)),
  ];
}

/** The end of a grace, which is about a day away at most. @param {string} time */
export function dayAndTime(time) {
  const words = new Date(time).toLocaleString(t.locale, {
    weekday: "long",
    hour: "numeric",
    minute: "2-digit",
  });
  return words.replaceAll(" ", "\u00a0"); // so that it stays on one line
}

/** What follows when the absent players' time to return runs out. @param {Api.View} view */
export function graceNote(view) {
  const { seats, setup, claimTime, ended } = view;
  const sentences = seats.flatMap(({ leaveTime }, seat) =>
    leaveTime && !ended ? [t.leavesAt(setup.seats[seat].name, dayAndTime(leaveTime))] : [],
  );
  if (!sentences.length) return undefined;
  if (claimTime) sentences.push(t.claimAfterThat);
  sentences.push(...added("graceNotes").flatMap((note) => note(view) || []));
  return h("p", {}, sentences.join(" "));
}

// Waiting for a match. The ticket's request id is in the address, so a reload keeps its place.

import { call, stream } from "../api/connect.js";
import { isWorthWaiting } from "../api/errors.js";
import { backOff, sleep } from "../api/waiting.js";
import { picture } from "../cards/card.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { action } from "../ui/notice.js";
import { forward, redraw } from "../ui/screen.js";

/** @param {Api.Waiting} waiting @param {number} waited */
function progress({ heldFor, gamesLeft, queued }, waited) {
  if (!heldFor) return t.queueProgress(waited, queued);
  const seconds = parseInt(heldFor);
  return t.heldForLeaving(gamesLeft, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}

/** @param {import("../ui/screen.js").Visit} visit @param {string} sizes @param {string} botsAfter @param {string} requestId @param {string} [programs] */
export function queuePage({ signal, fail }, sizes, botsAfter, requestId, programs) {
  const patience = Number(botsAfter);
  const ticket = {
    sizes: [...sizes].map(Number),
    botsAfter: patience ? `${patience}s` : undefined,
    requestId,
    withBotPlayers: Boolean(programs),
  };
  /** @type {Api.Waiting | undefined} */
  let waiting;

  async function wait() {
    for (let failures = 0; ; failures++) {
      try {
        for await (const news of stream("Lobby/FindMatch", ticket, signal)) {
          if (news.matched) return forward(`/game/${news.matched.gameId}`);
          if (news.cancelled) return forward("/");
          [waiting, failures] = [news.waiting, 0];
          redraw();
        }
      } catch (error) {
        if (!isWorthWaiting(error)) throw error;
        await sleep(error.retryAfterMs, signal);
      }
      await backOff(failures, signal);
    }
  }
  wait().catch(fail);

  // If the cancellation comes too late, the stream delivers the match.
  const cancel = action(async () => {
    if ((await call("Lobby/CancelTicket", {}, signal)).cancelled) forward("/");
  });

  return () => {
    const waited = Math.floor(parseFloat(waiting?.waited ?? "0"));
    const backs = [-1, 0, 1].map((at) => picture(undefined, { style: { "--at": at } }));
    return frame(
      t.searching,
      h(
        "section.paper.narrow.queue",
        {},
        h("div.fan", {}, backs),
        h("p", {}, waiting ? progress(waiting, waited) : t.loading),
        patience > 0 && !waiting?.heldFor && h("small", {}, t.botsFillIn(Math.max(0, patience - waited))),
        h("button", { onclick: cancel }, t.cancel),
      ),
    );
  };
}

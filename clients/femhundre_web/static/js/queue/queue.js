// Asking for a match, and waiting for it. The ticket's request id is in the address, so a reload keeps its place.

import { call, randomId, stream } from "../core/api/connect.js";
import { isWorthWaiting } from "../core/api/errors.js";
import { backOff, sleep } from "../core/api/waiting.js";
import { picture } from "../core/cards/card.js";
import { h } from "../core/ui/dom.js";
import { checkbox } from "../core/ui/fields.js";
import { frame } from "../core/ui/frame.js";
import { action, say } from "../core/ui/notice.js";
import { forward, go, redraw } from "../core/ui/screen.js";
import { SIZES } from "../rules/terms.js";
import { t } from "./texts.js";

const BOTS_AFTER_SECONDS = 20;

/** @param {import("../core/feature.js").Named} named */
export function matchForm(named) {
  const queue = named((form) => {
    const sizes = form.getAll("size").join("");
    const programs = form.has("programs") ? "/programs" : "";
    if (sizes) go(`/queue/${sizes}/${form.has("bots") ? BOTS_AFTER_SECONDS : 0}/${randomId()}${programs}`);
    else say(t.chooseSize);
  });

  const sizes = SIZES.map((size) =>
    checkbox(String(size), { name: "size", value: size, checked: size <= 4 }),
  );
  return h(
    "form.paper",
    { onsubmit: queue },
    h("h2", {}, t.findMatch),
    h("fieldset.sizes", {}, h("legend", {}, t.tableSizes), sizes),
    checkbox(t.botsMayFill(BOTS_AFTER_SECONDS), { name: "bots", checked: true }),
    checkbox(t.meetPrograms, { name: "programs" }),
    h("button.primary", {}, t.findMatch),
  );
}

/** @param {Api.Waiting} waiting @param {number} waited */
function progress({ heldFor, gamesLeft, queued }, waited) {
  if (!heldFor) return t.queueProgress(waited, queued);
  const seconds = parseInt(heldFor);
  return t.heldForLeaving(gamesLeft, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} sizes @param {string} botsAfter @param {string} requestId @param {string} [programs] */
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
    if ((await call("Lobby/CancelTicket", { requestId: randomId() }, signal)).cancelled) forward("/");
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

// A finished game, a move at a time, with every hand open.

import { call, stream } from "../api/connect.js";
import { sleep } from "../api/waiting.js";
import { breakdown } from "../score/round.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { bar } from "../ui/frame.js";
import { action, report } from "../ui/notice.js";
import { redraw } from "../ui/screen.js";
import { happeningsOf } from "./feed.js";
import { felt } from "./felt.js";
import { isTold, turnLog } from "./log.js";
import { animate } from "./motion.js";

const STEP_MS = 1100;

/** @param {string} gameId @param {AbortSignal} signal */
async function allSteps(gameId, signal) {
  const updates = [];
  let pageToken = "";
  do {
    const page = await call("Game/ListEvents", { gameId, pageToken, pageSize: 100 }, signal);
    updates.push(...page.updates);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return updates.flatMap(happeningsOf).filter((each) => isTold(each) || each.event.roundEnded);
}

/** @param {string} gameId @param {AbortSignal} signal */
async function download(gameId, signal) {
  const pieces = [];
  for await (const { text } of stream("Game/DownloadLog", { gameId }, signal)) pieces.push(text);
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: `femhundre-${gameId}.jsonl` }).click();
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
}

/** @param {import("../ui/screen.js").Visit} visit @param {string} gameId */
export async function replayPage({ signal }, gameId) {
  const steps = await allSteps(gameId, signal);
  /** @param {number} step */
  async function viewAfter(step) {
    const request = { gameId, version: steps[step].version, reveal: true, spectate: true };
    return { ...(await call("Game/GetView", request, signal)).view, deadline: undefined };
  }
  let view = await viewAfter(0);
  let [shown, wanted] = [0, 0];
  let seeking = false;
  /** @type {AbortController | undefined} */
  let playing;

  /** One call at a time, however fast the slider moves. @param {number} step */
  async function seek(step) {
    wanted = Math.min(Math.max(step, 0), steps.length - 1);
    if (seeking) return;
    seeking = true;
    try {
      while (shown !== wanted) {
        const target = wanted;
        const next = await viewAfter(target);
        animate(target === shown + 1 ? [steps[target].event] : [], undefined, () => {
          [view, shown] = [next, target];
          redraw();
        });
      }
    } catch (error) {
      report(error);
    } finally {
      seeking = false;
    }
  }

  async function playOrPause() {
    playing?.abort();
    const run = (playing = playing ? undefined : new AbortController());
    redraw();
    while (run && !run.signal.aborted && !signal.aborted) {
      await seek(shown + 1);
      if (shown === steps.length - 1) return playOrPause();
      await sleep(STEP_MS);
    }
  }

  function transport() {
    const deals = steps.flatMap(({ event }, step) => (event.roundDealt ? step : []));
    /** @param {string} label @param {string} sign @param {() => number} step */
    const button = (label, sign, step) =>
      h("button", { "aria-label": label, title: label, onclick: () => seek(step()) }, sign);
    const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => seek(event.target.valueAsNumber);
    const position = t.moveOf(shown + 1, steps.length);
    const slider = {
      type: "range",
      max: steps.length - 1,
      value: wanted,
      oninput,
      "aria-valuetext": position,
    };
    return h(
      "div.transport",
      {},
      h("label", {}, position, h("input", slider)),
      button(t.previousRound, "«", () => deals.findLast((step) => step < wanted) ?? 0),
      button(t.previousMove, "‹", () => wanted - 1),
      h("button.primary", { onclick: playOrPause }, playing ? t.pause : t.playReplay),
      button(t.nextMove, "›", () => wanted + 1),
      button(t.nextRound, "»", () => deals.find((step) => step > wanted) ?? steps.length),
    );
  }

  return () => {
    document.title = `${t.replay} · Fem hundre`;
    const round = steps.slice(0, shown + 1).filter(({ version }) => version >= view.roundVersion);
    const score = steps[shown].event.roundEnded;
    return h(
      "div.game",
      {},
      bar(
        h("h1", {}, t.replay, h("small", {}, t.round(view.round))),
        h("button.quiet", { onclick: action(() => download(gameId, signal)) }, t.downloadLog),
      ),
      h(
        "main",
        {},
        felt(view, turnLog(round, view.setup.seats)),
        score && h("section.paper.replayed-score", {}, breakdown(score, view.setup.seats)),
        transport(),
      ),
    );
  };
}

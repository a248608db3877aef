// A finished game, a move at a time, with every hand open.

import { call, stream } from "../core/api/connect.js";
import { sleep } from "../core/api/waiting.js";
import { h } from "../core/ui/dom.js";
import { saveFile } from "../core/ui/download.js";
import { select } from "../core/ui/fields.js";
import { bar, setTitle } from "../core/ui/frame.js";
import { action, report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { felt } from "../play/felt.js";
import { happeningsOf } from "../play/live-game.js";
import { isTold, turnLog } from "../play/log.js";
import { animate } from "../play/motion.js";
import { breakdown, roundTitle } from "../scores/round.js";
import { ranking, resultTitle } from "../scores/standings.js";
import { Review } from "./review.js";
import { t } from "./texts.js";

const STEP_MS = 1100;
// Safari refuses to change the address more than 100 times in 30 seconds, which a slider would reach.
const ADDRESS_DELAY_MS = 350;

/** @param {string} gameId @param {AbortSignal} signal */
async function allSteps(gameId, signal) {
  const updates = [];
  let pageToken = "";
  do {
    const page = await call("Game/ListEvents", { gameId, pageToken, pageSize: 100 }, signal);
    updates.push(...page.updates);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return updates
    .flatMap(happeningsOf)
    .filter((each) => isTold(each) || each.event.roundEnded || each.event.gameEnded);
}

/** @param {string} gameId @param {AbortSignal} signal */
async function download(gameId, signal) {
  const pieces = [];
  for await (const { text } of stream("Game/DownloadLog", { gameId }, signal)) pieces.push(text);
  saveFile(`femhundre-${gameId}.jsonl`, "application/jsonl", pieces, signal);
}

/**
 * @param {import("../core/ui/screen.js").Visit} visit @param {string} gameId
 * @param {{ version?: string, withReview?: boolean, seat?: string }} start Where to begin.
 */
export async function replayPage({ signal }, gameId, { version, withReview, seat }) {
  const steps = await allSteps(gameId, signal);
  const deals = steps.flatMap(({ event }, step) => (event.roundDealt ? step : []));
  /** @param {number} version */
  function stepAt(version) {
    return Math.max(
      0,
      steps.findLastIndex((step) => step.version <= version),
    );
  }
  /** The version of a review's moment. It lies a little after its step, when the next turn has begun. */
  let moment = withReview ? Number(version ?? 0) : 0;
  const versionOf = (/** @type {number} */ step) =>
    moment && stepAt(moment) === step ? moment : steps[step].version;
  /** @param {number} step */
  async function viewAfter(step) {
    const request = { gameId, version: versionOf(step), reveal: true, spectate: true };
    return { ...(await call("Game/GetView", request, signal)).view, deadline: undefined };
  }
  let shown = stepAt(Number(version));
  let wanted = shown;
  let view = await viewAfter(shown);
  let addressTimer = 0;
  let seeking = false;
  /** @type {AbortController | undefined} */
  let playing;
  const timeline = {
    /** @param {number} version */
    roundsAt(version) {
      const step = stepAt(version);
      const round = deals.findLastIndex((deal) => deal <= step);
      return round + (step - deals[round]) / ((deals[round + 1] ?? steps.length) - deals[round]);
    },
    isAt: (/** @type {number} */ version) => stepAt(version) === shown,
    goTo: (/** @type {number} */ version) => seek(stepAt((moment = version))),
    /** @param {number} version */
    restOfRound(version) {
      const step = stepAt(version);
      return steps
        .slice(
          step + 1,
          deals.find((deal) => deal > step),
        )
        .map(({ event }) => event);
    },
    keepInAddress,
  };
  const review = new Review(view.setup, timeline, signal, Number(seat));
  if (withReview && version) review.fetch();
  else if (withReview) review.open();

  function openReview() {
    if (playing) playOrPause();
    review.open();
  }

  function keepInAddress() {
    clearTimeout(addressTimer);
    const address = `#${review.path(versionOf(shown)) ?? `/replay/${gameId}/${steps[shown].version}`}`;
    // The back button changes the address a moment before the page is told to stop.
    const from = location.hash;
    const isLeft = () => signal.aborted || location.hash !== from;
    addressTimer = setTimeout(
      () => isLeft() || history.replaceState(history.state, "", address),
      ADDRESS_DELAY_MS,
    );
  }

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
          keepInAddress();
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
    /** @param {string} label @param {string} sign @param {() => number} step */
    const button = (label, sign, step) =>
      h(
        "button",
        { "aria-label": label, title: label, "data-repeats": true, onclick: () => seek(step()) },
        sign,
      );
    const oninput = (/** @type {{ target: HTMLInputElement }} */ event) => seek(event.target.valueAsNumber);
    const position = t.moveOf(shown + 1, steps.length);
    const slider = {
      type: "range",
      max: steps.length - 1,
      value: wanted,
      oninput,
      "aria-valuetext": position,
    };
    const rounds = {
      "aria-label": t.goToRound,
      value: deals.findLast((step) => step <= wanted),
      onchange: (/** @type {{ target: HTMLSelectElement }} */ event) => seek(Number(event.target.value)),
    };
    return h(
      "div.transport",
      {},
      review.note(),
      h(
        "div.position",
        {},
        h("label", {}, position, h("input", slider)),
        select(
          rounds,
          deals.map((step, index) => [step, t.round(index + 1)]),
        ),
      ),
      h(
        "div.steps",
        {},
        button(t.previousRound, "«", () => deals.findLast((step) => step < wanted) ?? 0),
        button(t.previousMove, "‹", () => wanted - 1),
        h("button.primary", { onclick: playOrPause }, playing ? t.pause : t.playReplay),
        button(t.nextMove, "›", () => wanted + 1),
        button(t.nextRound, "»", () => deals.find((step) => step > wanted) ?? steps.length),
      ),
    );
  }

  /** A round's score or the game's result, at the steps that have one. */
  function scores() {
    const { roundEnded, gameEnded } = steps[shown].event;
    const { setup, seats } = view;
    /** @param {string} title @param {import("../core/ui/dom.js").Content} content */
    const sheet = (title, content) =>
      h("section.paper.replayed-score", { key: shown, tabindex: 0 }, h("h2", {}, title), content);
    if (roundEnded) return sheet(roundTitle(roundEnded, setup), breakdown(roundEnded, setup.seats));
    if (!gameEnded) return undefined;
    const resigned = [...seats.keys()].filter((seat) => seats[seat].control === "CONTROL_RESIGNED");
    const result = { ...gameEnded, setup, resigned, ended: gameEnded.reason };
    return sheet(resultTitle(result), ranking(result, seats));
  }

  return () => {
    setTitle(t.replay);
    const round = steps.slice(0, shown + 1).filter(({ version }) => version >= view.roundVersion);
    return h(
      "div.game",
      {},
      bar(
        h("h1", {}, t.replay, h("small", {}, t.round(view.round, view.setup.rules.rounds))),
        h("button.quiet", { onclick: openReview }, t.review),
        h(
          "button.quiet",
          {
            "aria-label": t.downloadLog,
            title: t.downloadLog,
            onclick: action(() => download(gameId, signal)),
          },
          t.downloadLogBriefly,
        ),
      ),
      h(
        "main",
        {},
        scores() ?? felt(view, turnLog(round, view.setup.seats), { onlySeat: review.judgedSeat }),
        transport(),
      ),
      review.dialog(),
    );
  };
}

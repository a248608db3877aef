// Entering and correcting a pad's rounds, and settling one that the server would not take.

import { call, connection, randomId } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { forget, recall, remember } from "../core/api/stored.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { dataTable } from "../core/ui/lists.js";
import { action, explain } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { who } from "../scores/round.js";
import { asPadError } from "./errors.js";
import { dropRound, sendFrom, sendRound, unsentOf } from "./kept.js";
import { draftOf, RoundForm } from "./round-form.js";
import { lineOf, pointsOf, shownPoints, waitingRounds } from "./sheet.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { Unsent } from "./kept.js" */

/** @param {() => Api.Pad} pad @param {(answer: { pad?: Api.Pad }) => void} accept @param {AbortSignal} signal */
export function writing(pad, accept, signal) {
  const padId = pad().setup.gameId;
  const setup = () => pad().setup;
  /** @type {(() => Content) | undefined} */
  let opened;
  const close = () => ((opened = undefined), redraw());

  /** @param {string} title @param {RoundForm} form @param {() => Content} content */
  function open(title, form, content) {
    /** Closing the keys leads back to the round. @param {Event} [event] */
    const leave = (event) => (form.back() ? event?.preventDefault() : close());
    opened = () => dialog(title, leave, content());
    redraw();
  }

  /** @param {number} round */
  const meanwhile = (round) =>
    h("p.pad-note", { role: "status" }, t.writtenMeanwhile(lineOf(setup(), pointsOf(pad(), round))));

  const nextRound = () => pad().written.length + waitingRounds(pad()).length + 1;

  /** The round keeps its number, so the same round from another phone is never counted twice. */
  function enter() {
    const round = nextRound();
    const kept = recall("padDraft");
    const blank = { seats: setup().seats.map(() => ({ text: "" })) };
    const draft = kept?.padId === padId && kept.round === round ? kept.draft : blank;
    const form = new RoundForm(setup, draft, signal, () => remember("padDraft", { padId, round, draft }));
    /** @param {Api.PadRound} written @param {number[]} [points] */
    const save = (written, points) => {
      sendRound({ padId, round, written, points });
      forget("padDraft");
      close();
    };
    open(t.round(round), form, () =>
      form.draw(save, pad().written.length >= round && meanwhile(round), null),
    );
  }

  /** @param {Unsent} unsent */
  function changeUnsent({ round, written, requestId }) {
    const form = new RoundForm(setup, draftOf(written), signal);
    /** @param {Api.PadRound} written @param {number[]} [points] */
    const save = (written, points) => {
      sendRound({ padId, round, written, points }, requestId);
      close();
    };
    open(t.round(round), form, () => form.draw(save, null, null));
  }

  /** @param {number} round @param {{ written: Api.PadRound } | { strike: true }} change @param {number} seenVersion */
  async function sendCorrection(round, change, seenVersion) {
    const request = { padId, round, ...change, seenVersion, requestId: randomId() };
    accept(await call("Scoring/CorrectPadRound", request, signal).catch(asPadError));
  }

  /** @param {number} round */
  function correct(round) {
    const before = pad();
    const form = new RoundForm(setup, draftOf(before.written[round - 1]), signal);
    let seen = before.version;
    /** A second try replaces what the form has by then shown. @param {Parameters<typeof sendCorrection>[1]} change */
    async function send(change) {
      const own = opened;
      await sendCorrection(round, change, seen).finally(() => (seen = pad().version));
      if (opened === own) close();
    }
    const strike = action(async () => {
      if (await confirmed(t.strike, t.strikeHelp(round), t.strike)) await send({ strike: true });
    });
    const hasChanged = () =>
      pad().corrections.some((each) => each.round === round && each.version > before.version);
    open(t.correctRound(round), form, () =>
      form.draw(
        (written) => send({ written }),
        [hasChanged() && meanwhile(round), connection.lost && h("p.pad-note", {}, t.correctionWaits)],
        round === nextRound() - 1 && h("button", { type: "button", onclick: strike }, t.strike),
      ),
    );
  }

  /** @param {Unsent} unsent */
  function clash({ round, written, points, requestId }) {
    const { setup, version, ended } = pad();
    const theirs = pointsOf(pad(), round);
    const rows = setup.seats.map((_, seat) => [
      who(setup.seats, seat),
      shownPoints(theirs[seat]),
      shownPoints(points?.[seat] ?? written.scores[seat].points),
    ]);
    const replace = action(async () => {
      await sendCorrection(round, { written }, version);
      dropRound(requestId);
    });
    const asNext = () => sendFrom(padId, pad().written.length + 1);
    return [
      h("h2", {}, t.clash(round)),
      dataTable(t.round(round), [t.player, t.onThePad, t.yours], rows),
      h("button", { onclick: () => dropRound(requestId) }, t.keepTheirs),
      h("button", { onclick: replace }, t.useMine),
      ended === "GAME_END_UNSPECIFIED" && h("button", { onclick: asNext }, t.addAs(pad().written.length + 1)),
    ];
  }

  /** @param {Unsent} unsent */
  function refused(unsent) {
    const { round, written, points, requestId, refusal = {} } = unsent;
    const again = () => sendFrom(padId, Math.min(round, pad().written.length + 1));
    return [
      h("h2", {}, t.notEntered(round)),
      h("p", {}, explain(new ApiError(refusal))),
      h("p", {}, lineOf(setup(), points ?? written.scores.map((score) => score.points))),
      h(
        "footer",
        {},
        h("button", { onclick: () => dropRound(requestId) }, t.discard),
        h("button", { onclick: () => changeUnsent(unsent) }, t.change),
        h("button", { onclick: again }, t.tryAgain),
      ),
    ];
  }

  return {
    nextRound,
    enter,
    correct,
    changeUnsent,
    dialog: () => opened?.(),
    /** The choice that a refused round waits for. */
    choice() {
      const [first] = unsentOf(padId);
      if (!first?.refusal) return null;
      const isClash = pad().may?.write && !first.refusal.fieldError && first.round <= pad().written.length;
      const mounted = (/** @type {Element} */ section) => section.scrollIntoView({ block: "nearest" });
      return h(
        "section.paper.narrow.pad-choice",
        { role: "alert", mounted },
        (isClash ? clash : refused)(first),
      );
    },
  };
}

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
import { lineOf, pointsOf, shownPoints, unsentPoints, waitingRounds } from "./sheet.js";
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

  /** @param {number} round @param {Unsent} [unsent] What this phone has yet to send for that round. */
  function correct(round, unsent) {
    const before = pad();
    const form = new RoundForm(setup, draftOf(unsent?.written ?? before.written[round - 1]), signal);
    const isUnsent = () => unsentOf(padId).some(({ requestId }) => requestId === unsent?.requestId);
    /** What was unsent may go through while the form is open, and is then what is corrected. */
    const seen = () => (isUnsent() ? unsent?.seenVersion : (unsent ? pad() : before).version);
    /** @param {Api.PadRound} written @param {number[]} [points] */
    const save = (written, points) => {
      sendRound({ padId, round, written, points, seenVersion: seen() }, unsent?.requestId);
      close();
    };
    const strike = action(async () => {
      if (!(await confirmed(t.strike, t.strikeHelp(round), t.strike))) return;
      const [own, seenVersion] = [opened, seen()];
      if (unsent) dropRound(unsent.requestId);
      const request = { padId, round, strike: true, seenVersion, requestId: randomId() };
      if (seenVersion) accept(await call("Scoring/CorrectPadRound", request, signal).catch(asPadError));
      if (opened === own) close();
    });
    const hasChanged = () =>
      !unsent && pad().corrections.some((each) => each.round === round && each.version > before.version);
    open(t.correctRound(round), form, () =>
      form.draw(
        save,
        hasChanged() && meanwhile(round),
        round === nextRound() - 1 &&
          h(
            "button",
            { type: "button", onclick: strike, disabled: connection.lost && Boolean(seen()) },
            t.strike,
          ),
      ),
    );
  }

  /** Sends it again, in place of the round as it was at a version. @param {Unsent} unsent @param {number} version */
  function insist(unsent, version) {
    const seenVersion = unsent.round <= pad().written.length ? version : undefined;
    sendRound({ ...unsent, refusal: undefined, seenVersion }, unsent.requestId);
  }

  /** @param {Unsent} unsent */
  function clash(unsent) {
    const { round, requestId, seenVersion } = unsent;
    const { setup, version, ended } = pad();
    const [theirs, own] = [pointsOf(pad(), round), unsentPoints(unsent)];
    const rows = setup.seats.map((_, seat) => [
      who(setup.seats, seat),
      shownPoints(theirs[seat]),
      shownPoints(own[seat]),
    ]);
    const asNext = () => sendFrom(padId, pad().written.length + 1);
    return [
      h("h2", {}, (seenVersion ? t.correctionClash : t.clash)(round)),
      dataTable(t.round(round), [t.player, t.onThePad, t.yours], rows),
      h("button", { onclick: () => dropRound(requestId) }, t.keepTheirs),
      h("button", { onclick: () => insist(unsent, version) }, t.useMine),
      !seenVersion &&
        ended === "GAME_END_UNSPECIFIED" &&
        h("button", { onclick: asNext }, t.addAs(pad().written.length + 1)),
    ];
  }

  /** @param {Unsent} unsent */
  function refused(unsent) {
    const { round, requestId, seenVersion, refusal = {} } = unsent;
    const again = () =>
      seenVersion ? insist(unsent, seenVersion) : sendFrom(padId, Math.min(round, pad().written.length + 1));
    return [
      h("h2", {}, (seenVersion ? t.notCorrected : t.notEntered)(round)),
      h("p", {}, explain(new ApiError(refusal))),
      h("p", {}, lineOf(setup(), unsentPoints(unsent))),
      h(
        "footer",
        {},
        h("button", { onclick: () => dropRound(requestId) }, t.discard),
        h("button", { onclick: () => correct(round, unsent) }, t.change),
        h("button", { onclick: again }, t.tryAgain),
      ),
    ];
  }

  return {
    nextRound,
    enter,
    correct,
    dialog: () => opened?.(),
    /** The choice that a refused round waits for. */
    choice() {
      const [first] = unsentOf(padId);
      if (!first?.refusal) return null;
      const mayClash = first.seenVersion ? first.refusal.reason === "PAD_CHANGED" : !first.refusal.fieldError;
      const isClash = pad().may?.write && mayClash && first.round <= pad().written.length;
      const mounted = (/** @type {Element} */ section) => section.scrollIntoView({ block: "nearest" });
      return h(
        "section.paper.narrow.pad-choice",
        { role: "alert", mounted },
        (isClash ? clash : refused)(first),
      );
    },
  };
}

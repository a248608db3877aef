// A score pad's page, for those who write on it and those who follow.

import { call, connection, randomId, stream } from "../core/api/connect.js";
import { follow } from "../core/api/follow.js";
import { player } from "../core/api/player.js";
import { added } from "../core/feature.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { frame, setTitle } from "../core/ui/frame.js";
import { linkField, signInLink } from "../core/ui/links.js";
import { action, announce } from "../core/ui/notice.js";
import { qrCode } from "../core/ui/qr-code.js";
import { confirmed } from "../core/ui/question.js";
import { markOnScreen, redraw } from "../core/ui/screen.js";
import { differences, goal } from "../rules/differences.js";
import { foldedRules } from "../rules/rules.js";
import { chart } from "../scores/chart.js";
import { who } from "../scores/round.js";
import { resultTitle } from "../scores/standings.js";
import { asPadError } from "./errors.js";
import { keepPad, keptPad, onSent, unsentOf } from "./kept.js";
import {
  correctionInWords,
  correctionsList,
  nameOf,
  roundsTable,
  totalsList,
  waitingCorrections,
  waitingRounds,
} from "./sheet.js";
import { t } from "./texts.js";
import { writing } from "./writing.js";

/** @import { Content } from "../core/ui/dom.js" */

/** @param {string} title @param {Content[]} content */
const section = (title, ...content) => h("section.paper.narrow", { key: title }, h("h2", {}, title), content);

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} padId */
export async function padPage({ signal, fail }, padId) {
  const kept = keptPad();
  let pad = /** @type {Api.Pad} */ (
    kept?.setup.gameId === padId ? kept : (await call("Scoring/GetPad", { padId }, signal)).pad
  );
  let isSharing = false;
  const writer = writing(() => pad, accept, signal);
  const sections = added("padSections").map((each) => each(pad, signal));
  const goesOn = () => pad.ended === "GAME_END_UNSPECIFIED";
  const isMe = (/** @type {Api.Occupant=} */ person) => person?.playerId === player()?.playerId;
  markOnScreen(padId, signal);

  /** @param {{ pad?: Api.Pad }} news @param {boolean} [isFirst] A watch's first message holds even if the server has been restored. */
  function accept({ pad: latest }, isFirst = false) {
    if (latest?.setup.gameId !== padId || (latest.version < pad.version && !isFirst)) return;
    const corrections = latest.corrections.filter(({ version, by }) => version > pad.version && !isMe(by));
    pad = latest;
    keepPad(pad);
    announce(corrections.map((each) => correctionInWords(pad.setup, each)));
    redraw();
  }
  onSent((pad) => accept({ pad }), signal);
  follow(signal, async (watching) => {
    let count = 0;
    for await (const news of stream("Scoring/WatchPad", { padId }, watching)) accept(news, !count++);
  }).catch(fail);

  /** @param {boolean} resume */
  const end = (resume) =>
    action(async () => {
      const help = pad.rounds.length ? t.endHelp : t.endEmptyHelp;
      if (!resume && !(await confirmed(t.endGame, help, t.endGame))) return;
      accept(await call("Scoring/EndPad", { padId, resume, requestId: randomId() }, signal));
      scrollTo(0, 0);
    });

  function confirmation() {
    const members = pad.setup.seats.filter(({ playerId }) => playerId);
    const by = new Intl.ListFormat(t.code).format(pad.confirmedBy.map(nameOf));
    if (pad.confirmed) return h("p.gain", {}, `✓ ${t.confirmedBy(by)}`);
    if (!pad.winners.length || (members.length < 2 && !pad.may?.confirm)) return null;
    const request = { padId, seenVersion: pad.version };
    const onclick = action(async () =>
      accept(
        await call("Scoring/ConfirmPad", { ...request, requestId: randomId() }, signal).catch(asPadError),
      ),
    );
    return [
      pad.may?.confirm && !unsentOf(padId).length && h("button.primary.large", { onclick }, t.confirm),
      h(
        "small",
        {},
        [by ? t.needsOneMore(by) : t.unconfirmed, ...added("confirmationNotes").map((note) => note())].join(
          " ",
        ),
      ),
    ];
  }

  function unsentNote() {
    const waiting = [...waitingCorrections(pad), ...waitingRounds(pad)];
    if (!waiting.length || !connection.lost) return null;
    const uncounted = waiting.some(({ points }) => !points);
    return h("p.pad-note", { role: "status" }, t.keptHere(waiting.length), uncounted && ` ${t.countedLater}`);
  }

  function standing() {
    const { setup, may } = pad;
    const round = writer.nextRound();
    const isPlayedOut = setup.rules.rounds > 0 && round > setup.rules.rounds;
    const mustChoose = unsentOf(padId)[0]?.refusal;
    const title = goesOn() ? t.round(round - Number(isPlayedOut), setup.rules.rounds) : resultTitle(pad);
    const share = () => ((isSharing = true), redraw());
    return h(
      "section.paper.narrow.pad-standing",
      {},
      h(
        "header",
        {},
        h("div", {}, h("h1", {}, title), h("small", {}, `${t.realCards} · ${goal(setup.rules)}`)),
        h("button", { onclick: share }, t.share),
      ),
      totalsList(pad),
      unsentNote(),
      goesOn() &&
        may?.write &&
        !isPlayedOut &&
        !mustChoose &&
        h("button.primary.large", { onclick: writer.enter }, t.enterRound(round)),
      goesOn() && !may?.write && h("small", {}, t.following),
      confirmation(),
      !goesOn() &&
        may?.write &&
        !pad.inTournament &&
        h("a.button", { href: `#/pad/${padId}/again` }, t.playAgain),
    );
  }

  /** @param {Api.Occupant} occupant @param {number} seat */
  function seatRow(occupant, seat) {
    const { name, playerId } = occupant;
    const [words, help] = isMe(occupant)
      ? [t.takeMeOff, t.takeMeOffHelp]
      : playerId
        ? [t.takeOff, t.takeOffHelp(name)]
        : [t.removeName, t.removeNameHelp(name)];
    const onclick = action(async () => {
      if (!(await confirmed(words, help, words))) return;
      accept(await call("Scoring/RemovePadName", { padId, seat, requestId: randomId() }, signal));
    });
    return h(
      "li",
      { key: seat },
      who(pad.setup.seats, seat),
      playerId && h("span.tag", {}, t.member),
      pad.may?.removeNames.includes(seat) &&
        h("button", { onclick, "aria-label": `${words}: ${name}` }, words),
    );
  }

  function shareDialog() {
    const close = () => ((isSharing = false), redraw());
    return dialog(
      t.followHere,
      close,
      qrCode(`/pad/${padId}`),
      linkField(t.link, `/pad/${padId}`, t.linkHelp),
    );
  }

  return () => {
    const { setup, may } = pad;
    const page = frame(
      "",
      sections.map((each) => each(pad)),
      writer.choice(),
      standing(),
      section(
        t.rounds,
        roundsTable(pad, writer.correct),
        pad.rounds.length > 0 && chart(pad),
        may?.end && goesOn() && !unsentOf(padId).length && h("button", { onclick: end(false) }, t.endGame),
        may?.end && pad.endedByHand && h("button", { onclick: end(true) }, t.resume),
      ),
      pad.corrections.length > 0 && section(t.corrections, correctionsList(pad)),
      section(t.players, h("ol.rows", {}, setup.seats.map(seatRow)), !player() && signInLink()),
      section(t.houseRules, h("p", {}, differences(setup)), foldedRules(setup.rules)),
      writer.dialog(),
      isSharing && shareDialog(),
    );
    setTitle(t.pad);
    return page;
  };
}

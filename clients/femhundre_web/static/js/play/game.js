// The page of a game that is being played or watched.

import { call } from "../core/api/connect.js";
import { added } from "../core/feature.js";
import { h } from "../core/ui/dom.js";
import { bar } from "../core/ui/frame.js";
import { action, announce, report } from "../core/ui/notice.js";
import { declineQuestions } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { noteWatched } from "../inbox/watched.js";
import { Rematch } from "../rematch/rematch.js";
import { roundDialog } from "../scores/round.js";
import { scoresDialog } from "../scores/standings.js";
import { Talk } from "../talk/talk.js";
import { awayOffer, changeSeat, dayAndTime, notePresence } from "./away.js";
import { Controls } from "./controls.js";
import { felt } from "./felt.js";
import { Foresight } from "./foresight.js";
import { changesLeaving, claimWin } from "./leaving.js";
import { LiveGame, recentHappenings } from "./live-game.js";
import { turnLog } from "./log.js";
import { menuDialog } from "./menu.js";
import { Playback } from "./playback.js";
import { recapDialog, sinceLastTurn } from "./recap.js";
import { seatNews } from "./seat-news.js";
import { runningClock, waitingLine } from "./seats.js";
import { t } from "./texts.js";
import { turnAlert } from "./turn-alert.js";

/** A step with no happenings replaces the whole view. @param {import("./live-game.js").Step} step */
function changesScores({ happenings }) {
  return !happenings.length || happenings.some(({ event }) => event.roundEnded || event.resigned);
}

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} mode @param {string} gameId */
export async function gamePage({ signal, fail }, mode, gameId) {
  const game = { gameId, spectate: mode === "watch" };
  /** @param {number} [version] */
  const viewAt = async (version) => (await call("Game/GetView", { ...game, version }, signal)).view;
  const first = await call("Game/GetView", game, signal);
  let { view } = first;
  let round = await recentHappenings(game, view, signal);
  const since = await sinceLastTurn(view, signal);
  let recap = since?.happenings;
  /** @type {"menu" | Api.Scoreboard | undefined} */
  let opened;
  /** @type {Rematch | undefined} */
  let rematch;

  const live = new LiveGame(game, view, signal, (step) => playback.add(step).catch(fail));
  const foresight = new Foresight(signal, () => controls?.show(foresight.view ?? view, round));
  /** @type {Controls | undefined} */
  const controls = view.seat === undefined ? undefined : new Controls(live, foresight, round, signal);
  const [coach] = added("coaches").flatMap((coachFor) => coachFor(view, signal) ?? []);
  const alertToTurn = turnAlert(view);
  const playback = new Playback(signal, viewAt, foresight, (step) => {
    const sameRound = step.view.round === view.round && step.happenings.length > 0;
    round = sameRound
      ? [...round, ...step.happenings]
      : step.happenings.filter(({ version }) => version >= step.view.roundVersion);
    const news = seatNews(view, step);
    if (changesLeaving(view, step.view)) declineQuestions();
    view = step.view;
    controls?.show(view, round);
    announce(news);
    if (view.ended) showResult();
    else if (typeof opened === "object" && changesScores(step)) refreshScores().catch(report);
  });
  const ticking = setInterval(() => live.latest.deadline && redraw(), 500);
  signal.addEventListener("abort", () => clearInterval(ticking));
  const talk = new Talk(view, first.remarks, signal, since?.time);
  live.onRemarks = (remarks) => talk.hear(remarks);
  live.onPresence = notePresence;
  notePresence(first.presence);
  signal.addEventListener("abort", () => notePresence(undefined));
  live.run().catch(fail);
  if (view.ended) showResult();

  function showResult() {
    if (view.seat !== undefined && !coach) rematch ??= new Rematch(view.setup, view.seat, signal, showResult);
    openScores().catch(report);
  }

  async function fetchScores() {
    const minVersion = view.ended ? view.cursor.version : view.roundVersion - 1;
    return (await call("Scoring/GetScoreboard", { gameId, minVersion }, signal)).scoreboard;
  }

  async function openScores() {
    opened = await fetchScores();
    redraw();
  }

  /** The dialog may be closed, or given newer scores, while the call is out. */
  async function refreshScores() {
    const scores = await fetchScores();
    if (typeof opened === "object" && scores.version >= opened.version) opened = scores;
    redraw();
  }

  function close() {
    opened = undefined;
    redraw();
  }

  /** What is shown instead of the move buttons when the player cannot move. */
  function standing() {
    const own = view.seat === undefined ? undefined : view.seats[view.seat];
    const control = own?.control;
    /** @param {string} words @param {string} [button] @param {() => unknown} [work] */
    const line = (words, button, work) => [
      h("p", { role: "status" }, words),
      work && h("div.offers", {}, h("button.primary", { onclick: action(work) }, button)),
    ];
    const comeBack = () => changeSeat("Game/ReturnToSeat", { gameId }, signal);
    if (view.ended) return line(t.reasons.GAME_OVER, t.seeResult, openScores);
    if (control === "CONTROL_STAND_IN") {
      const until = own?.leaveTime ? ` ${t.comeBackBy(dayAndTime(own.leaveTime))}` : "";
      return line(view.paused ? t.paused : t.botPlaysForYou + until, t.comeBack, comeBack);
    }
    if (view.paused) return line(t.paused);
    if (control === "CONTROL_RESIGNED") return line(t.reasons.SEAT_RESIGNED);
    if (control) return awayOffer(view, signal);
    return line(`${t.watching} ${waitingLine(view)}`);
  }

  function dialogs() {
    if (playback.score)
      return roundDialog(playback.score, view, playback.dismissScore, runningClock(live.latest));
    if (recap && !view.ended) return recapDialog(recap, live.latest, () => ((recap = undefined), redraw()));
    if (opened === "menu") return menuDialog(view, close, signal, coach?.menu?.());
    return (
      opened && scoresDialog(opened, view, close, view.ended && coach ? coach.result(view) : rematch?.draw())
    );
  }

  return () => {
    const { seat, setup } = view;
    const { rounds, target } = setup.rules;
    const goal = rounds ? t.highestWins : t.firstTo(target);
    const advice = coach?.advise(view, round);
    alertToTurn(live.latest);
    if (controls) noteWatched(live.latest, signal);
    return h(
      "div.game.live",
      { "data-version": view.cursor.version },
      bar(
        h("h1", {}, t.round(view.round, rounds), h("small", {}, advice?.subtitle || goal)),
        setup.origin === "ORIGIN_PRACTICE" && h("span.tag", {}, t.practice),
        !controls && talk.button(),
        live.latest.mayClaimWin &&
          h("button.primary.claim", { onclick: action(() => claimWin(gameId, signal)) }, t.claimWin),
        h("button.quiet", { onclick: action(openScores) }, t.scores),
        h("button.quiet", { onclick: action(() => (opened = "menu")) }, t.menu),
      ),
      h(
        "main",
        {},
        felt(foresight.view ?? view, turnLog(round, setup.seats), { touch: controls?.touch }),
        advice?.note,
        controls && seat !== undefined
          ? controls.draw(seat, standing(), talk.button(), advice?.move)
          : h("div.moves", {}, standing()),
      ),
      talk.draw(),
      dialogs(),
    );
  };
}

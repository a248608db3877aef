// The page of a game that is being played or watched.

import { call, randomId } from "../api/connect.js";
import { roundDialog } from "../score/round.js";
import { scoresDialog } from "../score/standings.js";
import { t } from "../text/language.js";
import { h } from "../ui/dom.js";
import { bar } from "../ui/frame.js";
import { action, report } from "../ui/notice.js";
import { redraw } from "../ui/screen.js";
import { Controls } from "./controls.js";
import { Feed, recentHappenings } from "./feed.js";
import { felt } from "./felt.js";
import { turnLog } from "./log.js";
import { menuDialog } from "./menu.js";
import { Playback } from "./playback.js";

/** @param {import("../ui/screen.js").Visit} visit @param {string} mode @param {string} gameId */
export async function gamePage({ signal, fail }, mode, gameId) {
  const game = { gameId, spectate: mode === "watch" };
  /** @param {number} [version] */
  const viewAt = async (version) => (await call("Game/GetView", { ...game, version }, signal)).view;
  let view = await viewAt();
  let round = await recentHappenings(game, view, signal);
  /** @type {"menu" | Api.Scoreboard | undefined} */
  let opened;

  const feed = new Feed(game, view, signal, (step) => playback.add(step).catch(fail));
  const controls = view.seat === undefined ? undefined : new Controls(feed, signal);
  const playback = new Playback(signal, viewAt, (step) => {
    const sameRound = step.view.round === view.round && step.happenings.length > 0;
    round = sameRound
      ? [...round, ...step.happenings]
      : step.happenings.filter(({ version }) => version >= step.view.roundVersion);
    view = step.view;
    controls?.show(view);
    if (view.ended) openScores().catch(report);
  });
  const ticking = setInterval(() => feed.latest.deadline && redraw(), 500);
  signal.addEventListener("abort", () => clearInterval(ticking));
  feed.run().catch(fail);
  if (view.ended) openScores().catch(report);

  async function openScores() {
    const minVersion = view.ended ? view.cursor.version : view.roundVersion - 1;
    opened = (await call("Scoring/GetScoreboard", { gameId, minVersion }, signal)).scoreboard;
    redraw();
  }

  function close() {
    opened = undefined;
    redraw();
  }

  /** What stands in the place of the moves when there are none to make. */
  function standing() {
    const control = view.seat === undefined ? undefined : view.seats[view.seat].control;
    /** @param {string} words @param {string} [button] @param {() => unknown} [work] */
    const line = (words, button, work) => [
      h("p", { role: "status" }, words),
      work && h("div.offers", {}, h("button.primary", { onclick: action(work) }, button)),
    ];
    const comeBack = () => call("Game/ReturnToSeat", { gameId, requestId: randomId() }, signal);
    if (view.ended) return line(t.reasons.GAME_OVER, t.seeResult, openScores);
    if (control === "CONTROL_STAND_IN")
      return line(view.paused ? t.paused : t.botPlaysForYou, t.comeBack, comeBack);
    if (view.paused) return line(t.paused);
    if (control === "CONTROL_RESIGNED") return line(t.reasons.SEAT_RESIGNED);
    return !control && line(`${t.watching} ${t.waitingFor(view.setup.seats[view.turn].name)}`);
  }

  function dialogs() {
    if (playback.score) return roundDialog(playback.score, feed.latest, playback.dismissScore);
    if (opened === "menu") return menuDialog(view, close, signal);
    return opened && scoresDialog(opened, view, close, signal);
  }

  return () => {
    const { seat, setup } = view;
    const called = feed.latest.legalMoves.length > 0;
    document.title = `${called ? `● ${t.yourTurn}` : t.round(view.round)} · Fem hundre`;
    return h(
      "div.game",
      { "data-version": view.cursor.version },
      bar(
        h("h1", {}, t.round(view.round), h("small", {}, t.firstTo(setup.rules.target))),
        setup.origin === "ORIGIN_PRACTICE" && h("span.tag", {}, t.practice),
        h("button.quiet", { onclick: action(openScores) }, t.scores),
        h("button.quiet", { onclick: action(() => (opened = "menu")) }, t.menu),
      ),
      h(
        "main",
        {},
        felt(view, turnLog(round, setup.seats), controls?.touch),
        controls && seat !== undefined ? controls.draw(seat, standing()) : h("div.moves", {}, standing()),
      ),
      dialogs(),
    );
  };
}

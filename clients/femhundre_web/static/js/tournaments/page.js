// A tournament's page, for its entrants, its organiser and whoever has its link.

import { shownName } from "../core/api/names.js";
import { isAdmin, player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { signInLink } from "../core/ui/links.js";
import { NameField } from "../core/ui/name-field.js";
import { action } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { foldedRules } from "../rules/rules.js";
import { stayAwake } from "./awake.js";
import {
  addDialog,
  entrantDialog,
  inviteDialog,
  projectorDialog,
  resultDialog,
  settingsDialog,
} from "./dialogs.js";
import { ownTable, pathOf, seatLines, tableCards } from "./heats.js";
import { LiveTournament } from "./live.js";
import { noteLeft } from "./seated.js";
import { seatingSection } from "./seating.js";
import { adjustmentList, noteOn, standingsTable } from "./standings.js";
import { t } from "./texts.js";
import {
  isOver,
  nameOf,
  points,
  runningHeat,
  stateInWords,
  termsInBrief,
  timeInState,
  titleOf,
} from "./words.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { Page, Visit } from "../core/ui/screen.js" */
/** @import { Dialog } from "./dialogs.js" */

/** The key keeps its fields and its folds in place when another section comes or goes. @param {string} key @param {Content[]} content */
const section = (key, ...content) => h("section.paper", { key, class: `cup-${key}` }, content);

/** @param {Visit} visit @param {string} tournamentId */
export async function tournamentPage(visit, tournamentId) {
  const live = await new LiveTournament(visit, { tournamentId }).watch();
  const name = new NameField();
  const seating = seatingSection(live);
  /** @type {Page | undefined} */
  let opened;
  let viewer = player()?.playerId;
  visit.signal.addEventListener("abort", () => noteLeft(live.latest, viewer));

  function close() {
    opened = undefined;
    redraw();
  }

  /** @param {Dialog} dialog @param {Content} words @param {object} [props] */
  const opener = (dialog, words, props) =>
    h("button", { ...props, onclick: action(() => (opened = dialog(live, close))) }, words);

  const enter = action(async () => {
    if (!player()) {
      await name.save(visit.signal);
      viewer = player()?.playerId;
      await live.watch();
    }
    await live.change("Lobby/EnterTournament");
    stayAwake(visit.signal);
  });
  const withdraw = action(async () => {
    if (await confirmed(t.withdraw, t.withdrawHelp, t.withdraw))
      await live.change("Lobby/WithdrawFromTournament");
  });
  const takeOver = action(async () => {
    if (!(await confirmed(t.takeOver, t.takeOverHelp, t.takeOver))) return;
    await live.change("Lobby/TakeOverTournament");
    scrollTo(0, 0);
  });

  const ownLine = () => live.latest.entrants.find(({ number }) => number === live.latest.yourNumber);
  const isEntered = () => ownLine()?.withdrawn === false;
  const hasHeatToCome = () => !isOver(live.latest) && live.latest.heats.length < live.latest.settings.heats;

  if (isEntered() && hasHeatToCome()) stayAwake(visit.signal);

  function entryForm() {
    const { heats, settings, youOrganise, yourNumber } = live.latest;
    if (ownLine()?.removed && !youOrganise) return h("p", {}, t.youAreRemoved);
    if (settings.entriesClosed && !yourNumber && !youOrganise) return h("p", {}, t.entriesClosed);
    return h(
      "form.entry",
      { onsubmit: enter },
      !player() && name.draw(),
      youOrganise
        ? h("button", {}, t.playToo)
        : h("button.primary.large", {}, ownLine() ? t.enterAgain : t.enter),
      heats.length > 0 && !youOrganise && h("small", {}, t.fromHeat(heats.length + 1)),
      !player() && signInLink(),
    );
  }

  /** What the viewer is to do, or to wait for. */
  function ownPart() {
    const tournament = live.latest;
    const [own, running] = [ownLine(), runningHeat(tournament)];
    const [table, next] = [ownTable(tournament, running), ownTable(tournament, tournament.nextHeat)];
    const hasPlayed = own?.heats.some((score) => score.points !== undefined);
    const place = own && hasPlayed && h("b", {}, t.yourStanding(own.place, points(own.points)), " ");
    if (table && !table.finished) {
      const path = pathOf(table);
      return [
        h("p.own-place", {}, place, (table.realCards ? t.yourRealTable : t.yourTable)(table.number)),
        path &&
          h("a.button.primary.large", { href: `#${path}` }, table.realCards ? t.toYourPad : t.toYourGame),
      ];
    }
    const coming = next ? t.yourNextTable(next.number) : own?.absent ? t.youSitOut : t.youAreIn;
    const waits = isEntered() && !isOver(tournament) && (hasHeatToCome() ? coming : t.othersPlay);
    return [
      (place || waits) && h("p.own-place", { role: "status" }, place, waits),
      hasHeatToCome() && !isEntered() && entryForm(),
    ];
  }

  function winners() {
    const { entrants, heats } = live.latest;
    const names = entrants.filter(({ place }) => place === 1).map((each) => nameOf(live.latest, each));
    const words = t.won(new Intl.ListFormat(t.code).format(names));
    return heats.length > 0 && names.length > 0 && h("p.cup-winner", {}, words);
  }

  function summary() {
    const tournament = live.latest;
    const goesOn = !isOver(tournament);
    return [
      h(
        "header",
        {},
        h("h2", {}, stateInWords(tournament)),
        h("strong", { role: "timer" }, timeInState(tournament)),
      ),
      !tournament.heats.length && h("small", {}, termsInBrief(tournament.settings)),
      !goesOn && winners(),
      ownPart(),
      tournament.youOrganise &&
        h(
          "div.tools",
          {},
          hasHeatToCome() && [opener(inviteDialog, t.invite), opener(addDialog, t.addEntrant)],
          opener(projectorDialog, t.projector),
          goesOn && opener(settingsDialog, t.changeSettings),
        ),
    ];
  }

  /** @param {Api.Heat} heat */
  function tablesOf(heat) {
    const tournament = live.latest;
    const own = ownTable(tournament, heat);
    return tableCards(heat, (table) => {
      const { number, finished, realCards } = table;
      const path = pathOf(table);
      const end = action(async () => {
        if (await confirmed(t.endTableTitle(number), t.endTableHelp, t.endTable))
          await live.change("Lobby/EndHeatTable", { heat: heat.number, table: number });
      });
      const way = realCards ? t.toPad : finished ? t.scores : table === own ? t.play : t.watchLive;
      return [
        seatLines(tournament, table),
        h(
          "footer",
          {},
          path && h("a.button", { href: `#${path}` }, way),
          tournament.youOrganise && [
            opener(resultDialog(heat.number, table), finished ? t.correctResult : t.enterResult, {
              key: "result",
            }),
            !finished && h("button", { onclick: end }, t.endTable),
          ],
        ),
      ];
    });
  }

  function presentHeat() {
    const tournament = live.latest;
    const [running, next] = [runningHeat(tournament), tournament.nextHeat];
    if (running) {
      const playing = t.tablesPlaying(running.tablesPlaying, running.tableCount);
      return section("heat", h("h2", {}, t.heat(running.number)), h("small", {}, playing), tablesOf(running));
    }
    if (tournament.youOrganise && hasHeatToCome()) return section("seating", seating());
    const tables = next && tableCards(next, (table) => seatLines(tournament, table));
    return next && section("next", h("h2", {}, t.nextHeat(next.number)), tables);
  }

  function standings() {
    const tournament = live.latest;
    const { entrants, formerEntrants, entrantCount, heats, youOrganise, brief } = tournament;
    /** @param {string} name @param {Api.Entrant} entrant */
    const named = (name, entrant) =>
      youOrganise ? opener(entrantDialog(entrant), name, { class: "name" }) : h("bdi", {}, name);
    /** @param {Api.Entrant} each */
    const item = (each) =>
      h(
        "li",
        { key: each.number },
        named(nameOf(tournament, each), each),
        h("small", {}, noteOn(tournament, each)),
      );
    return [
      h("h2", {}, heats.length ? t.standings : t.entrantCount(entrantCount)),
      youOrganise && entrants.length > 0 && h("small", {}, t.entrantHelp),
      heats.length ? standingsTable(tournament, named) : h("ul.entered", {}, entrants.map(item)),
      formerEntrants.length > 0 &&
        h("details", {}, h("summary", {}, t.formerEntrants), h("ul.entered", {}, formerEntrants.map(item))),
      adjustmentList(tournament),
      (heats.length > 0 || brief) &&
        h(
          "a.button",
          { href: `#/tournament/${tournamentId}/results` },
          brief ? t.showAll : t.printOrDownload,
        ),
    ];
  }

  function pastHeats() {
    const { heats } = live.latest;
    const folds = heats
      .filter((heat) => heat !== runningHeat(live.latest))
      .map((heat) =>
        h("details", { key: heat.number }, h("summary", {}, t.heat(heat.number)), tablesOf(heat)),
      );
    return folds.length > 0 && section("past", h("h2", {}, t.results), folds);
  }

  function about() {
    const { settings, organiser, youOrganise } = live.latest;
    return [
      h("h2", {}, t.about),
      h("p", {}, termsInBrief(settings)),
      h("p", {}, t.organisedBy(shownName(organiser?.name ?? "")), settings.private && ` ${t.isPrivate}`),
      h(
        "details.prose",
        {},
        h("summary", {}, t.howItCounts),
        t.counting.map((rule) => h("p", {}, rule)),
      ),
      foldedRules({ ...settings.rules, rounds: settings.rounds }),
      h(
        "footer",
        {},
        !youOrganise && hasHeatToCome() && opener(inviteDialog, t.invite),
        !youOrganise && isAdmin() && h("button", { key: "admin", onclick: takeOver }, t.takeOver),
        isEntered() && hasHeatToCome() && h("button", { key: "withdraw", onclick: withdraw }, t.withdraw),
      ),
    ];
  }

  return () =>
    frame(
      titleOf(live.latest.settings),
      h(
        "div.cup",
        {},
        h("div", {}, section("summary", summary()), presentHeat()),
        h("div", {}, section("standings", standings()), pastHeats(), section("about", about())),
      ),
      opened?.(),
    );
}

// Takes a player to their table when a heat starts, and from there back to the tournament.

import { secondsLeft } from "../core/api/clock.js";
import { player } from "../core/api/player.js";
import { recall, remember } from "../core/api/stored.js";
import { h } from "../core/ui/dom.js";
import { announce } from "../core/ui/notice.js";
import { go, isOnScreen } from "../core/ui/screen.js";
import { inbox, onInbox } from "../inbox/inbox.js";
import { gameIn, tournamentAt } from "../inbox/notices.js";
import { watched } from "../inbox/watched.js";
import { stayAwake } from "./awake.js";
import { tickWhile } from "./countdown.js";
import { t } from "./texts.js";
import { timeToPlay, titleOf } from "./words.js";

/** Where the player is to play now. Empty between heats. @param {Api.InboxTournament} entered */
export function ownTablePath({ gameId, padId }) {
  const now = inbox();
  const isPlayed = gameId && (gameId === watched.gameId || (now && gameIn(now, gameId)));
  return padId ? `/pad/${padId}` : isPlayed ? `/game/${gameId}` : "";
}

/** The field that was last typed in. @type {Node | undefined} */
let typedIn;
addEventListener(
  "input",
  (event) => event instanceof InputEvent && (typedIn = /** @type {Node} */ (event.target)),
  { capture: true },
);
addEventListener("hashchange", () => (typedIn = undefined));

/** Whether something would be lost by leaving the page. A game's dialogs only show things. @param {Api.Inbox} now */
function isBusy(now) {
  if (typedIn?.isConnected || watched.gameId) return true;
  if (now.games.some(({ setup }) => isOnScreen(setup.gameId))) return true;
  return Boolean(document.querySelector(".projector, dialog[open]:not(.game dialog)"));
}

/** Goes to each new table once, from any page, as soon as the player is not busy. Until then the inbox's notice leads there. */
export function goWhenSeated() {
  const now = inbox();
  if (!now || document.hidden) return;
  const tables = now.tournaments.map(ownTablePath).filter(Boolean);
  /** @type {string[]} */
  const visited = recall("visitedTables") ?? [];
  const path = tables.find((each) => !visited.includes(each));
  if (!path || (location.hash !== `#${path}` && isBusy(now))) return;
  remember("visitedTables", [...visited.filter((each) => tables.includes(each)), path]);
  go(path);
}

/** @type {{ tournament: Api.Tournament, viewer?: string } | undefined} */
let left;

/** Called on leaving a tournament's page, so that any of its tables can lead back there. @param {Api.Tournament} tournament @param {string} [viewer] */
export function noteLeft(tournament, viewer) {
  left = { tournament, viewer };
}

/** @param {string} id Of a game or a pad. */
function inLastVisited(id) {
  if (!left || left.viewer !== player()?.playerId) return undefined;
  const { tournamentId, settings, heats } = left.tournament;
  for (const { number: heat, tables } of heats) {
    const table = tables.find(({ gameId, padId }) => [gameId, padId].includes(id))?.number;
    if (table) return { tournamentId, name: settings.name, heat, table };
  }
  return undefined;
}

/**
 * A private tournament's game does not name it, and the inbox does so only until the next heat or the end.
 * @param {Api.GameSetup} setup Of a game or a pad. @param {AbortSignal} signal
 */
function wayBack({ gameId: id, tournamentId }, signal) {
  let entered = inLastVisited(id);
  function look() {
    const now = inbox();
    entered ??= now && tournamentAt(now, id);
  }
  look();
  onInbox(look, signal);
  return {
    place: () => entered && `${titleOf(entered)} · ${t.heatAndTable(entered.heat, entered.table)}`,
    /** @param {string} [looks] */
    link(looks) {
      const known = tournamentId || entered?.tournamentId;
      const href = known ? `#/tournament/${known}` : "#/tournaments";
      return h("a.button", { href, class: looks }, known ? t.toTournament : t.tournaments);
    },
  };
}

/** @param {Api.View} first @param {AbortSignal} signal @returns {import("../core/feature.js").Coach | undefined} */
export function heatCoach(first, signal) {
  const { setup } = first;
  if (setup.origin !== "ORIGIN_TOURNAMENT") return undefined;
  const back = wayBack(setup, signal);
  const limit = setup.lastRoundTime;
  let shown = first;
  if (first.seat !== undefined && !first.ended) stayAwake(signal);
  tickWhile(() => (shown.ended ? undefined : limit), signal);
  let hasTime = Boolean(limit && secondsLeft(limit));

  return {
    advise(view) {
      shown = view;
      if (view.ended) return {};
      if (hasTime && limit && !secondsLeft(limit)) {
        hasTime = false;
        setTimeout(() => announce([t.timeIsUp]));
      }
      const isLast = view.round === setup.rules.rounds || (limit && !hasTime);
      return { subtitle: isLast ? h("b.last-round", {}, t.lastRound) : limit && timeToPlay(limit) };
    },
    menu: () => h("div.way-back", {}, h("p", {}, back.place()), back.link()),
    result: () => h("div.way-back", {}, h("p", {}, back.place()), back.link("primary")),
  };
}

/** @param {Api.Pad} pad @param {AbortSignal} signal */
export function heatSection({ inTournament, setup }, signal) {
  if (!inTournament) return () => null;
  const back = wayBack(setup, signal);
  const limit = setup.lastRoundTime;
  tickWhile(() => limit, signal);
  return (/** @type {Api.Pad} */ { ended }) => {
    const isOver = ended !== "GAME_END_UNSPECIFIED";
    const time = limit && !isOver && h("strong", { role: "timer" }, timeToPlay(limit));
    return h(
      "div.paper.narrow.way-back",
      {},
      h("p", {}, back.place(), time),
      back.link(isOver ? "primary" : ""),
    );
  };
}

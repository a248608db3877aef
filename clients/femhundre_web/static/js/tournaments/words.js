// A tournament's names, points, state and terms, as every one of its screens writes them.

import { secondsLeft } from "../core/api/clock.js";
import { shownName, standingNames } from "../core/api/names.js";
import { figure } from "../core/texts/figure.js";
import { when } from "../core/texts/formats.js";
import { timeInWords } from "../rules/clocks.js";
import { inBrief } from "../rules/differences.js";
import { countdown } from "./countdown.js";
import { t } from "./texts.js";

/** A start that is further off is given by its date. */
const MOST_COUNTED_SECONDS = 3600;

/** @param {{ name: string }} named Its name is empty once its writer has been erased. */
export const titleOf = ({ name }) => name || t.tournament;

/** @param {Api.Tournament} tournament */
export const isOver = ({ state }) => state === "TOURNAMENT_STATE_FINISHED";
/** @param {Api.Tournament} tournament */
export const runningHeat = ({ state, heats }) =>
  state === "TOURNAMENT_STATE_PLAYING" ? heats.at(-1) : undefined;

/** @type {WeakMap<Api.Tournament, Map<number, string>>} */
const namesIn = new WeakMap();

/** Names that look alike get the entrant's number: "Kari #3". @param {Api.Tournament} tournament @param {Api.Entrant | Api.HeatSeat | Api.Adjustment} named */
export function nameOf(tournament, named) {
  if (!namesIn.has(tournament)) {
    const { entrants } = tournament;
    const names = standingNames(entrants.map(({ name, number }) => ({ name, playerId: String(number) })));
    namesIn.set(tournament, new Map(entrants.map(({ number }, at) => [number, names[at]])));
  }
  return (
    namesIn.get(tournament)?.get("entrant" in named ? named.entrant : named.number) ?? shownName(named.name)
  );
}

/** @param {number} value */
export const points = (value) =>
  figure((Number(value.toFixed(1)) || 0).toLocaleString(t.code, { useGrouping: false }));

/** @param {number} value */
export const signedPoints = (value) => (Number(value.toFixed(1)) > 0 ? "+" : "") + points(value);

/** The running heat's time limit, or the next heat's start. @param {Api.Tournament} tournament */
export const nextMoment = (tournament) => runningHeat(tournament)?.limitTime ?? tournament.nextStartTime;

/** @param {Api.Tournament} tournament */
export function stateInWords(tournament) {
  const { heats, settings } = tournament;
  if (isOver(tournament)) return t.finished;
  if (!heats.length) return t.notStarted;
  return (runningHeat(tournament) ? t.heatOf : t.afterHeat)(heats.length, settings.heats);
}

/** @param {string} limit */
export const timeToPlay = (limit) => (secondsLeft(limit) ? t.left(countdown(limit)) : t.lastRound);

/** Empty if no time is set. @param {Api.Tournament} tournament */
export function timeInState(tournament) {
  const moment = nextMoment(tournament);
  if (!moment) return "";
  if (runningHeat(tournament)) return timeToPlay(moment);
  if (secondsLeft(moment) > MOST_COUNTED_SECONDS) return t.startsAt(when(moment));
  return secondsLeft(moment) ? t.startsIn(countdown(moment)) : t.waitsForPlayers;
}

/** @param {Api.TournamentSettings} settings */
export function termsInBrief({ heats, rounds, rules, turnSeconds = 0, timeLimitSeconds }) {
  const limit = timeLimitSeconds && t.limitOf(timeInWords(timeLimitSeconds));
  const game = inBrief({ rules: { ...rules, rounds }, turnSeconds });
  return [t.heatCount(heats), game, limit].filter(Boolean).join(" · ");
}

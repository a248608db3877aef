// What this phone keeps for when it has no network: the pad that it writes on, and the rounds and corrections that it has yet to send.
//
// A round is stored with its request id before the server hears of it, so any tab may send it, any number of times.

import { call, randomId } from "../core/api/connect.js";
import { ApiError, isTransient } from "../core/api/errors.js";
import { player } from "../core/api/player.js";
import { forget, onChange, recall, remember } from "../core/api/stored.js";
import { sleep } from "../core/api/waiting.js";
import { report, say } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { asPadError } from "./errors.js";
import { t } from "./texts.js";

/**
 * @typedef {object} Unsent
 * @property {string} padId
 * @property {number} round
 * @property {Api.PadRound} written
 * @property {string} requestId
 * @property {number} [seenVersion] Set for a correction: the pad's version that the writer saw.
 * @property {number[]} [points] Unset for cards that the server has not counted.
 * @property {ConstructorParameters<typeof ApiError>[0]} [refusal] It waits for the writer's choice, and so do the pad's later rounds.
 */

const BUSY_MS = 2000;
const answers = new EventTarget();
let sending = new AbortController();
/** @type {string | undefined} */
let sendingFor;

/** @returns {Api.Pad | null} */
export const keptPad = () => recall("pad");

/** @param {Api.Pad} pad */
export function keepPad(pad) {
  if (pad.may?.write && pad.ended === "GAME_END_UNSPECIFIED") remember("pad", pad);
  else if (keptPad()?.setup.gameId === pad.setup.gameId) forget("pad");
}

/** @returns {Unsent[]} */
const allUnsent = () => recall("unsentRounds") ?? [];

/** In order. @param {string} padId */
export const unsentOf = (padId) => allUnsent().filter((each) => each.padId === padId);

/** @param {(rounds: Unsent[]) => Unsent[]} change */
function update(change) {
  remember(
    "unsentRounds",
    change(allUnsent()).sort((a, b) => a.round - b.round),
  );
  restart();
}

/** @param {Omit<Unsent, "requestId">} round @param {string} [replaced] The request id of an unsent round. */
export function sendRound(round, replaced) {
  update((rounds) => [
    ...rounds.filter(({ requestId }) => requestId !== replaced),
    { ...round, requestId: randomId() },
  ]);
}

/** @param {string} requestId */
export function dropRound(requestId) {
  update((rounds) => rounds.filter((each) => each.requestId !== requestId));
}

/** Sends a pad's new rounds again, numbered from `first`. @param {string} padId @param {number} first */
export function sendFrom(padId, first) {
  update((rounds) =>
    rounds.map((each) =>
      each.padId === padId && !each.seenVersion ? { ...each, round: first++, refusal: undefined } : each,
    ),
  );
}

/** @param {(pad: Api.Pad) => void} hear Given the pad that has taken a round. @param {AbortSignal} signal */
export function onSent(hear, signal) {
  answers.addEventListener("pad", (event) => hear(/** @type {CustomEvent} */ (event).detail), { signal });
}

/** Sends one round. Noting what became of it starts the next. @param {AbortSignal} signal */
async function sendNext(signal) {
  const next = allUnsent().find(({ padId }) => !unsentOf(padId)[0].refusal);
  if (!next) return;
  const { padId, round, written, requestId, seenVersion } = next;
  const request = { padId, round, written, requestId };
  try {
    const { pad } = await (seenVersion
      ? call("Scoring/CorrectPadRound", { ...request, seenVersion }, signal).catch(asPadError)
      : call("Scoring/EnterPadRound", request, signal));
    if (pad && keptPad()?.setup.gameId === padId) keepPad(pad);
    answers.dispatchEvent(new CustomEvent("pad", { detail: pad }));
    dropRound(requestId);
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof ApiError)) throw error;
    const refusal = { reason: error.reason, fieldError: error.fieldError };
    if (isTransient(error)) return sleep(Math.max(BUSY_MS, error.retryAfterMs), signal).then(restart);
    update((rounds) => rounds.map((each) => (each.requestId === requestId ? { ...each, refusal } : each)));
    if (location.hash !== `#/pad/${padId}`) say(t.refusedElsewhere(round));
  }
}

function restart() {
  sending.abort();
  [sending, sendingFor] = [new AbortController(), player()?.playerId];
  if (sendingFor) sendNext(sending.signal).catch(report);
  queueMicrotask(redraw);
}
onChange("unsentRounds", restart);

/** Sends what an earlier visit left, whichever page is open. */
export function sendKeptRounds() {
  if (sendingFor !== player()?.playerId) restart();
}

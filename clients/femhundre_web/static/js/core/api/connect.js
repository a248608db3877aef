// The public API: over the tab's WebSocket, or over HTTP where that cannot be opened.

import { ApiError, isOutage, isWorthWaiting, unreachable } from "./errors.js";
import { callOverHttp, streamOverHttp } from "./http.js";
import { noteRefused, openSocket } from "./socket.js";
import { recall } from "./stored.js";
import { backOff, linked, sleep } from "./waiting.js";

/** @template T @typedef {{ [Field in keyof T]?: T[Field] extends object | undefined ? Some<T[Field]> : T[Field] }} Some */
/** @typedef {{ method: string, headers: Record<string, string>, request: object }} Opening A call's first message. */
/** @typedef {{ send?: (request: object) => void }} TwoWay It gets its `send` when the stream opens. */

const CALL_MS = 15_000;
// Two missed heartbeats: the replica behind a live connection may have frozen.
const SILENCE_MS = 35_000;

export const connection = {
  lost: false,
  /** What an admin wrote when they banned this player. */
  banReason: "",
  onChange() {},
  /** @type {(token: string) => unknown} If it gives true, a newer token has been saved, and the call is repeated. */
  onTokenRefused: () => false,
  /** @type {(reason: string) => void} */
  onAccessRefused() {},
  /** @type {(isBanned: boolean, reason: string) => void} Called whenever the server says how the account stands. */
  onBanNews() {},
};

/** @param {boolean} lost */
function setLost(lost) {
  if (connection.lost === lost) return;
  connection.lost = lost;
  connection.onChange();
}

/** crypto.randomUUID needs a secure context. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(20));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Calls until the server answers. Every request that changes something is safe to send again.
 * @template {keyof Api.Calls} Method
 * @param {Method} method @param {Some<Api.Calls[Method][0]>} request
 * @param {AbortSignal} [signal] @param {string} [token] In place of the saved one. Empty sends none.
 * @returns {Promise<Api.Calls[Method][1]>}
 */
export async function call(method, request, signal, token) {
  const began = performance.now();
  for (let failures = 0; ; failures++) {
    try {
      for await (const response of attempt(method, request, signal, { token })) return response;
    } catch (error) {
      if (!isWorthWaiting(error, performance.now() - began)) throw error;
      await sleep(error.retryAfterMs, signal);
    }
    await backOff(failures, signal);
  }
}

/**
 * Opens a stream once. It is for the caller to resume it. A two-way stream needs `hasSocket`.
 * @template {keyof Api.Streams} Method
 * @param {Method} method @param {Some<Api.Streams[Method][0]>} request @param {AbortSignal} signal
 * @param {TwoWay} [twoWay]
 * @returns {AsyncGenerator<Api.Streams[Method][1]>}
 */
export function stream(method, request, signal, twoWay) {
  return attempt(method, request, signal, { isStream: true, twoWay });
}

/**
 * For a stream that no screen waits for. If its service alone is down, the page must not say that contact is lost.
 * @template {keyof Api.Streams} Method
 * @param {Method} method @param {Some<Api.Streams[Method][0]>} request @param {AbortSignal} signal
 * @returns {AsyncGenerator<Api.Streams[Method][1]>}
 */
export function streamInBackground(method, request, signal) {
  return attempt(method, request, signal, { isStream: true, noteLost() {} });
}

/**
 * With no token, so that it works the same for a player who is banned or has been signed out.
 * @template {keyof Api.Streams} Method
 * @param {Method} method @param {Some<Api.Streams[Method][0]>} request @param {AbortSignal} signal
 * @returns {AsyncGenerator<Api.Streams[Method][1]>}
 */
export function streamAsStranger(method, request, signal) {
  return attempt(method, request, signal, { isStream: true, token: "" });
}

/** @param {string} gameId */
export async function hasSocket(gameId) {
  return Boolean(await openSocket(gameId, true));
}

/**
 * @param {string} method @param {any} request @param {AbortSignal | undefined} signal
 * @param {{ token?: string, isStream?: boolean, twoWay?: TwoWay, noteLost?: typeof setLost }} options
 * @returns {AsyncGenerator<any>}
 */
async function* attempt(
  method,
  request,
  signal,
  { token: given, isStream = false, twoWay, noteLost = setLost },
) {
  const token = given ?? recall("player")?.token;
  // The game's id lets a proxy send all of a game's calls to one replica.
  const { gameId = "" } = request.watch ?? request;
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(gameId && { "femhundre-game": gameId }),
  };
  const opening = { method: `femhundre.v1.${method.replace("/", "Service/")}`, headers, request };
  const running = linked(signal);
  let timer = setTimeout(() => running.abort(), CALL_MS);
  addEventListener("offline", () => running.abort(), { signal: running.signal });
  try {
    const socket = await openSocket(gameId, method === "Game/WatchGame");
    if (twoWay && !socket) throw unreachable();
    const overHttp = isStream ? streamOverHttp : callOverHttp;
    const responses = socket?.responses(opening, running.signal, twoWay) ?? overHttp(opening, running.signal);
    for await (const response of responses) {
      clearTimeout(timer);
      timer = setTimeout(() => running.abort(), SILENCE_MS);
      if (!socket) noteRefused();
      noteLost(false);
      yield response;
    }
  } catch (thrown) {
    signal?.throwIfAborted();
    // Any error that is not the server's own answer means that it is unreachable.
    const error = thrown instanceof ApiError ? thrown : unreachable();
    noteLost(isOutage(error));
    if (error.reason === "PLAYER_BANNED") connection.banReason = error.message.replace(/^[^:]*:? ?/, "");
    if (["MEMBERS_ONLY", "PLAYER_BANNED"].includes(error.reason)) connection.onAccessRefused(error.reason);
    const hasNewerToken =
      error.reason === "TOKEN_INVALID" && (await connection.onTokenRefused(token)) === true;
    throw hasNewerToken && given === undefined ? unreachable() : error;
  } finally {
    clearTimeout(timer);
    running.abort();
  }
}

// The public API, over Connect's JSON.

import { recall } from "./stored.js";
import { backOff, linked } from "./waiting.js";

/** @template T @typedef {{ [Field in keyof T]?: T[Field] extends object | undefined ? Some<T[Field]> : T[Field] }} Some */

const CALL_MS = 15_000;
// Two missed heartbeats: a connection can die without either end being told.
const SILENCE_MS = 35_000;
const END_OF_STREAM = 2;

export class ApiError extends Error {
  /** @param {string} code @param {string} reason @param {string} [message] */
  constructor(code, reason, message = reason) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

export const connection = {
  lost: false,
  onChange() {},
  onTokenRefused(/** @type {string} */ _token) {},
};

/** @param {boolean} lost */
function setLost(lost) {
  if (connection.lost === lost) return;
  connection.lost = lost;
  connection.onChange();
}

/** Whether the same request may well succeed in a moment. @param {unknown} error */
export function isOutage(error) {
  return error instanceof ApiError && ["unavailable", "deadline_exceeded", "canceled"].includes(error.code);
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
 * @param {AbortSignal} [signal] @param {string} [token]
 * @returns {Promise<Api.Calls[Method][1]>}
 */
export async function call(method, request, signal, token = recall("player")?.token) {
  for (let failures = 0; ; failures++) {
    const attempt = linked(signal);
    const timer = setTimeout(() => attempt.abort(), CALL_MS);
    try {
      const headers = { "content-type": "application/json", ...identify(request, token) };
      const response = await post(method, headers, JSON.stringify(request), attempt.signal);
      const answer = await response.json();
      if (!response.ok) throw refusal(answer, response.headers.get("trailer-femhundre-reason"));
      setLost(false);
      return answer;
    } catch (thrown) {
      const error = classify(thrown, signal, token);
      if (!isOutage(error)) throw error;
    } finally {
      clearTimeout(timer);
      attempt.abort();
    }
    await backOff(failures, signal);
  }
}

/**
 * Opens a stream once. It is for the caller to resume it.
 * @template {keyof Api.Streams} Method
 * @param {Method} method @param {Some<Api.Streams[Method][0]>} request @param {AbortSignal} signal
 * @returns {AsyncGenerator<Api.Streams[Method][1]>}
 */
export async function* stream(method, request, signal) {
  const token = recall("player")?.token;
  const attempt = linked(signal);
  let timer = setTimeout(() => attempt.abort(), SILENCE_MS);
  addEventListener("offline", () => attempt.abort(), { signal: attempt.signal });
  try {
    const headers = { "content-type": "application/connect+json", ...identify(request, token) };
    const response = await post(method, headers, envelope(request), attempt.signal);
    for await (const [flags, message] of envelopes(response)) {
      if (flags & END_OF_STREAM) {
        if (message.error) throw refusal(message.error, message.metadata?.["femhundre-reason"]?.[0]);
        return;
      }
      clearTimeout(timer);
      timer = setTimeout(() => attempt.abort(), SILENCE_MS);
      setLost(false);
      yield message;
    }
    throw new Error("The stream was cut short.");
  } catch (thrown) {
    throw classify(thrown, signal, token);
  } finally {
    clearTimeout(timer);
    attempt.abort();
  }
}

/** @param {string} method @param {HeadersInit} headers @param {BodyInit} body @param {AbortSignal} signal */
function post(method, headers, body, signal) {
  return fetch(`femhundre.v1.${method.replace("/", "Service/")}`, { method: "POST", headers, body, signal });
}

/** The game's id lets a proxy send all of a game's calls to one replica. @param {any} request @param {string} [token] */
function identify({ gameId }, token) {
  return { ...(token && { authorization: `Bearer ${token}` }), ...(gameId && { "femhundre-game": gameId }) };
}

/** @param {{ code: string, message?: string }} error @param {string | null | undefined} reason */
function refusal({ code, message }, reason) {
  return new ApiError(code, reason ?? "", message);
}

/** Anything but the server's own answer means that it is out of reach. @param {unknown} thrown @param {AbortSignal | undefined} signal @param {string} token */
function classify(thrown, signal, token) {
  if (signal?.aborted) return signal.reason;
  const error = thrown instanceof ApiError ? thrown : new ApiError("unavailable", "UNREACHABLE");
  setLost(isOutage(error));
  if (error.reason === "TOKEN_INVALID") connection.onTokenRefused(token);
  return error;
}

/** A byte of flags, four of length, and the message. @param {unknown} message */
function envelope(message) {
  const body = new TextEncoder().encode(JSON.stringify(message));
  const bytes = new Uint8Array(5 + body.length);
  new DataView(bytes.buffer).setUint32(1, body.length);
  bytes.set(body, 5);
  return bytes;
}

/** @param {Response} response @returns {AsyncGenerator<[number, any]>} */
async function* envelopes(response) {
  if (!response.ok || !response.body) return;
  const reader = response.body.getReader();
  let held = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const joined = new Uint8Array(held.length + chunk.value.length);
    joined.set(held);
    joined.set(chunk.value, held.length);
    held = joined;
    while (held.length >= 5) {
      const end = 5 + new DataView(held.buffer, held.byteOffset).getUint32(1);
      if (held.length < end) break;
      yield [held[0], JSON.parse(new TextDecoder().decode(held.subarray(5, end)))];
      held = held.subarray(end);
    }
  }
}

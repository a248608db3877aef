// Calls over Connect's JSON, for where a proxy refuses WebSockets.

import { ApiError } from "./errors.js";
import { readMessage } from "./json.js";
import { watchForSilence } from "./silence.js";

const END_OF_STREAM = 2;
// It asks for an empty envelope whenever a stream has been quiet for two seconds.
const PULSE = "femhundre-pulse";
const PROXY_REFUSALS = [401, 403, 404];
const MOST_STREAMING_TABS = 3;

// A browser opens six connections to a host over all its tabs, and a stream holds one. So each tab announces
// the streams that it opens, and lets go of its own once enough other tabs have opened theirs.
const announcements = new BroadcastChannel("femhundre.streams");
const thisTab = Math.random();
let openStreams = 0;

/** @param {() => void} letGo Called when it is another tab's turn to hold a connection. @param {AbortSignal} signal */
export function onCrowded(letGo, signal) {
  const laterTabs = new Set();
  /** @param {MessageEvent} event */
  function hear({ data }) {
    if (openStreams && laterTabs.add(data).size >= MOST_STREAMING_TABS) letGo();
  }
  announcements.addEventListener("message", hear, { signal });
}

/** @param {import("./connect.js").Opening} opening @param {AbortSignal} signal @returns {AsyncGenerator<any>} */
export async function* callOverHttp(opening, signal) {
  const silence = await watchForSilence(signal);
  const headers = { "content-type": "application/json" };
  const response = await post(opening, headers, JSON.stringify(opening.request), silence.signal);
  silence.heard(false);
  const answer = readMessage(await response.text());
  if (!response.ok) throw refusal(answer, (name) => response.headers.get(`trailer-${name}`));
  yield answer;
}

/** @param {import("./connect.js").Opening} opening @param {AbortSignal} signal @returns {AsyncGenerator<any>} */
export async function* streamOverHttp(opening, signal) {
  const silence = await watchForSilence(signal);
  const headers = { "content-type": "application/connect+json", [PULSE]: "on" };
  const response = await post(opening, headers, envelope(opening.request), silence.signal);
  openStreams++;
  announcements.postMessage(thisTab);
  try {
    for await (const [flags, message] of envelopes(response, () =>
      silence.heard(response.headers.has(PULSE)),
    )) {
      if (flags & END_OF_STREAM) {
        if (message.error) throw refusal(message.error, (name) => message.metadata?.[name]?.[0]);
        return;
      }
      yield message;
    }
  } finally {
    openStreams--;
  }
  throw new Error("The stream was cut short.");
}

/** @param {import("./connect.js").Opening} opening @param {Record<string, string>} more @param {BodyInit} body @param {AbortSignal} signal */
async function post({ method, headers }, more, body, signal) {
  const request = { method: "POST", headers: { ...headers, ...more }, body, signal };
  const response = await fetch(method, request);
  // The server gives a reason with each of its own refusals.
  if (PROXY_REFUSALS.includes(response.status) && !response.headers.has("trailer-femhundre-reason"))
    throw new ApiError({ reason: "PROXY_REFUSED" });
  return response;
}

/** @param {{ code?: string, message?: string }} error @param {(name: string) => string | null | undefined} trailer */
function refusal({ code = "unavailable", message }, trailer) {
  const cause = trailer("femhundre-field-error");
  return new ApiError({
    code,
    message,
    reason: trailer("femhundre-reason") ?? "",
    fieldError: cause ? JSON.parse(cause) : undefined,
    retryAfterMs: Number(trailer("femhundre-retry-after-ms") ?? 0),
  });
}

/** A byte of flags, four of length, and the message. @param {unknown} message */
function envelope(message) {
  const body = new TextEncoder().encode(JSON.stringify(message));
  const bytes = new Uint8Array(5 + body.length);
  new DataView(bytes.buffer).setUint32(1, body.length);
  bytes.set(body, 5);
  return bytes;
}

/** @param {Response} response @param {() => void} onBytes @returns {AsyncGenerator<[number, any]>} */
async function* envelopes(response, onBytes) {
  if (!response.ok || !response.body) return;
  const reader = response.body.getReader();
  let held = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    onBytes();
    const joined = new Uint8Array(held.length + chunk.value.length);
    joined.set(held);
    joined.set(chunk.value, held.length);
    held = joined;
    while (held.length >= 5) {
      const end = 5 + new DataView(held.buffer, held.byteOffset).getUint32(1);
      if (held.length < end) break;
      if (end > 5) yield [held[0], readMessage(new TextDecoder().decode(held.subarray(5, end)))];
      held = held.subarray(end);
    }
  }
}

// The tab's WebSocket, which carries all its calls and streams. docs/api/gateway.md describes the messages.

import { ApiError, unreachable } from "./errors.js";
import { readMessage } from "./json.js";

const OPEN_MS = 4000;
// A connection can die without either end being told, so a silent one is pinged and then given up.
const QUIET_MS = 4000;
const PONG_MS = 3000;
const RETRY_REFUSED_MS = 30_000;
const MESSAGE_TOO_BIG = 1009;

class Socket {
  #socket;
  /** @type {Map<number, (message: any) => void>} */
  #calls = new Map();
  #lastId = 0;
  #heardAt = performance.now();
  #pingedAt = 0;
  #timer = setInterval(() => this.#checkAlive(), 500);
  #isRetired = false;
  #onOpened = (/** @type {boolean} */ _opened) => {};
  /** @type {Promise<boolean>} */
  opened = new Promise((resolve) => (this.#onOpened = resolve));
  isClosed = false;

  /** @param {string} gameId It lets a proxy pick the replica that holds the game. */
  constructor(gameId) {
    this.gameId = gameId;
    const url = new URL(gameId ? `socket?game=${encodeURIComponent(gameId)}` : "socket", location.href);
    this.#socket = new WebSocket(url.href.replace("http", "ws"));
    this.#socket.onopen = () => this.#onOpened(true);
    this.#socket.onclose = ({ code }) => this.close(code);
    this.#socket.onmessage = ({ data }) => {
      [this.#heardAt, this.#pingedAt] = [performance.now(), 0];
      const message = readMessage(data);
      this.#calls.get(message.id)?.(message);
    };
  }

  #checkAlive() {
    const now = performance.now();
    if (this.#socket.readyState === WebSocket.CONNECTING) {
      if (now - this.#heardAt > OPEN_MS) this.close();
    } else if (this.#pingedAt) {
      if (now - this.#pingedAt > PONG_MS) this.close();
    } else if (this.#isRetired && !this.#calls.size) {
      this.close();
    } else if (now - this.#heardAt > QUIET_MS) {
      this.#pingedAt = now;
      this.#send({ ping: true });
    }
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** Ends its calls at once: on a dead connection, the browser would wait long before it says so. @param {number} [code] */
  close(code) {
    this.isClosed = true;
    clearInterval(this.#timer);
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#onOpened(false);
    const tooBig = { code: "resource_exhausted", reason: "INVALID_REQUEST" };
    const error = code === MESSAGE_TOO_BIG ? tooBig : unreachable();
    for (const deliver of this.#calls.values()) deliver({ error, end: true });
  }

  /** Closes once its calls have ended. */
  retire() {
    this.#isRetired = true;
  }

  /**
   * @param {import("./connect.js").Opening} opening @param {AbortSignal} signal
   * @param {import("./connect.js").TwoWay} [twoWay]
   * @returns {AsyncGenerator<any>}
   */
  async *responses(opening, signal, twoWay) {
    if (this.isClosed) throw unreachable();
    signal.throwIfAborted();
    const id = ++this.#lastId;
    /** @type {any[]} */
    const unread = [];
    let hasEnded = false;
    let wake = () => {};
    this.#calls.set(id, (message) => {
      hasEnded ||= message.end;
      unread.push(message);
      wake();
    });
    signal.addEventListener("abort", () => wake());
    this.#send({ id, ...opening });
    if (twoWay) twoWay.send = (request) => this.#send({ id, request });
    try {
      for (;;) {
        if (!unread.length) await new Promise((resolve) => (wake = () => resolve(undefined)));
        signal.throwIfAborted();
        const { response, error, end } = unread.shift();
        if (error) throw new ApiError(error);
        if (response) yield response;
        if (end) return;
        signal.throwIfAborted();
      }
    } finally {
      this.#calls.delete(id);
      if (!hasEnded) this.#send({ id, cancel: true });
    }
  }
}

/** @type {Socket | undefined} */
let current;
/** When HTTP last worked where a socket had not, or 0. */
let refusedAt = 0;

addEventListener("offline", () => current?.close());

/**
 * The open socket, or nothing if none can be opened.
 * @param {string} gameId @param {boolean} follows Whether the call follows the game, and so should reach its replica.
 */
export async function openSocket(gameId, follows) {
  const mayTry = !refusedAt || performance.now() - refusedAt > RETRY_REFUSED_MS;
  if (mayTry && (!current || current.isClosed || (follows && current.gameId !== gameId))) {
    current?.retire();
    current = new Socket(gameId || (current?.gameId ?? ""));
    refusedAt &&= performance.now();
    current.opened.then((opened) => opened && (refusedAt = 0));
  }
  // Where sockets are refused, a new try runs in the background and holds no call up.
  const socket = refusedAt ? undefined : current;
  return (await socket?.opened) ? socket : undefined;
}

/** Call when the server has answered over HTTP. */
export function noteRefused() {
  if (current?.isClosed) refusedAt ||= performance.now();
}

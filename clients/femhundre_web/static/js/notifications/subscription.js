// This browser's subscription, kept in step with its player, their token and the page's language.

import { call } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { player } from "../core/api/player.js";
import { forget, recall, remember } from "../core/api/stored.js";
import { sleep } from "../core/api/waiting.js";
import { t } from "../core/texts/language.js";
import { go, redraw } from "../core/ui/screen.js";

/** @typedef {"needsHttps" | "needsHomeScreen" | "unsupported" | "blocked" | "serverSendsNone"} Obstacle */
/** @typedef {"notAllowed" | "serviceRefused" | "serviceSilent" | "serverSendsNone"} Failure */

const WORKER = "service-worker.js";
const SUBSCRIBE_MS = 30_000;

const hasPush = () => "serviceWorker" in navigator && "PushManager" in window && "Notification" in window;

/** Why this browser cannot have notifications, if so. @returns {Obstacle | undefined} */
export function obstacle() {
  if (!isSecureContext) return "needsHttps";
  if (hasPush()) return Notification.permission === "denied" ? "blocked" : undefined;
  // An iPad calls itself a Mac.
  const isApples = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
  return isApples && !matchMedia("(display-mode: standalone)").matches ? "needsHomeScreen" : "unsupported";
}

/** Like all that is stored about a player, the choice is forgotten when they sign out. */
export const isOn = () =>
  Boolean(player() && recall("notifications")) && Notification.permission === "granted";

/** What went wrong the last time. @type {Failure | undefined} */
let failure;
export const lastFailure = () => failure;

/** The content security policy takes a script's address only from a Trusted Types policy. */
function register() {
  const types = /** @type {any} */ (window).trustedTypes;
  const policy = types?.createPolicy("worker", { createScriptURL: () => WORKER });
  return navigator.serviceWorker.register(policy?.createScriptURL("") ?? WORKER);
}

/** @param {ArrayBuffer | null} key */
function base64url(key) {
  const text = btoa(String.fromCharCode(...new Uint8Array(key ?? new ArrayBuffer(0))));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} serverKey */
async function browsersSubscription(serverKey) {
  await register();
  const { pushManager } = await navigator.serviceWorker.ready;
  const present = await pushManager.getSubscription();
  if (present && base64url(present.options.applicationServerKey) === serverKey) return present;
  await present?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: serverKey });
}

/** @returns {Promise<Failure | undefined>} */
async function subscribe() {
  const { serverKey } = await call("Lobby/GetPushKey", {});
  if (!serverKey) return "serverSendsNone";
  // A browser that cannot reach its push service may never answer.
  const made = await Promise.race([browsersSubscription(serverKey).catch(() => {}), sleep(SUBSCRIBE_MS)]);
  if (!made) return "serviceSilent";
  const [publicKey, authSecret] = [made.getKey("p256dh"), made.getKey("auth")].map(base64url);
  const subscription = { endpoint: made.endpoint, publicKey, authSecret, serverKey, language: t.code };
  try {
    if (isOn()) await call("Lobby/SetPushSubscription", { subscription });
  } catch (error) {
    if (!(error instanceof ApiError && error.fieldError?.field === "subscription.endpoint")) throw error;
    return "serviceRefused";
  }
}

async function unsubscribe() {
  await closeNotices();
  const registration = await navigator.serviceWorker.getRegistration();
  await (await registration?.pushManager.getSubscription())?.unsubscribe();
}

/** @param {string} [tag] The path of a game or a table. Without it, all are closed. */
export async function closeNotices(tag) {
  const registration = hasPush() ? await navigator.serviceWorker.getRegistration() : undefined;
  for (const notice of (await registration?.getNotifications({ tag })) ?? []) notice.close();
}

let applied = "";
/** @type {Promise<unknown>} */
let applying = Promise.resolve();

/** One change at a time, so that the last one counts. @param {() => Promise<unknown>} change */
function inTurn(change) {
  applying = applying.then(change, change);
  applying.catch(() => {}); // Only one who has pressed a button waits to hear of it.
  return applying;
}

async function apply() {
  if (!isOn()) return unsubscribe();
  const before = failure;
  failure = await subscribe();
  if (failure !== before) redraw();
}

/** Does nothing unless something has changed since the last call. Each load of the page renews the subscription. */
export function applyChoice() {
  if (!hasPush()) return applying;
  const [before, wanted] = [applied, isOn() ? `${player()?.token} ${t.code}` : "off"];
  applied = wanted;
  return wanted === before ? applying : inTurn(apply);
}

/** It must be called from a tap, or the browser does not ask. */
export async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") return void (failure = "notAllowed");
  remember("notifications", true);
  applied = "";
  try {
    await applyChoice();
  } catch (error) {
    forget("notifications");
    throw error;
  }
  if (failure) forget("notifications");
}

export async function turnOff() {
  forget("notifications");
  applyChoice();
  await inTurn(() => call("Lobby/SetPushSubscription", {}));
}

// A tap on a notice, while the page is open.
navigator.serviceWorker?.addEventListener("message", ({ data }) => go(data));

// The player who is signed in on this browser.
//
// Replies come in any order or not at all, and tabs share the storage. So a new token is stored before the
// server hears of it, under a key of its own. A refused token is dropped only once the server says that it is
// revoked: a server that was started on the wrong store refuses every token, and many players have no other key.

import { call, randomId } from "./connect.js";
import { deleteCookie, keepInCookie, tokenInCookie } from "./cookie.js";
import { ApiError } from "./errors.js";
import { forget, keysAfter, recall, remember } from "./stored.js";

/** @typedef {Api.Player & { token: string }} Me */

/** The key `offered.NEW` holds the token that NEW was to replace. */
const OFFERED = "offered.";
/** These say nothing about who has played here. Every other key goes when the player does. */
const BROWSER_SETTINGS = ["language", "sound"];

/** @returns {Me | null} */
export function player() {
  return wasSignedOut() ? null : recall("player");
}

/** Whether the server has refused this browser's player, who did not sign out here. */
export function wasSignedOut() {
  const me = recall("player");
  return me ? me.token === recall("refusedToken") : Boolean(recall("signedOut"));
}

/** Whether that was because the player has been erased. */
export const wasErased = () => recall("signedOut") === "erased";

/** @param {Me} me */
function setPlayer(me) {
  remember("player", me);
  forget("signedOut");
  keepInCookie(me.token);
}

/** @param {string[]} kept */
function forgetAllBut(...kept) {
  for (const key of keysAfter("")) if (![...BROWSER_SETTINGS, ...kept].includes(key)) forget(key);
}

/** Removes what a page has stored about a player who is gone, such as their hand. */
export function forgetTraces() {
  if (player()) return;
  const offers = recall("player") ? keysAfter(OFFERED).map((token) => OFFERED + token) : [];
  forgetAllBut("player", "refusedToken", "signedOut", "cookie", ...offers);
}

/** The browser is a stranger from now on. @param {string[]} kept */
export function forgetPlayer(...kept) {
  deleteCookie();
  forgetAllBut(...kept);
}

/**
 * Forgets the player at once, and then tells the server, for as long as the tab stays open.
 * @param {string} [deviceId] This device's, if it is known.
 */
export function signOutHere(deviceId) {
  const token = player()?.token;
  forgetPlayer();
  async function revoke() {
    deviceId ??= (await call("Lobby/GetAccount", {}, undefined, token)).account.devices.find(
      (device) => device.current,
    )?.deviceId;
    await call("Lobby/SignOutDevice", { deviceId }, undefined, token);
  }
  // A refusal leaves nothing to do: the token is of no use already, and this browser no longer has it.
  if (token) revoke().catch(() => {});
}

/** Run when the page loads. If the storage has been erased, it brings the player back from the cookie. */
export async function restorePlayer() {
  const me = recall("player");
  if (me) return void keepInCookie(me.token);
  const token = await tokenInCookie();
  if (!token) return;
  const owner = await ownerOf(token).catch(() => undefined);
  if (recall("player")) return;
  if (owner === null) remember("refusedToken", token);
  setPlayer({ playerId: "", name: "", ...owner, token });
}

/** Null if the server refuses the token. @param {string} token @param {AbortSignal} [signal] */
async function ownerOf(token, signal) {
  try {
    return (await call("Lobby/GetPlayer", {}, signal, token)).player;
  } catch (error) {
    if (error instanceof ApiError && error.reason === "TOKEN_INVALID") return null;
    throw error;
  }
}

/** Asks the server about the saved token, and catches up with its answer. @param {AbortSignal} signal */
export async function refreshPlayer(signal) {
  const token = recall("player")?.token;
  const owner = token && (await ownerOf(token, signal));
  if (!owner || recall("player")?.token !== token) return;
  forget("refusedToken");
  setPlayer({ ...owner, token });
}

/** @param {string | undefined} playerId @param {Api.Role} role */
function noteRole(playerId, role) {
  if (role === "ROLE_ADMIN") remember("admin", playerId);
  else forget("admin");
}

/** Catches up with what the inbox says of the player. @param {Api.Inbox} inbox */
export function notePlayer({ playerId, name, botPlayer, role }) {
  remember("player", { ...recall("player"), playerId, name, botPlayer: botPlayer || undefined });
  noteRole(playerId, role);
}

/** Also notes the player's role. @param {AbortSignal} signal */
export async function loadAccount(signal) {
  const playerId = player()?.playerId;
  const { account } = await call("Lobby/GetAccount", {}, signal);
  noteRole(playerId, account.role);
  return account;
}

/** As last heard. It only decides whether the admins' page is linked: the server checks every call. */
export const isAdmin = () => Boolean(player()) && recall("admin") === player()?.playerId;

/** @param {string} token */
const offeredFor = (token) => keysAfter(OFFERED).filter((offered) => recall(OFFERED + offered) === token);

/** @param {string} old @param {string} token */
function adopt(old, token) {
  const me = recall("player");
  if (me?.token === old) setPlayer({ ...me, token });
}

/**
 * Finds out whether this browser replaced the token itself, or was signed out from elsewhere.
 * @param {string} token One that the server has refused.
 * @returns {Promise<boolean>} Whether the browser now has a later token of the same player.
 */
export async function recoverFrom(token) {
  for (const offered of offeredFor(token)) {
    // The browser may have gone through several tokens since, in another tab.
    const isValid = recall("player")?.token === token && (await ownerOf(offered));
    if (isValid) adopt(token, offered);
  }
  if (recall("player")?.token === token) await giveUp(token);
  let earlier = player()?.token;
  while (earlier && earlier !== token) earlier = recall(OFFERED + earlier);
  return Boolean(earlier);
}

/** Keeps nothing of the player but the token, and that only if it may work again. @param {string} token */
async function giveUp(token) {
  const { revoked, erased } = await call("Lobby/CheckToken", { token }, undefined, "");
  if (recall("player")?.token !== token) return;
  if (revoked) {
    remember("signedOut", erased ? "erased" : true);
    forgetPlayer("signedOut");
  } else {
    remember("refusedToken", token);
    remember("player", { playerId: "", name: "", token });
    forgetTraces();
  }
}

/** Signs out every other device. It is not aborted with the page, and survives the tab's closing. */
export async function replaceToken() {
  const token = randomId();
  const me = recall("player");
  const old = me?.token ?? "";
  remember(OFFERED + token, old);
  try {
    await call("Lobby/ReplaceToken", { token }, undefined, old);
    // Another tab may have been refused, and have given up, before it saw the offer.
    return recall("signedOut") ? setPlayer({ ...me, token }) : adopt(old, token);
  } catch (error) {
    // Another tab may have replaced it first, which has signed the others out as well.
    if (error instanceof ApiError && error.reason === "TOKEN_INVALID" && (await recoverFrom(old))) return;
    throw error;
  }
}

/** Something by which the player can tell this device from their others. */
function deviceName() {
  /** @param {string[]} names */
  const first = (...names) => names.find((name) => navigator.userAgent.includes(name)) ?? "";
  const browser = first("Firefox", "FxiOS", "Edg", "Chrome", "CriOS", "Safari");
  const known = /** @type {Record<string, string>} */ ({ FxiOS: "Firefox", Edg: "Edge", CriOS: "Chrome" });
  const system = first("iPhone", "iPad", "Android", "Windows", "Mac", "Linux");
  return [known[browser] ?? browser, system].filter(Boolean).join(" · ");
}

/** Signs up, or renames the player if there is one already. @param {string} name @param {AbortSignal} signal */
export async function playAs(name, signal, invitation = "") {
  if (wasSignedOut()) throw new ApiError({ reason: "TOKEN_INVALID" });
  if (!player()) await signUp(name, signal, invitation);
  else if (name !== player()?.name) await rename(name, signal);
}

/** Every try, in any tab, uses one token, so no lost reply makes a second player. @param {string} name @param {AbortSignal} signal @param {string} invitation */
async function signUp(name, signal, invitation) {
  const token = recall("signUpToken") ?? randomId();
  remember("signUpToken", token);
  try {
    const request = { name, token, invitation, deviceName: deviceName() };
    setPlayer({ ...(await call("Lobby/CreatePlayer", request, signal, "")).player, token });
    forget("signUpToken");
  } catch (error) {
    if (!(error instanceof ApiError) || error.reason !== "TOKEN_TAKEN") throw error;
    const earlier = await ownerOf(token, signal);
    if (earlier) setPlayer({ ...earlier, token });
    forget("signUpToken");
    if (!earlier) throw error;
    await rename(name, signal);
  }
}

/** It always asks the server, so it fails on a device that has been signed out. @param {string} name @param {AbortSignal} signal */
export async function rename(name, signal) {
  const renamed = (await call("Lobby/RenamePlayer", { name, requestId: randomId() }, signal)).player;
  const me = recall("player");
  if (me?.playerId === renamed.playerId) setPlayer({ ...me, ...renamed });
}

/**
 * Signs this browser in as a device of its own.
 * @param {Pick<Api.SignInRequest, "credentials" | "link">} proof @param {AbortSignal} signal
 */
export async function signIn(proof, signal) {
  // A link works once, so after a lost reply and a reload only the same token gets in.
  const tried = recall("triedLink");
  const token = proof.link && tried?.link === proof.link ? tried.token : randomId();
  if (proof.link) remember("triedLink", { link: proof.link, token });
  const answer = await call("Lobby/SignIn", { ...proof, token, deviceName: deviceName() }, signal, "");
  setPlayer({ ...answer.player, token: answer.token });
  forgetAllBut("player", "cookie");
}

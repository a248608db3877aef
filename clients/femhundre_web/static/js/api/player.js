// Who plays in this browser.

import { call, randomId } from "./connect.js";
import { recall, remember } from "./stored.js";

/** @typedef {Api.Player & { token: string }} Me */

/** @returns {Me | null} */
export function player() {
  return recall("player");
}

/** @param {Me | null} me */
export function setPlayer(me) {
  if (me) remember("name", me.name);
  remember("player", me);
}

/** Signs up, or renames the player who has. @param {string} name @param {AbortSignal} signal */
export async function playAs(name, signal) {
  const me = player();
  if (!me) {
    const created = await call("Lobby/CreatePlayer", { name, token: randomId() }, signal);
    setPlayer({ ...created.player, token: created.token });
  } else if (name !== me.name) {
    setPlayer({ ...me, ...(await call("Lobby/RenamePlayer", { name }, signal)).player });
  }
}

/** It takes no signal: leaving the page half way would lose the player. @param {Me} me */
export async function replaceToken(me) {
  const { token } = await call("Lobby/ReplaceToken", { token: randomId() });
  setPlayer({ ...me, token });
}

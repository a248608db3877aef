// The token's copy in a cookie, which outlives Safari's erasing of the storage because the gateway sets it.

import { forget, onChange, recall, remember } from "./stored.js";

const KEPT = "kept/player";

/** A missing player does not show this, since the browser may just have erased the storage. */
let hasSignedOut = false;
/** The name of the cookie that this tab has had set. */
let keptAs = "";

onChange("player", () => {
  hasSignedOut = !recall("player");
  if (hasSignedOut && keptAs) expire(keptAs);
});

/** @param {string} name */
function expire(name) {
  document.cookie = `${name}=; max-age=0; path=${new URL("kept", location.href).pathname}`;
}

/** It is written again at every visit, so a failure needs no retry. @param {string} token */
export async function keepInCookie(token) {
  hasSignedOut = false;
  const request = { method: "PUT", headers: { authorization: `Bearer ${token}` }, keepalive: true };
  const { name } = await fetch(KEPT, request)
    .then((answer) => answer.json())
    .catch(() => ({}));
  if (!name) return;
  keptAs = name;
  // The player may have signed out while the answer was on its way.
  if (hasSignedOut) expire(name);
  else if (recall("player")) remember("cookie", name);
}

/** @returns {Promise<string | undefined>} */
export async function tokenInCookie() {
  const { token, name } = await (await fetch(KEPT)).json().catch(() => ({}));
  if (token) remember("cookie", name);
  return token;
}

/** It needs no network, except for a cookie that only an earlier version has written, which is HttpOnly. */
export function deleteCookie() {
  const name = recall("cookie");
  hasSignedOut = true;
  forget("cookie");
  if (name) expire(name);
  else fetch(KEPT, { method: "PUT", keepalive: true }).catch(() => {});
}

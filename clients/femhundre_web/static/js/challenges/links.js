// What other screens show of challenges: a way to make one, and a button that blocks them.

import { call } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { action, say } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { t } from "./texts.js";

/** @typedef {{ playerId: string, name: string, erased?: boolean }} Person */

/** @param {Person} person */
export function isOtherPlayer({ playerId, erased }) {
  return Boolean(player() && playerId && !erased) && playerId !== player()?.playerId;
}

/** With several players, it leads to a choice among them. @param {Person[]} people */
export function challengeLink(people) {
  const others = people.filter(isOtherPlayer);
  const href = `#/challenge/${others.map(({ playerId }) => playerId).join("-")}`;
  const label = `${t.challenge}: ${others.map(({ name }) => name).join(", ")}`;
  return others.length > 0 && h("a.button.challenge", { href, "aria-label": label }, t.challenge);
}

/** @param {Person} person @param {() => unknown} done */
export function blockButton({ playerId, name }, done) {
  const onclick = action(async () => {
    if (!(await confirmed(t.blockTitle(name), t.blockHelp, t.block))) return;
    await call("Lobby/SetBlock", { playerId, blocked: true });
    say(t.isBlocked(name));
    await done();
  });
  return h("button", { type: "button", onclick }, t.block);
}

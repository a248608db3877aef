// Where a player turns notifications on and off, or learns why they cannot have them.

import { call } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { recall, remember } from "../core/api/stored.js";
import { h } from "../core/ui/dom.js";
import { action, say } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { isOn, lastFailure, obstacle, turnOff, turnOn } from "./subscription.js";
import { t } from "./texts.js";

let isTurningOn = false;

function turnOnButton() {
  const onclick = action(async () => {
    isTurningOn = true;
    const turning = turnOn().finally(() => (isTurningOn = false));
    redraw();
    await turning;
    if (!lastFailure()) say(t.notificationsOn);
  });
  return h("button.primary", { key: "on", onclick }, isTurningOn ? t.turningOn : t.turnOn);
}

const works = () => !obstacle() && isOn() && !lastFailure() && !isTurningOn;
const trouble = (failure = lastFailure()) =>
  h("p", { role: "status" }, failure && !isTurningOn && t[failure]);

/** @param {AbortSignal} signal */
const serverSends = async (signal) => Boolean((await call("Lobby/GetPushKey", {}, signal)).serverKey);

/** On the profile. @param {AbortSignal} signal */
export function notificationsSection(signal) {
  let isOffered = true;
  const check = async () => (isOffered = await serverSends(signal)) || redraw();
  // The profile's own calls report whatever is wrong.
  if (obstacle() !== "needsHttps") check().catch(() => {});

  function choice() {
    const why = isOffered ? obstacle() : "serverSendsNone";
    if (why) return h("p", { role: "status" }, t[why]);
    if (!works()) return [trouble(), turnOnButton()];
    return [
      h("p", { role: "status" }, t.notificationsOn),
      h("button", { key: "off", onclick: action(turnOff) }, t.turnOff),
    ];
  }

  return () =>
    h("section.paper.narrow", {}, h("h2", {}, t.notifications), h("p", {}, t.notificationsHelp), choice());
}

/** On the front page, for one who has a game going with other people. @param {AbortSignal} signal */
export function notificationsOffer(signal) {
  let isShown = false;
  const isPossible = () => [undefined, "needsHomeScreen"].includes(obstacle());
  async function decide() {
    if (!player() || !isPossible() || works() || recall("notificationsDeclined")) return;
    const { games } = await call("Game/ListOpenGames", {}, signal);
    const hasCompany = games.some(({ setup }) => setup.seats.filter((seat) => seat.playerId).length > 1);
    isShown = hasCompany && (await serverSends(signal));
    redraw();
  }
  decide().catch(() => {});
  const decline = action(() => remember("notificationsDeclined", true));
  return () => {
    if (!isShown || works() || recall("notificationsDeclined")) return undefined;
    const why = obstacle();
    return h(
      "section.paper",
      {},
      h("h2", {}, t.notifications),
      h("p", {}, t.notificationsHelp),
      why ? h("p", { role: "status" }, t[why]) : trouble(),
      h("div.fields", {}, h("button", { onclick: decline }, t.noThanks), !why && turnOnButton()),
    );
  };
}

// The link with which a player carries on from another device.

import { call } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { linkField, pageAddress } from "../core/ui/links.js";
import { action } from "../core/ui/notice.js";
import { t } from "./texts.js";

/** The path of the link that is shown. */
let made = "";
addEventListener("hashchange", () => (made = ""));

const makeLink = action(async () => {
  const { link } = await call("Lobby/CreateOwnLink", { pageUrl: pageAddress() });
  made = link?.url.split("#")[1] ?? "";
});

/** No link exists until it is asked for. @param {string} [path] Where it leads. */
export function carryOnLink(path = "") {
  const me = player();
  if (!me) return null;
  const isShown = made.includes(me.playerId);
  return h(
    "details",
    {},
    h("summary", {}, t.otherDevice),
    isShown ? linkField(t.carryOnLink, made + path, t.carryOnHelp) : h("p", {}, t.carryOnHelp),
    h("p", {}, h("button", { type: "button", onclick: makeLink }, isShown ? t.makeNewLink : t.makeOwnLink)),
  );
}

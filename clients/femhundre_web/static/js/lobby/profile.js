// The player's name, and moving to another device.

import { call } from "../api/connect.js";
import { player, replaceToken, setPlayer } from "../api/player.js";
import { t } from "../text/language.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { frame } from "../ui/frame.js";
import { linkField } from "../ui/links.js";
import { action, say } from "../ui/notice.js";
import { forward } from "../ui/screen.js";
import { NameField } from "./name.js";

/** @import { Visit } from "../ui/screen.js" */

/** The link is as good as a password, so it stays folded away until asked for. @param {string} [path] Where it leads. */
export function carryOnLink(path = "") {
  const token = player()?.token;
  if (!token) return null;
  const field = linkField(t.carryOnLink, `/carry/${encodeURIComponent(token)}${path}`, t.carryOnHelp);
  return h("details", {}, h("summary", {}, t.otherDevice), field);
}

/** @param {Visit} visit */
export function profilePage({ signal }) {
  const name = new NameField();
  const rename = action(async () => {
    await name.save(signal);
    say(t.saved);
  });
  const signOutOthers = action(async () => {
    const me = player();
    if (!me || !(await confirmed(t.signOutOthers, t.signOutOthersHelp, t.signOutOthers))) return;
    await replaceToken(me);
    say(t.signedOutOthers);
  });
  return () =>
    frame(
      t.profile,
      h("form.paper.narrow", { onsubmit: rename }, name.draw(), h("button.primary", {}, t.save)),
      player() &&
        h(
          "section.paper.narrow",
          {},
          carryOnLink(),
          h("button", { onclick: signOutOthers }, t.signOutOthers),
        ),
    );
}

/** @param {Visit} visit @param {string} written The token, as a link holds it. */
export async function carryOnPage({ signal }, written, path = "/") {
  history.replaceState(null, "", "#/carry");
  const token = decodeURIComponent(written);
  const arriving = (await call("Lobby/GetPlayer", {}, signal, token)).player;
  const present = player();
  const isOther = present && present.playerId !== arriving.playerId;
  if (!isOther || (await confirmed(t.otherDevice, t.switchPlayer(present.name, arriving.name), t.carryOn))) {
    setPlayer({ ...arriving, token });
  }
  forward(path);
  return () => null;
}

// Downloading and erasing what is kept about the player. One who is banned may do both.

import { call, stream } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { forgetPlayer, player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { saveFile } from "../core/ui/download.js";
import { frame } from "../core/ui/frame.js";
import { action, say } from "../core/ui/notice.js";
import { forward } from "../core/ui/screen.js";
import { t } from "./texts.js";

/** @import { Visit } from "../core/ui/screen.js" */

/** @param {() => AsyncIterable<{ text: string }>} open @param {string} words @param {AbortSignal} signal */
export function downloadButton(open, words, signal) {
  const onclick = action(async () => {
    say(t.preparingDownload);
    const pieces = [];
    for await (const { text } of open()) pieces.push(text);
    saveFile("femhundre-player.json", "application/json", pieces, signal);
    say("");
  });
  return h("button", { type: "button", onclick }, words);
}

/** @param {AbortSignal} signal */
function ownDownloadButton(signal) {
  return downloadButton(() => stream("Lobby/DownloadAccount", {}, signal), t.downloadData, signal);
}

/** @param {AbortSignal} signal */
export function ownDataSection(signal) {
  return h(
    "section.paper.narrow",
    {},
    h("h2", {}, t.yourData),
    h("p", {}, t.yourDataHelp),
    ownDownloadButton(signal),
    h("a.button", { href: "#/erase" }, t.eraseMe),
  );
}

/** No tap or key that slips can fill this in. */
export function eraseWordField() {
  const plain = { autocomplete: "off", autocorrect: "off", spellcheck: "false" };
  return h("label", {}, t.typeToErase(t.eraseWord), h("input", { name: "word", required: true, ...plain }));
}

/** If not, it says what to type. @param {HTMLFormElement} form */
export function hasEraseWord(form) {
  const isTyped = String(new FormData(form).get("word")).trim().toUpperCase() === t.eraseWord;
  if (!isTyped) say(t.typeToErase(t.eraseWord));
  return isTyped;
}

/** @param {Visit} visit */
export async function erasePage({ signal }) {
  const me = player();
  if (!me) {
    forward("/profile");
    return () => null;
  }
  const account = await call("Lobby/GetAccount", {}, signal).then(
    (answer) => answer.account,
    (error) => {
      if (!(error instanceof ApiError) || error.reason !== "PLAYER_BANNED") throw error;
    },
  );

  const onsubmit = action(async (/** @type {HTMLFormElement} */ form) => {
    if (!hasEraseWord(form)) return;
    const currentPassword = String(new FormData(form).get("current-password") ?? "");
    // It is for the player whom the page names, whatever another tab does, and is not aborted with the page.
    await call("Lobby/EraseAccount", { playerId: me.playerId, currentPassword }, undefined, me.token);
    forward("/erased");
    forgetPlayer();
  });

  function passwordField() {
    const field = { type: "password", name: "current-password", autocomplete: "current-password" };
    const input = h("input", { ...field, required: Boolean(account) });
    return h("label", {}, account ? t.currentPassword : t.passwordIfAny, input);
  }

  return () =>
    frame(
      t.eraseMe,
      h(
        "form.paper.narrow",
        { method: "post", onsubmit },
        h(
          "p",
          {},
          h("strong", {}, t.eraseHelp((player()?.playerId === me.playerId && player()?.name) || me.name)),
        ),
        t.eraseEffects.map((effect) => h("p", {}, effect)),
        ownDownloadButton(signal),
        (!account || account.needsCurrentPassword) && passwordField(),
        eraseWordField(),
        h("button.risky", {}, t.eraseForGood),
        h("a.button", { href: "#/profile" }, t.cancel),
      ),
    );
}

/** No sign-in can work for an erased player, so it offers none. @param {() => void} onward */
export function erasedPage(onward) {
  const onclick = () => {
    // Another tab may have signed a new player up since.
    if (!player()) forgetPlayer();
    onward();
  };
  const back = () => h("a.button.primary", { href: "#/", onclick }, t.toLobby);
  return () => frame(t.erased, h("section.paper.narrow", {}, h("p", {}, t.erasedHelp), back()));
}

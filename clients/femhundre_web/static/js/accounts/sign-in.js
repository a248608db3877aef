// The ways in: a password, a link from the organiser or from another device, and an invitation.

import { call, connection } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { forgetPlayer, playAs, player, refreshPlayer, signIn, signOutHere } from "../core/api/player.js";
import { recall } from "../core/api/stored.js";
import { wordsFor } from "../core/texts/language.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { signInLink } from "../core/ui/links.js";
import { NameField } from "../core/ui/name-field.js";
import { action, say } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { forward } from "../core/ui/screen.js";
import { ownDataSection } from "../erasure/own-data.js";
import { t } from "./texts.js";

/** @import { Visit } from "../core/ui/screen.js" */

/** Password managers know a form by these names and `autocomplete` values. @param {string} [value] */
export function userNameField(value) {
  const plain = { autocapitalize: "none", autocorrect: "off", spellcheck: "false" };
  const input = h("input", { name: "username", autocomplete: "username", required: true, ...plain, value });
  return h("label", {}, t.userName, input);
}

/** @param {string} label @param {"current-password" | "new-password"} kind */
export function passwordField(label, kind) {
  const minlength = kind === "new-password" ? 8 : undefined;
  const input = h("input", { type: "password", name: kind, autocomplete: kind, required: true, minlength });
  return h("label", {}, label, input);
}

/** @param {Api.Account} [account] Unless the server cannot be asked. @param {object} [attributes] */
export function signOutButton(account, attributes) {
  const onclick = action(async () => {
    const help = !account ? t.signOutUnsure : account.userName ? t.signOutHereHelp : t.signOutForGood;
    if (!(await confirmed(t.signOut, help, t.signOut))) return;
    signOutHere(account?.devices.find((device) => device.current)?.deviceId);
    forward("/sign-in");
  });
  return h("button", { ...attributes, onclick }, t.signOut);
}

async function mayLeavePlayer() {
  const present = player();
  if (!present) return true;
  const isGuest = await call("Lobby/GetAccount", {}).then(
    ({ account }) => !account.userName,
    () => false,
  );
  return confirmed(t.signIn, (isGuest ? t.leaveGuest : t.leavePlayer)(present.name), t.signIn);
}

/** @param {AbortSignal} signal @param {() => void} done */
function signInForm(signal, done) {
  const onsubmit = action(async (/** @type {HTMLFormElement} */ form) => {
    const fields = new FormData(form);
    const [userName, password] = [fields.get("username"), fields.get("current-password")].map(String);
    if (!(await mayLeavePlayer())) return;
    await signIn({ credentials: { userName, password } }, signal);
    done();
  });
  return () =>
    h(
      "form.paper.narrow",
      { method: "post", onsubmit },
      userNameField(""),
      passwordField(t.password, "current-password"),
      h("button.primary", {}, t.signIn),
      h("small", {}, t.noPassword),
    );
}

/** @param {Visit} visit @param {string} [path] Where it leads. */
export function signInPage({ signal }, path = "/") {
  const form = signInForm(signal, () => forward(path));
  return () => frame(t.signIn, form());
}

/**
 * Stands in for any page that this browser may not see. The address stays, so signing in leads there.
 * @param {AbortSignal} signal @param {"signedOut" | "membersOnly" | "banned"} why @param {() => void} retry
 */
export function refusedPage(signal, why, retry) {
  const form = signInForm(signal, retry);
  const startAfresh = action(async () => {
    if (!(await confirmed(t.newPlayer, t.newPlayerHelp, t.newPlayer))) return;
    forgetPlayer();
    retry();
  });
  // After a restore from a backup, the server may know the token again.
  if (why === "signedOut")
    refreshPlayer(signal).then(
      () => player() && retry(),
      () => {},
    );
  return () =>
    frame(
      t.refused[why],
      h("p.paper.narrow", {}, t.refusedHelp[why]),
      why === "banned" &&
        connection.banReason &&
        h(
          "p.paper.narrow.ban-reason",
          {},
          `${wordsFor("fields", "reason")}: `,
          h("q", {}, connection.banReason),
        ),
      form(),
      why === "banned" && [ownDataSection(signal), h("p.paper.narrow", {}, signOutButton())],
      why === "signedOut" && h("p.paper.narrow", {}, h("button", { onclick: startAfresh }, t.newPlayer)),
    );
}

/** @param {"invitation" | "link" | "ownLink"} kind @param {Api.LinkState} state */
function spentLinkPage(kind, state) {
  return () => {
    const { title, unknown, remedy } = t.spent[kind];
    const words = h("p", { role: "alert" }, `${t.linkStates[state] ?? unknown} ${remedy}`);
    const onward = player() ? h("a.button.primary", { href: "#/" }, t.toLobby) : signInLink("/");
    return frame(title, h("section.paper.narrow", {}, words, onward));
  };
}

/**
 * It waits for a tap, so that a mail program's preview does not use the link up.
 * @param {AbortSignal} signal @param {"link" | "ownLink"} kind @param {string} link @param {() => void} done
 */
async function linkForm(signal, kind, link, done) {
  const { state } = await call("Lobby/CheckLink", { link }, signal, "");
  // This browser may have used it, and lost the reply.
  const mayBeOurs = state === "LINK_STATE_UNKNOWN" && recall("triedLink")?.link === link;
  if (state !== "LINK_STATE_OPEN" && !mayBeOurs) return spentLinkPage(kind, state);
  const onsubmit = action(async () => {
    if (!(await mayLeavePlayer())) return;
    await signIn({ link }, signal);
    done();
  });
  return () =>
    frame(
      t.signIn,
      h("form.paper.narrow", { onsubmit }, h("p", {}, t.linkHelp), h("button.primary.large", {}, t.signIn)),
    );
}

/** @param {Visit} visit @param {string} link */
export function linkPage({ signal }, link) {
  return linkForm(signal, "link", link, () => {
    forward("/profile");
    say(t.chooseNewPassword);
  });
}

/** @param {Visit} visit @param {string} invitation */
export async function invitationPage({ signal }, invitation) {
  if (player()) forward("/");
  const { state } = await call("Lobby/CheckLink", { invitation }, signal, "");
  // This browser may have taken its last use, and lost the reply.
  const mayBeOurs = state === "LINK_STATE_USED_UP" && recall("signUpToken");
  if (state !== "LINK_STATE_OPEN" && !mayBeOurs) return spentLinkPage("invitation", state);
  const name = new NameField();
  const onsubmit = action(async () => {
    await playAs(name.value, signal, invitation);
    forward("/");
  });
  return () =>
    frame(
      t.invitedToClub,
      h(
        "form.paper.narrow",
        { onsubmit },
        name.draw(),
        h("button.primary.large", {}, t.becomeMember),
        h("a", { href: "#/sign-in" }, t.alreadyMember),
      ),
    );
}

/** @param {Visit} visit @param {string} link The code of a player's own link, which begins with their id. */
export async function carryOnPage({ signal }, link, path = "/") {
  if (!/^[0-9a-f]{32}-[0-9a-f]{32}$/.test(link)) {
    // Links once held a lasting token. It is taken out of the history, and sent nowhere.
    history.replaceState(null, "", "#/sign-in");
    throw new ApiError({ reason: "LINK_INVALID" });
  }
  const isOwner = () => link.split("-")[0] === player()?.playerId;
  if (isOwner()) await refreshPlayer(signal);
  if (!isOwner()) return linkForm(signal, "ownLink", link, () => forward(path));
  forward(path);
  return () => null;
}

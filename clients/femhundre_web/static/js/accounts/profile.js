// The player's name, password and devices.

import { call } from "../core/api/connect.js";
import { loadAccount, player, refreshPlayer, rename, replaceToken } from "../core/api/player.js";
import { recall, remember } from "../core/api/stored.js";
import { added } from "../core/feature.js";
import { when } from "../core/texts/formats.js";
import { wordsFor } from "../core/texts/language.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { signInLink } from "../core/ui/links.js";
import { listRow } from "../core/ui/lists.js";
import { NameField } from "../core/ui/name-field.js";
import { action, say } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { ownDataSection } from "../erasure/own-data.js";
import { carryOnLink } from "./own-link.js";
import { passwordField, signInPage, signOutButton, userNameField } from "./sign-in.js";
import { t } from "./texts.js";

/** @import { Page, Visit } from "../core/ui/screen.js" */

const REMIND_MS = 5 * 24 * 3600 * 1000;

/** @param {Api.Account} account */
const isLimited = (account) => account.devices.some((device) => device.current && device.limited);

/** Offers a guest to sign in and, once they have games, to set a password. @param {AbortSignal} signal */
export function guestOffers(signal) {
  let [isGuest, isShown] = [false, false];
  async function decide() {
    if (!player()) return;
    const account = await loadAccount(signal);
    isGuest = !account.userName;
    redraw();
    if (account.userName || isLimited(account) || Date.now() < recall("offerPasswordAfter")) return;
    const open = (await call("Game/ListOpenGames", {}, signal)).games;
    isShown =
      open.some(({ setup }) => setup.seats.filter((seat) => seat.playerId).length > 1) ||
      (await call("Scoring/ListPlayerGames", { pageSize: 1 }, signal)).games.length > 0;
    redraw();
  }
  // The page's own lists report whatever is wrong.
  decide().catch(() => {});
  const later = action(() => {
    remember("offerPasswordAfter", Date.now() + REMIND_MS);
    isShown = false;
  });
  const buttons = () => [
    h("button", { onclick: later }, t.notNow),
    h("a.button.primary", { href: "#/profile" }, t.setPassword),
  ];
  return () =>
    isGuest &&
    h(
      "section.paper",
      {},
      isShown && [
        h("h2", {}, t.keepYourGames),
        h("p", {}, t.keepYourGamesHelp),
        h("div.fields", {}, buttons()),
      ],
      h("p", {}, t.playingAsGuest, " ", signInLink()),
    );
}

/** @param {Visit} visit */
export function profilePage(visit) {
  if (!player()) return signInPage(visit);
  // Signing out must not wait for the server, which may be out of reach.
  /** @type {Page} */
  let content = () => h("section.paper.narrow", {}, h("p", {}, t.loading), signOutButton());
  loadedProfile(visit.signal).then((loaded) => {
    content = loaded;
    redraw();
  }, visit.fail);
  return () => frame(t.profile, content());
}

/** @param {AbortSignal} signal @returns {Promise<Page>} */
async function loadedProfile(signal) {
  const load = () => loadAccount(signal);
  let [account] = await Promise.all([load(), refreshPlayer(signal)]);
  const name = new NameField();
  const sections = added("profileSections").map((section) => section(signal));

  const saveName = action(async () => {
    await rename(name.value, signal);
    say(t.saved);
  });

  const savePassword = action(async (/** @type {HTMLFormElement} */ form) => {
    const fields = new FormData(form);
    const [userName, password, currentPassword] = ["username", "new-password", "current-password"].map(
      (field) => String(fields.get(field) ?? ""),
    );
    const before = account;
    ({ account } = await call("Lobby/SetPassword", { userName, password, currentPassword }, signal));
    const news = [
      before.userName && t.passwordChanged,
      t.passwordSet(account.userName),
      account.devices.length < before.devices.length && t.signedOutOthers,
    ];
    say(news.filter(Boolean).join(" "));
  });

  const signOutOthers = action(async () => {
    if (!(await confirmed(t.signOutOthers, t.signOutOthersHelp, t.signOutOthers))) return;
    await replaceToken();
    say(t.signedOutOthers);
    account = await load();
  });

  /** @param {string} deviceId */
  const signOutOther = (deviceId) =>
    action(async () => {
      if (!(await confirmed(t.signOut, t.signOutHelp, t.signOut))) return;
      ({ account } = await call("Lobby/SignOutDevice", { deviceId }, signal));
    });

  /** @param {Api.Device} device */
  function deviceRow({ deviceId, name, current, limited, signedIn, linkExpires }) {
    const title = name || t.unnamedDevice;
    const facts = [
      current && t.thisDevice,
      signedIn && t.signedInSince(when(signedIn)),
      limited && t.onlyPlays,
      linkExpires && t.linkUnused(when(linkExpires)),
    ];
    const attributes = { key: deviceId, "aria-label": `${t.signOut}: ${title}` };
    return listRow(
      title,
      facts.filter(Boolean).join(" · "),
      current
        ? signOutButton(account, attributes)
        : !isLimited(account) && h("button", { ...attributes, onclick: signOutOther(deviceId) }, t.signOut),
    );
  }

  /** @param {Api.PendingLink} link */
  const pendingLinkNotice = ({ adminName, expires }) =>
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, t.pendingLink),
      h("p", {}, t.pendingLinkHelp(adminName || t.operator, when(expires))),
    );

  const limitedNotice = () =>
    h(
      "section.paper.narrow",
      {},
      h("p", {}, wordsFor("reasons", "DEVICE_LIMITED")),
      account.userName && h("a.button", { href: "#/sign-in" }, t.signIn),
    );

  const guestNotice = () =>
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, t.haveUserName),
      h("p", {}, t.leaveGuest(player()?.name ?? "")),
      h("a.button", { href: "#/sign-in" }, t.signIn),
    );

  // A password manager offers to save once the form has gone, so each saved account gets a new form.
  let [formKey, formAccount] = [0, account];
  function passwordForm() {
    if (formAccount !== account) [formKey, formAccount] = [formKey + 1, account];
    const title = account.userName ? t.changePassword : t.setPassword;
    return h(
      "form.paper.narrow",
      { key: formKey, method: "post", onsubmit: savePassword },
      h("h2", {}, title),
      h("p", {}, account.userName ? t.changePasswordHelp : t.passwordHelp),
      userNameField(account.userName),
      account.needsCurrentPassword && passwordField(t.currentPassword, "current-password"),
      passwordField(t.newPassword, "new-password"),
      h("button.primary", {}, title),
    );
  }

  return () => [
    account.pendingLink && pendingLinkNotice(account.pendingLink),
    h("form.paper.narrow", { onsubmit: saveName }, name.draw(), h("button.primary", {}, t.save)),
    !account.userName && guestNotice(),
    isLimited(account) ? limitedNotice() : passwordForm(),
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, t.devices),
      h("ul.rows", {}, account.devices.map(deviceRow)),
      !isLimited(account) && [carryOnLink(), h("button", { onclick: signOutOthers }, t.signOutOthers)],
    ),
    sections.map((section) => section()),
    ownDataSection(signal),
  ];
}

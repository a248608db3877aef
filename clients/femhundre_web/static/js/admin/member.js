// What an admin may do to one player.

import { ApiError, call, randomId, stream } from "../api/connect.js";
import { player, refreshPlayer } from "../api/player.js";
import { downloadButton } from "../lobby/own-data.js";
import { t } from "../text/language.js";
import { confirmed, dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { pageAddress } from "../ui/links.js";
import { action, say } from "../ui/notice.js";
import { eraseDialog } from "./erasing.js";
import { secretLink } from "./secret-link.js";
import { when } from "./times.js";

/** Names need not be unique, so the start of the id stands beside them. @param {string} playerId */
export const shortId = (playerId) => `#${playerId.slice(0, 6)}`;

/** @param {Api.Member} member */
export function memberTags({ role, banTime, botPlayer }) {
  return [
    role === "ROLE_ADMIN" && h("span.tag.gold", {}, t.admin.adminTag),
    banTime && h("span.tag.red", {}, t.admin.bannedTag),
    botPlayer && h("span.tag", {}, t.admin.botTag),
  ];
}

/** @param {Api.Member} member @param {() => void} close @param {AbortSignal} signal */
export function memberDialog(member, close, signal) {
  const { playerId } = member;
  const isMe = playerId === player()?.playerId;
  /** @type {Api.SecretLink | undefined} */
  let link;
  /** @type {import("../ui/screen.js").Page | undefined} */
  let erasing;
  const request = () => ({ playerId, requestId: randomId() });
  /** @param {Promise<{ member?: Api.Member }>} answer */
  const changed = async (answer) => {
    member = (await answer).member ?? member;
    say(t.saved);
  };
  /** @param {HTMLFormElement} form @param {string} name */
  const typed = (form, name) => String(new FormData(form).get(name));

  const rename = action(async (form) => {
    await changed(call("Admin/RenameMember", { ...request(), name: typed(form, "name") }, signal));
    if (isMe) await refreshPlayer(signal);
  });

  const switchRole = action(async () => {
    const { makeAdmin, makeAdminHelp, makeMember, makeMemberHelp } = t.admin;
    const isAdmin = member.role === "ROLE_ADMIN";
    const [title, help] = isAdmin ? [makeMember, makeMemberHelp] : [makeAdmin, makeAdminHelp];
    if (!(await confirmed(title, help(member.name), title))) return;
    await changed(
      call("Admin/SetRole", { ...request(), role: isAdmin ? "ROLE_MEMBER" : "ROLE_ADMIN" }, signal),
    );
  });

  const switchBotMark = action(() =>
    changed(call("Admin/SetBotMark", { ...request(), botPlayer: !member.botPlayer }, signal)),
  );

  const makeLink = action(async () => {
    const { signInLink, signInLinkHelp, makeLink } = t.admin;
    if (!(await confirmed(signInLink, signInLinkHelp(member.name), makeLink))) return;
    try {
      ({ link } = await call("Admin/CreateSignInLink", { ...request(), pageUrl: pageAddress() }, signal));
    } catch (error) {
      if (!(error instanceof ApiError) || error.fieldError?.reason !== "FIELD_NOT_ALLOWED") throw error;
      say(t.admin.noLinkForOpponent);
    }
  });

  const ban = action(async (form) => {
    const reason = typed(form, "reason");
    if (!(await confirmed(t.admin.ban, t.admin.banHelp(member.name), t.admin.ban))) return;
    await changed(call("Admin/BanMember", { ...request(), reason }, signal));
  });

  const liftBan = action(() => changed(call("Admin/LiftBan", request(), signal)));

  const download = () => stream("Admin/DownloadMember", { playerId }, signal);
  const erase = action(() => (erasing = eraseDialog(member, close, signal)));

  function banning() {
    if (member.banTime)
      return [
        h("p", {}, t.admin.bannedSince(when(member.banTime)), member.banReason && ` ${member.banReason}`),
        member.banWithdrewInvitation && h("p", { role: "status" }, t.admin.banWithdrew(member.invitationId)),
        h("button", { onclick: liftBan }, t.admin.liftBan),
      ];
    const reason = h("input", { name: "reason", maxlength: 200, autocomplete: "off" });
    return h(
      "form.link-field",
      { onsubmit: ban },
      h("label", {}, t.admin.banReason, reason),
      h("button.risky", {}, t.admin.ban),
    );
  }

  return () => {
    if (erasing) return erasing();
    if (link) return dialog(member.name, close, secretLink(t.admin.signInLink, link));
    const { name, userName, role, botPlayer } = member;
    const nameField = h("input", { name: "name", value: name, required: true, autocomplete: "off" });
    const buttons = [
      h("a.button", { href: `#/history/${playerId}` }, t.history),
      h("button", { onclick: makeLink }, t.admin.signInLink),
      h("button", { onclick: switchBotMark }, botPlayer ? t.admin.unmarkBot : t.admin.markBot),
      !isMe &&
        h("button", { onclick: switchRole }, role === "ROLE_ADMIN" ? t.admin.makeMember : t.admin.makeAdmin),
      downloadButton(download, t.downloadMember, signal),
      !isMe && h("button", { onclick: erase }, t.eraseMember),
    ];
    return dialog(
      name,
      close,
      h(
        "p.facts",
        {},
        memberTags(member),
        h("small", {}, userName || t.admin.noPassword),
        h("small", {}, playerId),
      ),
      h(
        "form.link-field",
        { onsubmit: rename },
        h("label", {}, t.admin.name, nameField),
        h("button", {}, t.admin.rename),
      ),
      h("div.choices", {}, buttons),
      isMe ? h("p", {}, h("small", {}, t.admin.thisIsYou)) : banning(),
    );
  };
}

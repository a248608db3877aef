// What an admin may do to one player.

import { call, randomId, stream } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { player, refreshPlayer } from "../core/api/player.js";
import { when } from "../core/texts/formats.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { pageAddress } from "../core/ui/links.js";
import { action, say } from "../core/ui/notice.js";
import { ask, confirmed } from "../core/ui/question.js";
import { eraseDialog } from "../erasure/erase-member.js";
import { downloadButton } from "../erasure/own-data.js";
import { secretLink } from "./secret-link.js";
import { t } from "./texts.js";

/** Names need not be unique, so the start of the id stands beside them. @param {string} playerId */
export const shortId = (playerId) => `#${playerId.slice(0, 6)}`;

/** @param {Api.Member} member */
export function memberTags({ role, banTime, botPlayer }) {
  return [
    role === "ROLE_ADMIN" && h("span.tag.gold", {}, t.adminTag),
    banTime && h("span.tag.red", {}, t.bannedTag),
    botPlayer && h("span.tag", {}, t.botTag),
  ];
}

/** @param {Api.Member} member @param {() => void} close @param {AbortSignal} signal */
export function memberDialog(member, close, signal) {
  const { playerId } = member;
  const isMe = playerId === player()?.playerId;
  /** @type {Api.SecretLink | undefined} */
  let link;
  /** @type {import("../core/ui/screen.js").Page | undefined} */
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
    const { makeAdmin, makeAdminHelp, makeMember, makeMemberHelp } = t;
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
    const { signInLink, signInLinkHelp, makeLink } = t;
    const asked = { ...request(), pageUrl: pageAddress() };
    try {
      await call("Admin/CreateSignInLink", { ...asked, validateOnly: true }, signal);
      if (!(await confirmed(signInLink, signInLinkHelp(member.name), makeLink))) return;
      ({ link } = await call("Admin/CreateSignInLink", asked, signal));
    } catch (error) {
      if (!(error instanceof ApiError) || error.fieldError?.reason !== "FIELD_NOT_ALLOWED") throw error;
      const ways = t.waysToALink.map((way) => h("li", {}, way));
      const command = h("code", {}, `femhundre players link ${playerId}`);
      await ask(signInLink, () => [h("p", {}, t.noLinkForOpponent), h("ul", {}, ways), command]);
    }
  });

  const ban = action(async (form) => {
    const reason = typed(form, "reason");
    if (!(await confirmed(t.ban, t.banHelp(member.name), t.ban))) return;
    await changed(call("Admin/BanMember", { ...request(), reason }, signal));
  });

  const liftBan = action(() => changed(call("Admin/LiftBan", request(), signal)));

  const download = () => stream("Admin/DownloadMember", { playerId }, signal);
  const erase = action(() => (erasing = eraseDialog(member, close, signal)));

  function banning() {
    if (member.banTime)
      return [
        h("p", {}, t.bannedSince(when(member.banTime)), member.banReason && ` ${member.banReason}`),
        member.banWithdrewInvitation && h("p", { role: "status" }, t.banWithdrew(member.invitationId)),
        h("button", { onclick: liftBan }, t.liftBan),
      ];
    const reason = h("input", { name: "reason", maxlength: 200, autocomplete: "off" });
    return h(
      "form.link-field",
      { onsubmit: ban },
      h("label", {}, t.banReason, reason),
      h("button.risky", {}, t.ban),
    );
  }

  return () => {
    if (erasing) return erasing();
    if (link) return dialog(member.name, close, secretLink(t.signInLink, link));
    const { name, userName, role, botPlayer } = member;
    const nameField = h("input", { name: "name", value: name, required: true, autocomplete: "off" });
    const buttons = [
      h("a.button", { href: `#/history/${playerId}` }, t.history),
      h("button", { onclick: makeLink }, t.signInLink),
      h("button", { onclick: switchBotMark }, botPlayer ? t.unmarkBot : t.markBot),
      !isMe && h("button", { onclick: switchRole }, role === "ROLE_ADMIN" ? t.makeMember : t.makeAdmin),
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
        h("small", {}, userName || t.noPassword),
        h("small", {}, playerId),
      ),
      h(
        "form.link-field",
        { onsubmit: rename },
        h("label", {}, t.name, nameField),
        h("button", {}, t.rename),
      ),
      h("div.choices", {}, buttons),
      isMe ? h("p", {}, h("small", {}, t.thisIsYou)) : banning(),
    );
  };
}

// Makes, lists and withdraws invitations.

import { call, randomId } from "../core/api/connect.js";
import { when } from "../core/texts/formats.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { pageAddress } from "../core/ui/links.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { action } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { keepLoaded } from "./keep-loaded.js";
import { secretLink } from "./secret-link.js";
import { t } from "./texts.js";

/** @param {AbortSignal} signal */
export async function invitationsTab(signal) {
  /** @type {Paged<Api.Invitation>} */
  const invitations = new Paged(async (pageToken) => {
    const page = await call("Admin/ListInvitations", { pageToken }, signal);
    return [page.invitations, page.nextPageToken];
  });
  /** @type {Api.SecretLink | undefined} */
  let link;
  const [{ membersOnly }] = await Promise.all([
    call("Admin/GetStatus", {}, signal),
    keepLoaded(() => invitations.load(), signal),
  ]);

  const invite = action(async (/** @type {HTMLFormElement} */ form) => {
    const [uses, days] = ["uses", "days"].map((name) => Number(new FormData(form).get(name)));
    const request = { uses, days, pageUrl: pageAddress(), requestId: randomId() };
    ({ link } = await call("Admin/CreateInvitation", request, signal));
    await invitations.load();
  });

  function close() {
    link = undefined;
    redraw();
  }

  /** @param {Api.Invitation} invitation */
  function row({ invitationId, state, used, uses, expires }) {
    const onclick = action(async () => {
      if (!(await confirmed(t.withdraw, t.withdrawHelp, t.withdraw))) return;
      await call("Admin/WithdrawInvitation", { invitationId, requestId: randomId() }, signal);
      await invitations.load();
    });
    return listRow(
      t.used(used, uses),
      `${t.until(when(expires))} · ${invitationId}`,
      state === "INVITATION_STATE_OPEN"
        ? h("button", { onclick, "aria-label": `${t.withdraw}: ${invitationId}` }, t.withdraw)
        : h("span.tag", {}, t.invitationStates[state] ?? ""),
    );
  }

  /** @param {string} label @param {string} name @param {number} value @param {number} max */
  const count = (label, name, value, max) =>
    h(
      "label",
      {},
      label,
      h("input", { name, type: "number", inputmode: "numeric", required: true, min: 1, max, value }),
    );

  return () => {
    const rows = invitations.items.map(row);
    return [
      h(
        "form.paper",
        { onsubmit: invite },
        !membersOnly && h("p", {}, t.serverIsOpen),
        h("div.fields", {}, count(t.people, "uses", 1, 100_000), count(t.days, "days", 7, 3650)),
        h("button.primary", {}, t.invite),
      ),
      rows.length > 0 && h("section.paper", {}, h("ul.rows", {}, rows), invitations.moreButton()),
      link && dialog(t.invitation, close, secretLink(t.invitationLink, link)),
    ];
  };
}

// Makes, lists and withdraws read-only tokens.

import { call, randomId } from "../core/api/connect.js";
import { shownName } from "../core/api/names.js";
import { when } from "../core/texts/formats.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { copyField } from "../core/ui/links.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { action } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { redraw } from "../core/ui/screen.js";
import { t } from "./texts.js";

/** @param {AbortSignal} signal */
export async function tokensTab(signal) {
  /** @type {Paged<Api.ReadToken>} */
  const tokens = new Paged(async (pageToken) => {
    const page = await call("Admin/ListReadTokens", { pageToken }, signal);
    return [page.readTokens, page.nextPageToken];
  });
  await tokens.load();
  let secret = "";

  const create = action(async (/** @type {HTMLFormElement} */ form) => {
    const name = String(new FormData(form).get("name"));
    ({ token: secret } = await call("Admin/CreateReadToken", { name, requestId: randomId() }, signal));
    form.reset();
    await tokens.load();
  });

  function close() {
    secret = "";
    redraw();
  }

  /** @param {Api.ReadToken} token */
  function row({ tokenId, name, time, withdrawn, makerId, makerName }) {
    const onclick = action(async () => {
      if (!(await confirmed(t.withdraw, t.withdrawHelp(name), t.withdraw))) return;
      await call("Admin/WithdrawReadToken", { tokenId, requestId: randomId() }, signal);
      await tokens.load();
    });
    return listRow(
      name || tokenId,
      `${when(time)} · ${tokenId} · ${makerId ? shownName(makerName) : t.operator}`,
      withdrawn
        ? h("span.tag", {}, t.withdrawn)
        : h("button", { onclick, "aria-label": `${t.withdraw}: ${name}` }, t.withdraw),
    );
  }

  return () => {
    const rows = tokens.items.map(row);
    return [
      h(
        "form.paper",
        { onsubmit: create },
        h("p", {}, t.tokensHelp),
        h("label", {}, t.purpose, h("input", { name: "name", required: true, autocomplete: "off" })),
        h("button.primary", {}, t.makeToken),
      ),
      rows.length > 0 && h("section.paper", {}, h("ul.rows", {}, rows), tokens.moreButton()),
      secret && dialog(t.newToken, close, copyField(t.token, secret, t.shownOnce)),
    ];
  };
}

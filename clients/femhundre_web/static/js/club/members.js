// The list of players, with a search.

import { call } from "../core/api/connect.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { action, report } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { memberDialog, memberTags, shortId } from "./member.js";
import { t } from "./texts.js";

const TYPING_PAUSE_MS = 250;

/** @param {AbortSignal} signal */
export async function membersTab(signal) {
  const asked = { query: "", only: "" };
  const newList = () => {
    const filters = { query: asked.query, admins: asked.only === "admins", banned: asked.only === "banned" };
    /** @type {Paged<Api.Member>} */
    const list = new Paged(async (pageToken) => {
      const page = await call("Admin/ListMembers", { ...filters, pageToken }, signal);
      return [page.members, page.nextPageToken];
    });
    return list;
  };
  let members = newList();
  let latest = members;
  let timer = 0;
  /** @type {import("../core/ui/screen.js").Page | undefined} */
  let opened;
  await members.load();

  async function search() {
    clearTimeout(timer);
    const list = (latest = newList());
    await list.load();
    // A slow answer to an earlier search must not replace a later one.
    if (list === latest) members = list;
    redraw();
  }

  /** @param {keyof typeof asked} field @param {number} pause */
  const onInput = (field, pause) => (/** @type {Event} */ event) => {
    asked[field] = /** @type {HTMLInputElement} */ (event.target).value;
    clearTimeout(timer);
    timer = setTimeout(() => search().catch(report), pause);
  };

  function close() {
    opened = undefined;
    redraw();
    members.load().then(redraw, report);
  }

  /** @param {Api.Member} member */
  function row(member) {
    const onclick = action(() => (opened = memberDialog(member, close, signal)));
    const label = `${t.manage}: ${member.name}`;
    return listRow(
      member.name,
      [member.userName, shortId(member.playerId)].filter(Boolean).join(" · "),
      h("span.tags", {}, memberTags(member)),
      h("button", { onclick, "aria-label": label }, t.manage),
    );
  }

  return () => {
    const field = { type: "search", autocomplete: "off", maxlength: 128, value: asked.query };
    const kinds = select({ value: asked.only, onchange: onInput("only", 0) }, [
      ["", t.everyone],
      ["admins", t.admins],
      ["banned", t.bannedOnes],
    ]);
    const form = h(
      "form.fields",
      { role: "search", onsubmit: action(search) },
      h("label", {}, t.search, h("input", { ...field, oninput: onInput("query", TYPING_PAUSE_MS) })),
      h("label", {}, t.show, kinds),
    );
    const rows = members.items.map(row);
    const list = rows.length ? h("ul.rows", {}, rows) : h("p", { role: "status" }, t.nobodyFound);
    return [h("section.paper", {}, form, list, members.moreButton()), opened?.()];
  };
}

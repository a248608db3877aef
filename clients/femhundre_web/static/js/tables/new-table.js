// Making a table, and the front page's ways to one.

import { call, randomId } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { frame } from "../core/ui/frame.js";
import { NameField } from "../core/ui/name-field.js";
import { action } from "../core/ui/notice.js";
import { forward, go, redraw } from "../core/ui/screen.js";
import { TermsForm } from "../rules/terms.js";
import { pathOf } from "./table.js";
import { t } from "./texts.js";

const PUBLIC_CLOCK = 60;

/** @param {import("../core/feature.js").Named} named */
export function friendsForms(named) {
  const code = h("input.code", { name: "code", required: true, autocomplete: "off", spellcheck: "false" });
  const join = named(async (form, signal) => {
    const request = { code: String(form.get("code")), requestId: randomId() };
    go(pathOf((await call("Lobby/JoinTable", request, signal)).table));
  });
  return [
    h(
      "form.paper",
      { onsubmit: named(() => go("/new")) },
      h("h2", {}, t.withFriends),
      h("p", {}, t.withFriendsHelp),
      h("button.primary", {}, t.makeTable),
    ),
    h(
      "form.paper",
      { onsubmit: join },
      h("h2", {}, t.haveCode),
      h("label", {}, t.tableCode, code),
      h("button.primary", {}, t.join),
    ),
  ];
}

/** @param {import("../core/ui/screen.js").Visit} visit */
export function newTablePage({ signal }) {
  const name = player() ? undefined : new NameField();
  const terms = new TermsForm();
  let kind = "private";
  /** @type {number | undefined} Until the host chooses a clock, it follows the kind of table. */
  let chosenClock;
  const noteClock = (/** @type {{ target: HTMLSelectElement }} */ { target }) => {
    if (target.name === "turnSeconds") chosenClock = Number(target.value);
  };

  const create = action(async (element) => {
    const form = new FormData(element);
    await name?.save(signal);
    const request = { private: kind !== "public", practiceSeed: String(form.get("seed") ?? "") };
    const { table } = await call("Lobby/CreateTable", { ...terms.submit(form), ...request }, signal);
    forward(`/table/${table.tableId}`);
  });

  const onchange = (/** @type {{ target: HTMLSelectElement }} */ event) => {
    kind = event.target.value;
    redraw();
  };

  return () =>
    frame(
      t.makeTable,
      h(
        "form.paper.narrow",
        { onsubmit: create, onchange: noteClock },
        name?.draw(),
        h("label", {}, t.tableKind, select({ value: kind, onchange }, Object.entries(t.tableKinds))),
        kind === "practice" &&
          h("label.seed", {}, t.practiceSeed, h("input", { name: "seed", required: true })),
        terms.draw(4, chosenClock ?? (kind === "public" ? PUBLIC_CLOCK : 0)),
        h("button.primary.large", {}, t.openTable),
      ),
    );
}

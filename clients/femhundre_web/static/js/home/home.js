// The front page: a game against bots, open games and tables, and what other features add.

import { call, randomId } from "../core/api/connect.js";
import { recall, remember } from "../core/api/stored.js";
import { picture } from "../core/cards/card.js";
import { added } from "../core/feature.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { frame } from "../core/ui/frame.js";
import { NameField } from "../core/ui/name-field.js";
import { action } from "../core/ui/notice.js";
import { go } from "../core/ui/screen.js";
import { RulesForm } from "../rules/form.js";
import { SIZES } from "../rules/terms.js";
import { openLists } from "./lists.js";
import { t } from "./texts.js";

/** @param {import("../core/ui/screen.js").Visit} visit */
export function homePage({ signal }) {
  const name = new NameField();
  const rulesForm = new RulesForm();
  const lists = openLists(signal);
  const welcomes = added("welcomes").map((welcome) => welcome(signal));
  const sections = added("frontPageSections").map((section) => section(signal));

  /** @type {import("../core/feature.js").Named} */
  const named = (next) =>
    action(async (form) => {
      await name.save(signal);
      await next(new FormData(form), signal);
    });

  const playBots = named(async (form) => {
    const choice = { count: Number(form.get("count")), level: form.get("level") };
    remember("bots", choice);
    rulesForm.remember();
    const request = {
      bots: Array(choice.count).fill(choice.level),
      rules: rulesForm.rules,
      private: true,
      start: true,
    };
    const { table } = await call("Lobby/CreateTable", { ...request, requestId: randomId() }, signal);
    go(`/game/${table.gameId}`);
  });

  function hero() {
    const { count, level } = recall("bots") ?? { count: 2, level: "BOT_LEVEL_STEADY" };
    const counts = SIZES.map((size) => /** @type {[number, string]} */ ([size - 1, t.botCount(size - 1)]));
    const fan = ["10S", "JD", "QC", "KH", "AS"].map((card, at) =>
      picture(card, { style: { "--at": at - 2 } }),
    );
    return h(
      "section.hero.felt",
      {},
      h(
        "form",
        { onsubmit: playBots },
        h("h1", {}, "Fem hundre"),
        h("p", {}, t.tagline),
        h(
          "div.welcomes",
          {},
          welcomes.map((welcome) => welcome()),
        ),
        name.draw(),
        h("label", {}, t.opponents, select({ name: "count", value: count }, counts)),
        h("label", {}, t.level, select({ name: "level", value: level }, Object.entries(t.levels))),
        rulesForm.draw(),
        h("button.primary.large", {}, t.playBots),
      ),
      h("div.fan", {}, fan),
    );
  }

  return () =>
    frame(
      "",
      hero(),
      lists.mine(),
      sections.map((section) => section()),
      h(
        "div.ways",
        {},
        added("waysToPlay").map((way) => way(named)),
      ),
      lists.public(),
      lists.live(),
    );
}

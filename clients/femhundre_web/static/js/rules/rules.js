// The rules in full, as they are at one table. The page's address holds what differs: #/rules?jokers=3&openPile=1

import { settings } from "../core/api/settings.js";
import { added } from "../core/feature.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { linkField } from "../core/ui/links.js";
import { changedRules } from "./differences.js";
import { EXAMPLES } from "./examples.js";
import { RulesForm } from "./form.js";
import { t } from "./texts.js";

/** @param {Api.Rules} rules */
function pathOf(rules) {
  const query = changedRules(rules).map((name) => `${name}=${Number(rules[name])}`);
  return query.length ? `/rules?${query.join("&")}` : "/rules";
}

/** Leaves out whatever no table could have. @param {string} query */
function rulesIn(query) {
  const given = new URLSearchParams(query);
  const rules = settings.houseRules.flatMap((rule) => {
    const { name, min = 0, max = 1 } = rule;
    const value = parseInt(given.get(name) ?? "");
    return min <= value && value <= max ? [[name, rule.max === undefined ? value === 1 : value]] : [];
  });
  return Object.fromEntries(rules);
}

/** @param {Api.Rules} rules */
function rulesText(rules) {
  const sections = t.sections(rules).map(({ heading, paragraphs, examples }) => {
    const shown = paragraphs.flatMap((words) => (words ? h("p", {}, words) : []));
    return shown.length > 0 && [h("h2", {}, heading), shown, examples && EXAMPLES[examples](rules)];
  });
  return [sections, linkField(t.rulesLink, pathOf(rules))];
}

/** @param {Api.Rules} rules */
export function foldedRules(rules) {
  return h("details.prose", {}, h("summary", {}, t.tablesRules), rulesText(rules));
}

/** @param {import("../core/ui/screen.js").Visit} _visit */
export function rulesPage(_visit, query = "") {
  const form = new RulesForm(rulesIn(query));
  const keepInAddress = () => history.replaceState(history.state, "", `#${pathOf(form.rules)}`);
  return () =>
    frame(
      t.rules,
      added("rulesIntros").map((intro) => intro()),
      h("section.paper.narrow", { onchange: keepInAddress }, form.draw()),
      h("article.paper.narrow.prose", {}, rulesText(form.rules)),
    );
}

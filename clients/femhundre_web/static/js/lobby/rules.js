import { spread } from "../cards/card.js";
import { t } from "../text/language.js";
import { RULES } from "../text/rules.js";
import { h } from "../ui/dom.js";
import { frame } from "../ui/frame.js";

export function rulesText() {
  return RULES[t.code].map(({ heading, paragraphs, examples }) => [
    h("h2", {}, heading),
    paragraphs.map((words) => h("p", {}, words)),
    examples && h("div.examples", {}, examples.map(spread)),
  ]);
}

export function rulesPage() {
  return () => frame(t.rules, h("article.paper.narrow.prose", {}, rulesText()));
}

import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { EXAMPLES } from "./examples.js";
import { t } from "./texts.js";

export function rulesText() {
  return t.sections.map(({ heading, paragraphs, examples }) => [
    h("h2", {}, heading),
    paragraphs.map((words) => h("p", {}, words)),
    examples && EXAMPLES[examples](),
  ]);
}

export function rulesPage() {
  return () => frame(t.rules, h("article.paper.narrow.prose", {}, rulesText()));
}

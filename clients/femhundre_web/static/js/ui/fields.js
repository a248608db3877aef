import { h } from "./dom.js";

/** @import { Props } from "./dom.js" */

/** @param {Props} props @param {[string | number, string][]} options Each is a value and its words. */
export function select(props, options) {
  const choices = options.map(([value, words]) => h("option", { value }, words));
  return h("select", props, choices);
}

/** @param {string} label @param {Props} props */
export function checkbox(label, props) {
  return h("label.check", {}, h("input", { type: "checkbox", ...props }), label);
}

/** @param {string} caption @param {string[]} headings @param {import("./dom.js").Content[][]} rows The first cell names its row. */
export function dataTable(caption, headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => h("td", {}, cell));
    return h("tr", {}, h("th", { scope: "row" }, first), cells);
  });
  return h(
    "div.data",
    { tabindex: 0, role: "group", "aria-label": caption },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

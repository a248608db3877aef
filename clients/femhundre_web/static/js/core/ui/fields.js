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

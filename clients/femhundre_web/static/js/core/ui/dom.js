// A small virtual DOM: describes elements, and patches the document to match. Text only ever becomes text
// nodes, and an element that stays keeps its focus, its scroll position and a click that is under way.

import { figure } from "../texts/figure.js";

/** @typedef {Record<string, any>} Props */
/** @typedef {{ selector: string, props: Props, children: (Shape | string)[] }} Shape */
/** @typedef {Shape | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Content[]} Content */
/** @typedef {{ id: string, shape: Shape | string, node: ChildNode }} Drawn */

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Element, Drawn[]>} */
const drawnIn = new WeakMap();

/**
 * @param {string} selector A tag and its classes, as in "button.primary".
 * @param {Props} [props] Attributes and `on…` handlers, with `key`, `style` (custom properties),
 *   `mounted` (called after the first render) and `rendered` (after each).
 * @param {Content[]} children
 * @returns {Shape}
 */
export function h(selector, props = {}, ...children) {
  return { selector, props, children: flatten(children) };
}

/** @param {Content} content @returns {(Shape | string)[]} */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  if (typeof content === "number") return [figure(content)];
  return content ? [content] : [];
}

/** @param {Element} parent @param {Content} content */
export function render(parent, content) {
  const focused = document.activeElement;
  /** @type {(() => void)[]} */
  const mounts = [];
  patchChildren(parent, flatten(content), mounts);
  if (
    focused instanceof HTMLElement &&
    focused !== document.body &&
    document.activeElement === document.body
  ) {
    const heir = focused.isConnected ? focused : parent.querySelector("[data-focus-home]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
  for (const mount of mounts) mount();
}

/** @param {Element} parent @param {(Shape | string)[]} shapes @param {(() => void)[]} mounts */
function patchChildren(parent, shapes, mounts) {
  const before = new Map((drawnIn.get(parent) ?? []).map((drawn) => [drawn.id, drawn]));
  /** @type {Map<string, number>} */
  const seen = new Map();
  const now = shapes.map((shape) => {
    const kind = typeof shape === "string" ? "" : `${shape.selector} ${shape.props.key ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const id = `${kind} ${seen.get(kind)}`;
    const old = before.get(id);
    before.delete(id);
    return { id, shape, node: patch(parent, old, shape, mounts) };
  });
  for (const { node } of before.values()) {
    // Closing gives the focus back to where it was.
    if (node instanceof HTMLDialogElement) node.close();
    node.remove();
  }
  now.forEach(({ node }, index) => {
    const present = parent.childNodes[index] ?? null;
    if (present !== node) parent.insertBefore(node, present);
  });
  drawnIn.set(parent, now);
}

/**
 * @param {Element} parent @param {Drawn | undefined} old @param {Shape | string} shape
 * @param {(() => void)[]} mounts @returns {ChildNode}
 */
function patch(parent, old, shape, mounts) {
  if (typeof shape === "string") {
    if (old && old.shape !== shape) old.node.nodeValue = shape;
    return old?.node ?? document.createTextNode(shape);
  }
  const [tag, ...classes] = shape.selector.split(".");
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const create = () => (inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag));
  const element = /** @type {HTMLElement} */ (old?.node ?? create());
  patchChildren(element, shape.children, mounts);

  const previous = typeof old?.shape === "object" ? old.shape.props : {};
  const { key, mounted, rendered, style, class: extra, ...props } = shape.props;
  const names = [...classes, extra].flat().filter(Boolean).join(" ");
  if (names !== (element.getAttribute("class") ?? "")) element.setAttribute("class", names);
  for (const name in style) element.style.setProperty(name, style[name]);
  for (const name in previous) if (!(name in shape.props)) assign(element, name, undefined);
  for (const name in props) if (props[name] !== previous[name]) assign(element, name, props[name]);
  if (mounted && !old) mounts.push(() => mounted(element));
  if (rendered) mounts.push(() => rendered(element));
  return element;
}

/** @param {HTMLElement} element @param {string} name @param {any} value */
function assign(element, name, value) {
  // Writing a field's own value back would disturb text that an input method is composing.
  if (name === "value" && element === document.activeElement && Reflect.get(element, name) === value) return;
  if (name.startsWith("on") || name === "value" || name === "checked") Reflect.set(element, name, value);
  else if (value === undefined || (value === false && !name.startsWith("aria-")))
    element.removeAttribute(name);
  else element.setAttribute(name, value);
}

// Lays out each face when it is first shown, from the drawings in art/cards.svg. A face is 100 by 140.

import { CARD_DRAWINGS } from "../bundled.js";
import { h, render } from "../ui/dom.js";
import { isJoker, JOKER, rankOf, suitOf } from "./deck.js";

const [LEFT, MIDDLE, RIGHT] = [34, 50, 66];
const pair = (/** @type {number} */ y) => [LEFT, RIGHT].map((x) => [x, y]);
const centred = (/** @type {number[]} */ ...ys) => ys.map((y) => [MIDDLE, y]);
const FOUR = [26, 114].flatMap(pair);
const SIX = [...FOUR, ...pair(70)];
const EIGHT = [...FOUR, ...pair(55.3), ...pair(84.7)];

/** @type {Record<string, number[][]>} */
const PIPS = {
  2: centred(26, 114),
  3: centred(26, 70, 114),
  4: FOUR,
  5: [...FOUR, ...centred(70)],
  6: SIX,
  7: [...SIX, ...centred(48)],
  8: [...SIX, ...centred(48, 92)],
  9: [...EIGHT, ...centred(70)],
  10: [...EIGHT, ...centred(40.6, 99.4)],
};

/** @param {string} suit Empty for a joker's star. @param {number} x @param {number} y @param {number} scale */
function pip(suit, x, y, scale) {
  return h("use", {
    href: suit ? `#suit-${suit}` : "#star",
    transform: `translate(${x} ${y}) scale(${y > 70 ? -scale : scale})`,
  });
}

/** @param {import("../ui/dom.js").Content[]} half */
function bothWaysUp(...half) {
  return [h("g", {}, half), h("g", { transform: "rotate(180 50 70)" }, half)];
}

/** @param {string} rank @param {string} suit */
function middle(rank, suit) {
  if (rank in PIPS) return PIPS[rank].map(([x, y]) => pip(suit, x, y, Number(rank) < 9 ? 1.02 : 0.9));
  if (rank === "A") return [h("use", { href: "#wreath" }), pip(suit, 50, 70, 2.1)];
  return [
    h("rect", { x: 22, y: 9, width: 56, height: 122, rx: 2, fill: "#fbf1d6" }),
    bothWaysUp(h("use", { href: `#court-${rank}` }), suit && pip(suit, 29.3, 22, 0.58)),
    h("use", { href: "#court-frame" }),
  ];
}

/** @param {string} rank @param {string} suit */
function index(rank, suit) {
  const strokes = h("use", {
    href: `#rank-${rank}`,
    transform: "translate(5.6 8.5) scale(.92)",
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 3.3,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  });
  return bothWaysUp(strokes, pip(suit, 12, 40, 0.8));
}

/** A laid joker takes the index of what it stands for, and has its own cap below that. @param {string} card */
function face(card) {
  if (card === JOKER) return [index(JOKER, ""), middle(JOKER, "")];
  const [rank, suit] = [rankOf(card), suitOf(card)];
  if (!isJoker(card)) return [index(rank, suit), middle(rank, suit)];
  const cap = h("use", { href: "#rank-JK", transform: "translate(6.4 57) scale(.8)", color: "#6a359c" });
  return [bothWaysUp(cap), middle(JOKER, ""), index(rank, suit)];
}

/** @param {import("../bundled.js").Drawing} drawing @returns {import("../ui/dom.js").Shape} */
function drawn([tag, attributes, ...children]) {
  return h(tag, attributes, children.map(drawn));
}

/** @param {Element} parent @param {import("../ui/dom.js").Shape} shape */
function append(parent, shape) {
  const holder = /** @type {Element} */ (parent.cloneNode());
  render(holder, shape);
  return parent.appendChild(holder.children[0]);
}

const faces = append(append(document.body, drawn(CARD_DRAWINGS)), h("defs"));

/** The address of a card's face, for a `use`. @param {string} card */
export function faceHref(card) {
  const id = `card-${card}`;
  if (!document.getElementById(id)) append(faces, h("g", { id }, face(card)));
  return `#${id}`;
}

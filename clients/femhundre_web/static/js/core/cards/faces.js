// Lays out the faces once, from the drawings in art/cards.svg. A face is 100 by 140.

import { h, render } from "../ui/dom.js";
import { JOKER, RANKS, SUITS } from "./deck.js";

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
  return h("g", { id: `index-${rank}${suit}` }, bothWaysUp(strokes, pip(suit, 12, 40, 0.8)));
}

/** @param {string} rank @param {string} suit */
function face(rank, suit) {
  return h("g", { id: `card-${rank}${suit}` }, index(rank, suit), middle(rank, suit));
}

/** A laid joker takes the index of what it stands for, and has its own cap below that. */
function jokers() {
  const cap = h("use", { href: "#rank-JK", transform: "translate(6.4 57) scale(.8)", color: "#6a359c" });
  const inSets = RANKS.map((rank) => index(rank, ""));
  return [face(JOKER, ""), h("g", { id: "laid-joker" }, bothWaysUp(cap), middle(JOKER, "")), inSets];
}

/** Only XMLHttpRequest gives a document without passing markup through a string, which the CSP forbids. */
function fetchDrawings() {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.onload = () => resolve(request.responseXML?.documentElement);
    request.onerror = reject;
    request.open("GET", "art/cards.svg");
    request.send();
  });
}

export async function loadFaces() {
  const sprite = await fetchDrawings();
  const faces = sprite.appendChild(sprite.querySelector("defs").cloneNode());
  render(faces, [SUITS.map((suit) => RANKS.map((rank) => face(rank, suit))), jokers()]);
  document.body.append(sprite);
}

// Draws the melds as large as lets them all show. If even the smallest size is too large, says how many are hidden.

/** From the largest down. css/melds.css gives them their meaning. */
const SIZES = [
  ["whole", 1],
  ["whole", 0.82],
  ["corners", 1.3],
  ["corners", 1],
  ["bare", 1],
  ["bare", 0.9],
  ["bare", 0.8],
  ["bare", 0.72],
];

/** @param {HTMLElement} melds */
export function countHidden(melds) {
  const { top, bottom } = melds.getBoundingClientRect();
  const boxes = [...melds.querySelectorAll(".meld")].map((meld) => meld.getBoundingClientRect());
  const above = boxes.filter((box) => box.top < top - 1).length;
  const below = boxes.filter((box) => box.bottom > bottom + 1).length;
  Object.assign(melds.parentElement?.dataset ?? {}, { above, below });
}

/** @param {HTMLElement} melds */
export function fitMelds(melds) {
  const needs = [
    melds.offsetWidth,
    melds.offsetHeight,
    ...[...melds.children].map((m) => m.childElementCount),
  ];
  if (melds.dataset.fitted === needs.join()) return;
  melds.dataset.fitted = needs.join();
  const { scrollTop } = melds;
  for (const [shape, scale] of SIZES) {
    melds.dataset.shape = String(shape);
    melds.style.setProperty("--scale", String(scale));
    if (melds.scrollHeight <= melds.clientHeight && melds.scrollWidth <= melds.clientWidth) break;
  }
  melds.scrollTop = scrollTop;
  countHidden(melds);
}

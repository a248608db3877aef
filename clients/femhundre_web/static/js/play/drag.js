// A press on a card in the hand, which ends as a tap, a new place in the hand or a drop on the table.

const FOLLOWS_AFTER = 10;
// A thumb slides this far without meaning to.
const THUMB_SLIP = 32;

/**
 * @typedef {object} Endings
 * @property {(index: number) => void} place
 * @property {(target: Element) => boolean} drop Says whether the target takes cards.
 */

/** The place in the hand that is nearest to where the card has been dragged. @param {Element} card @param {number} x @param {number} y */
function nearestPlace(card, x, y) {
  const from = card.getBoundingClientRect();
  const distances = [...document.querySelectorAll(".hand button")].map((place) => {
    const { left, top } = place.getBoundingClientRect();
    return Math.hypot(left - from.left - x, top - from.top - y);
  });
  return distances.indexOf(Math.min(...distances));
}

/** @param {PointerEvent} start @param {Endings} endings */
export function drag(start, { place, drop }) {
  const card = /** @type {HTMLElement} */ (start.currentTarget);
  const isThumb = start.pointerType === "touch";
  const slip = isThumb ? THUMB_SLIP : FOLLOWS_AFTER;
  const dragging = new AbortController();
  const options = { signal: dragging.signal };
  const stop = () => {
    dragging.abort();
    card.style.translate = "";
    delete card.dataset.dragged;
  };
  /** @param {PointerEvent} event */
  const follow = ({ clientX, clientY }) => {
    const [x, y] = [clientX - start.clientX, clientY - start.clientY];
    if (Math.hypot(x, y) > FOLLOWS_AFTER) card.dataset.dragged = "";
    if ("dragged" in card.dataset) card.style.translate = `${x}px ${y}px`;
  };
  /** @param {PointerEvent} event */
  const release = ({ clientX, clientY }) => {
    const [x, y] = [clientX - start.clientX, clientY - start.clientY];
    const browserClicks = !isThumb && !("dragged" in card.dataset);
    const target = Math.hypot(x, y) > slip ? document.elementFromPoint(clientX, clientY) : null;
    stop();
    if (browserClicks || (target && drop(target))) return;
    // A card that is only lifted keeps its place, even over another row.
    const index = target?.closest(".hand") && Math.abs(x) > slip ? nearestPlace(card, x, y) : undefined;
    if (index !== undefined && index !== Number(card.dataset.index)) place(index);
    else card.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
  };
  addEventListener("pointermove", follow, options);
  addEventListener("pointerup", release, options);
  addEventListener("pointercancel", stop, options);
  // The browser's own click comes only after a short slide, and may go to a neighbouring card.
  if (isThumb)
    card.addEventListener("touchend", (end) => end.cancelable && end.preventDefault(), { once: true });
}

// Makes a double tap or double click count once, on every page. The first tap often changes what lies
// under the finger, so the second would press something that the user never saw.

const SECOND_TAP_MS = 500;
const SECOND_TAP_PIXELS = 32;

/** @typedef {{ down: PointerEvent, control: Element | null }} Tap */

/** @param {Tap} first @param {Tap} second */
function isDouble({ down: first }, { down: second }) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < SECOND_TAP_MS && distance < SECOND_TAP_PIXELS;
}

/** Quick taps are meant on a button marked `data-repeats`, and on neighbouring cards or keys. @param {Tap} first @param {Tap} second */
function isMeant({ control: first }, { control: second }) {
  if (!first || !second) return false;
  if (first === second) return first.hasAttribute("data-repeats");
  return first.parentElement === second.parentElement && second.matches("[aria-pressed], [data-keypad] > *");
}

export function ignoreSecondTaps() {
  /** @type {Tap[]} */
  let taps = [];
  /** @param {PointerEvent} down */
  const note = (down) => {
    taps = [...taps.slice(-1), { down, control: /** @type {Element} */ (down.target).closest("button") }];
  };
  /** @param {MouseEvent} event */
  const filter = (event) => {
    const [first, second] = taps;
    // `detail` is 0 for a key. It counts a mouse's clicks by the system's setting, but not a finger's on iOS.
    if (!second || event.detail === 0 || isMeant(first, second)) return;
    if (second.down.pointerType === "mouse" ? event.detail === 1 : !isDouble(first, second)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("pointerdown", note, { capture: true });
  addEventListener("click", filter, { capture: true });
  // Whoever has typed between two taps means the second.
  addEventListener("beforeinput", () => (taps = []), { capture: true });
  // A list of options opens on the press, before any click.
  addEventListener("mousedown", (event) => event.target instanceof HTMLSelectElement && filter(event), true);
}

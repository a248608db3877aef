// News that floats over the page for a moment.

/**
 * In a game it lies over the log of moves, since anywhere else on a phone it would hide names or cards.
 * @param {HTMLElement} note
 */
function place(note) {
  note.showPopover?.();
  const log = !document.querySelector("dialog[open]") && document.querySelector(".game.live .log");
  if (!log) return;
  const { top, left, bottom, width } = log.getBoundingClientRect();
  for (const [side, pixels] of Object.entries({ top, left, bottom, width }))
    note.style.setProperty(`--log-${side}`, `${pixels}px`);
  note.toggleAttribute("data-over-log", true);
}

/** As a popover it lies above an open dialog. The key has it placed anew on another page or screen size. */
export function floating() {
  return { popover: "manual", mounted: place, key: `${location.hash} ${innerWidth}` };
}

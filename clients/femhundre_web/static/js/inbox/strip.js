// Shows the most pressing notice, with a way there. It lies over the top bar, so it hides no card and moves nothing.

import { h, render } from "../core/ui/dom.js";
import { isOnScreen, redraw } from "../core/ui/screen.js";
import { offerAt } from "../tables/offers.js";
import { inbox } from "./inbox.js";
import { dismiss, gameIn, stillHolds, tableIn, tournamentAt, unseen } from "./notices.js";
import { t } from "./texts.js";

/** @import { Notice } from "./notices.js" */

/** A notice waits this long to be shown, since the page may be on its way to that game, and as long again to take taps. */
const SETTLE_MS = 500;
/** A finger above this line is near the strip. */
const NEAR_PIXELS = 96;

const holder = document.createElement("div");
holder.className = "inbox";
holder.setAttribute("aria-live", "polite");

let present = { key: "", /** @type {"waiting" | "shown" | "ready"} */ stage: "waiting" };
let timer = 0;
let isFingerNear = false;

/** Goes on to the next stage once no finger has been near for a while. */
function settle() {
  clearTimeout(timer);
  if (isFingerNear || !present.key || present.stage === "ready") return;
  timer = setTimeout(() => {
    present.stage = present.stage === "waiting" ? "shown" : "ready";
    settle();
    redraw();
  }, SETTLE_MS);
}

/** @param {PointerEvent} event */
function noteFinger({ type, clientY }) {
  const wasNear = isFingerNear;
  isFingerNear = type === "pointerdown" && clientY < NEAR_PIXELS;
  if (wasNear || isFingerNear) settle();
}
for (const type of /** @type {const} */ (["pointerdown", "pointerup", "pointercancel"]))
  addEventListener(type, noteFinger, { capture: true });
addEventListener("storage", ({ key }) => key?.startsWith("femhundre.notice.") && redraw());
document.addEventListener("visibilitychange", redraw);

/** @param {Notice} notice @param {Api.Inbox} inbox @returns {[words: string, path: string]} */
function told({ kind, id, reason, won }, inbox) {
  const others = (gameIn(inbox, id)?.setup.seats ?? [])
    .filter(({ playerId }) => playerId !== inbox.playerId)
    .map(({ name, erased }) => (erased ? t.erasedName : name));
  switch (kind) {
    case "renamed":
      return [t.renamed(inbox.name), "/profile"];
    case "offered":
      return [offerAt(tableIn(inbox, id)), `/table/${id}`];
    case "declined":
      return [t.declined, `/table/${id}`];
    case "realCards":
      return [t.realCards(tournamentAt(inbox, id)?.table ?? 0), `/pad/${id}`];
    case "tournamentEnded":
      return [t.tournamentEnded, `/tournament/${id}`];
    case "ended":
      return [(reason && t.endings[reason]) ?? (won ? t.youWon : t.gameOver), `/game/${id}`];
    default:
      return [`${t[kind]} ${t.against(new Intl.ListFormat(t.code).format(others))}`, `/game/${id}`];
  }
}

/** @param {Notice} notice @param {Api.Inbox} inbox @param {number} more */
function strip(notice, inbox, more) {
  const [words, path] = told(notice, inbox);
  const onclick = () => (dismiss(notice), setTimeout(redraw));
  return h(
    "aside.strip",
    {
      key: present.key,
      class: present.stage,
      "aria-label": t.notice,
      popover: "manual",
      rendered: (/** @type {HTMLElement} */ note) => note.showPopover?.(),
    },
    h("a", { href: `#${path}`, title: words, onclick }, h("span", {}, words)),
    more > 0 && h("small", { title: t.moreNotices(more) }, `+${more}`),
    h("button.close", { "aria-label": t.dismiss, onclick }, "×"),
  );
}

export function drawStrip() {
  const now = inbox();
  const all = now && !now.banned ? unseen().filter((notice) => stillHolds(notice, now)) : [];
  if (!document.hidden) all.filter(({ id }) => isOnScreen(id)).forEach(dismiss);
  const [first, ...rest] = all.filter(({ id }) => !isOnScreen(id));
  const key = first ? `${first.kind} ${first.id}` : "";
  if (key !== present.key) {
    present = { key, stage: "waiting" };
    settle();
  }
  // All that lies outside a modal dialog is out of reach.
  const parent = document.querySelector("#app dialog[open]") ?? document.body;
  if (holder.parentElement !== parent) parent.append(holder);
  render(holder, now && first && present.stage !== "waiting" && strip(first, now, rest.length));
}

// The ways to a pad: the front page's link and section, and the list of one's own.

import { call } from "../core/api/connect.js";
import { lineUp } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { inARow, when } from "../core/texts/formats.js";
import { h } from "../core/ui/dom.js";
import { listRow, Paged } from "../core/ui/lists.js";
import { redraw } from "../core/ui/screen.js";
import { keptPad, unsentOf } from "./kept.js";
import { t } from "./texts.js";

const PADS_AT_ONCE = 20;
const MOST_ON_FRONT_PAGE = 5;

/** What the pad waits for from this player, if anything. @param {Api.Pad} pad */
const duty = ({ setup, may }) => (unsentOf(setup.gameId).length ? t.notSent : may?.confirm && t.toConfirm);

const goesOn = (/** @type {Api.Pad} */ pad) => pad.ended === "GAME_END_UNSPECIFIED";

/** @param {Api.Pad} pad */
function padRow(pad) {
  const { setup, rounds, totals, updateTime } = pad;
  const words = goesOn(pad) ? t.carryOn : t.open;
  const state = goesOn(pad) ? t.round(rounds.length + 1, setup.rules.rounds) : when(updateTime);
  const tag = duty(pad);
  return listRow(
    lineUp(setup.seats),
    [`${state} · ${inARow(totals)}`, tag && h("div", {}, h("span.tag.gold", {}, tag))],
    h("a.button", { href: `#/pad/${setup.gameId}`, "aria-label": `${words}: ${lineUp(setup.seats)}` }, words),
  );
}

/** Until the server answers, it holds the pad that this phone keeps. @param {AbortSignal} signal */
function loadPads(signal) {
  /** @type {Paged<Api.Pad>} */
  const pads = new Paged(async (pageToken) => {
    const page = await call("Scoring/ListPads", { pageSize: PADS_AT_ONCE, pageToken }, signal);
    return [page.pads, page.nextPageToken];
  });
  pads.items = [keptPad() ?? []].flat();
  // The pages that show the list work without it.
  if (player()) pads.load().then(redraw, () => {});
  return pads;
}

/** @param {AbortSignal} signal */
export function ownPads(signal) {
  const pads = loadPads(signal);
  return () =>
    pads.items.length > 0 &&
    h(
      "section.paper.narrow",
      {},
      h("h2", {}, t.yourPads),
      h("ul.rows", {}, pads.items.map(padRow)),
      pads.moreButton(),
    );
}

export const padLink = () => h("a.guide-link", { href: "#/pad" }, t.offer);

/** Those that go on, or wait for the player. @param {AbortSignal} signal */
export function openPads(signal) {
  // The network may be gone by the time that the kept pad is opened.
  if (keptPad()) import("./pad.js").catch(() => {});
  const pads = loadPads(signal);
  return () => {
    const open = [...pads.items.filter(duty), ...pads.items.filter((pad) => goesOn(pad) && !duty(pad))];
    const rows = open.slice(0, MOST_ON_FRONT_PAGE).map(padRow);
    return (
      rows.length > 0 && h("section.paper", { key: "pads" }, h("h2", {}, t.yourPads), h("ul.rows", {}, rows))
    );
  };
}

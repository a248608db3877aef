// The view for a room's screen. It never scrolls: what does not fit is shown a page at a time.

import { h } from "../core/ui/dom.js";
import { languageButton, setTitle } from "../core/ui/frame.js";
import { action } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { stayAwake } from "./awake.js";
import { LiveTournament } from "./live.js";
import { t } from "./texts.js";
import { isOver, nameOf, points, signedPoints, stateInWords, timeInState, titleOf } from "./words.js";

/** @import { Content } from "../core/ui/dom.js" */

/** The most that a column holds. Each half of the screen has two columns. */
const LINES = { seating: 16, standings: 15 };
/** Fewer lines than this grow no larger. */
const FEWEST_LINES = 10;
const PAGE_MS = 10_000;
const BUTTONS_MS = 3000;
/** So many letters of a name always show. */
const SURE_LETTERS = 9;

/** Names that would be cut off before they differ get initials: "K. N. Hansen". @param {Api.Tournament} tournament */
function wallNames(tournament) {
  const names = tournament.entrants.map((entrant) => nameOf(tournament, entrant));
  const counts = new Map();
  for (const start of names.map((name) => name.slice(0, SURE_LETTERS)))
    counts.set(start, (counts.get(start) ?? 0) + 1);
  /** @param {Api.Entrant | Api.HeatSeat} named */
  return (named) => {
    const name = nameOf(tournament, named);
    return counts.get(name.slice(0, SURE_LETTERS)) > 1 ? name.replace(/(\S)\S{2,}(?= )/gu, "$1.") : name;
  };
}

/**
 * Fills columns with items, and then evens out those of a single page.
 * @template Item @param {Item[]} items @param {number} most @param {(item: Item) => number} linesOf
 */
function columnsOf(items, most, linesOf) {
  /** @param {number} limit */
  function filled(limit) {
    /** @type {{ items: Item[], lines: number }[]} */
    const columns = [];
    for (const item of items) {
      if ((columns.at(-1)?.lines ?? Infinity) + linesOf(item) > limit) columns.push({ items: [], lines: 0 });
      const column = columns[columns.length - 1];
      column.items.push(item);
      column.lines += linesOf(item);
    }
    return columns;
  }
  const count = filled(most).length;
  let limit = most;
  while (count <= 2 && limit > FEWEST_LINES && filled(limit - 1).length === count) limit--;
  return { columns: filled(limit).map((column) => column.items), lines: limit };
}

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} key */
export async function projectorPage(visit, key) {
  const live = await new LiveTournament(visit, { key }).watch();
  let turn = 0;
  let wallName = wallNames(live.latest);
  const turning = setInterval(() => (turn++, redraw()), PAGE_MS);
  visit.signal.addEventListener("abort", () => clearInterval(turning));
  stayAwake(visit.signal);

  /** The buttons show for a moment after the pointer has moved, and so not on the wall. */
  let hiding = 0;
  function showButtons() {
    const wereShown = hiding;
    clearTimeout(hiding);
    hiding = setTimeout(() => ((hiding = 0), redraw()), BUTTONS_MS);
    if (!wereShown) redraw();
  }

  /**
   * @template Item @param {keyof typeof LINES} kind @param {string} title
   * @param {Item[]} items @param {(item: Item) => number} linesOf @param {(item: Item) => Content} draw
   */
  function half(kind, title, items, linesOf, draw) {
    const { columns, lines } = columnsOf(items, LINES[kind], linesOf);
    const pages = Math.ceil(columns.length / 2);
    const page = turn % (pages || 1);
    const shown = columns.slice(2 * page, 2 * page + 2).map((column) => h("ol", {}, column.map(draw)));
    return h(
      "section",
      { class: kind, style: { "--lines": lines, "--columns": Math.min(2, columns.length) || 1 } },
      h("h2", {}, title, pages > 1 && h("small", {}, `${page + 1} / ${pages}`)),
      h("div", {}, shown),
    );
  }

  /** @param {Api.HeatTable} table */
  function tableItem({ number, seats, finished, realCards }) {
    const lines = seats.map((seat) =>
      h("p", {}, h("bdi", {}, wallName(seat)), finished && h("b", {}, points(seat.points))),
    );
    const mark = realCards && h("small", { role: "img", "aria-label": t.realCards }, "♠");
    return h("li", { key: number }, h("strong", {}, number, mark), h("div", {}, lines));
  }

  /** @param {Api.Entrant} entrant */
  function entrantItem(entrant) {
    const hasStarted = live.latest.heats.length > 0;
    const isWinner = hasStarted && isOver(live.latest) && entrant.place === 1;
    const hasRoom = isOver(live.latest) || live.latest.entrants.length <= LINES.standings;
    const isOut = !isOver(live.latest) && (entrant.withdrawn || entrant.absent);
    return h(
      "li",
      { key: entrant.number, class: [isWinner && "first", isOut && "out"] },
      hasStarted && h("strong", {}, entrant.place),
      h("bdi", {}, wallName(entrant)),
      hasStarted && h("b", {}, points(entrant.points)),
      hasStarted && hasRoom && h("small", {}, signedPoints(entrant.margin)),
    );
  }

  const fillScreen = action(() => document.documentElement.requestFullscreen());

  return () => {
    const tournament = live.latest;
    const { settings, heats, nextHeat, entrants, entrantCount } = tournament;
    const heat = isOver(tournament) ? undefined : (nextHeat ?? heats.at(-1));
    const mayFill = document.fullscreenEnabled && !document.fullscreenElement;
    const hasCards = heat?.tables.some(({ realCards }) => realCards);
    const legend = hasCards ? ` · ♠ ${t.realCards}` : "";
    const title = (nextHeat ? t.nextHeat : t.heat)(heat?.number ?? 0) + legend;
    wallName = wallNames(tournament);
    setTitle(titleOf(settings));
    return h(
      "main.projector",
      { onpointermove: showButtons, onclick: showButtons },
      h(
        "header",
        {},
        h("h1", {}, titleOf(settings)),
        h("p", {}, stateInWords(tournament)),
        h("strong", { role: "timer" }, timeInState(tournament)),
      ),
      h(
        "div",
        {},
        heat && half("seating", title, heat.tables, ({ seats }) => seats.length, tableItem),
        half(
          "standings",
          heats.length ? t.standings : t.entrantCount(entrantCount),
          entrants,
          () => 1,
          entrantItem,
        ),
      ),
      h(
        "footer",
        { class: hiding > 0 && "shown" },
        languageButton(),
        mayFill && h("button.quiet", { onclick: fillScreen }, t.fullScreen),
      ),
    );
  };
}

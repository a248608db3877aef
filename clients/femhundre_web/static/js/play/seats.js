// The people and bots around the table.

import { secondsLeft } from "../core/api/clock.js";
import { picture, spread } from "../core/cards/card.js";
import { bySuit } from "../core/cards/deck.js";
import { avatar } from "../core/ui/avatar.js";
import { h } from "../core/ui/dom.js";
import { isSlow, timeLeft, timeParts } from "../rules/clocks.js";
import { isAway } from "./away.js";
import { t } from "./texts.js";

const MOST_BACKS = 12;
const URGENT_SECONDS = 10;

/** @param {string} deadline @param {number} turnSeconds */
function clock(deadline, turnSeconds) {
  const left = secondsLeft(deadline);
  const [largest, next] = timeParts(left, "narrow");
  const props = {
    role: "timer",
    "aria-label": largest ? timeLeft(left) : t.secondsLeft(left),
    title: largest && timeLeft(left),
    class: left <= URGENT_SECONDS && "urgent",
  };
  const style = { "--left": Math.min(1, left / turnSeconds).toFixed(3) };
  return h(
    "span.clock",
    { ...props, style },
    largest ? [h("i", {}, largest), next && h("i", {}, next)] : left,
  );
}

/** Whose turn it is. A slow game adds the time, which a small clock has no room for. @param {Api.View} view */
export function waitingLine({ setup, deadline, turn }) {
  const left = deadline && isSlow(setup) ? ` ${timeLeft(secondsLeft(deadline))}` : "";
  return t.waitingFor(setup.seats[turn].name) + left;
}

/** The viewer's own clock, if it is running. @param {Api.View} view */
export function runningClock({ setup, deadline, turn, seat }) {
  return deadline && turn === seat && [clock(deadline, setup.turnSeconds), h("strong", {}, t.yourTurn)];
}

/** @param {Api.View} view @param {number} seat */
export function seatPlate(view, seat) {
  const { name, bot } = view.setup.seats[seat];
  const { control, total, penalties, usedHint } = view.seats[seat];
  const toMove = seat === view.turn && !view.ended;
  /** @type {Record<string, string>} */
  const words = { ...t.levels, ...t.controls };
  const note = isAway(view, seat) ? t.away : (words[control] ?? words[bot]);
  return h(
    "div.plate",
    { class: [`seat-${seat}`, toMove && "to-move"] },
    toMove && view.deadline ? clock(view.deadline, view.setup.turnSeconds) : avatar(view.setup.seats, seat),
    h("bdi", { title: name }, name),
    h(
      "span.total",
      {},
      h("b", {}, total),
      h("span.unseen", {}, ` ${t.pointsWord}`),
      penalties > 0 && h("span.penalty", { title: t.penalty }, ` −${penalties}`),
      note && h("small", { class: (control in t.controls || isAway(view, seat)) && "absent" }, ` ${note}`),
    ),
    toMove && h("span.unseen", {}, t.toMove),
    usedHint && h("span.used-hint", { role: "img", "aria-label": t.usedHint, title: t.usedHint }, "?"),
    seat === view.dealer &&
      h("span.dealer", { role: "img", "aria-label": t.dealer, title: t.dealer }, t.dealer[0]),
  );
}

/** @param {number} count */
function backs(count) {
  const shown = Math.min(count, MOST_BACKS);
  const cards = Array.from({ length: shown }, (_, at) =>
    picture(undefined, { style: { "--at": at - (shown - 1) / 2 } }),
  );
  return h(
    "div.holding.backs",
    { role: "img", "aria-label": t.cards(count) },
    cards,
    h("b.count", {}, count),
  );
}

/** Everyone but the viewer, in the order of play from the viewer's left. @param {Api.View} view @param {number} [only] */
export function otherSeats(view, only) {
  const { length } = view.seats;
  const first = only ?? (view.seat === undefined ? 0 : view.seat + 1);
  const count = only !== undefined ? 1 : view.seat === undefined ? length : length - 1;
  const seats = Array.from({ length: count }, (_, index) => {
    const seat = (first + index) % length;
    const open = view.revealed?.hands[seat].cards;
    const holding = open
      ? h("div.holding", {}, spread([...open].sort(bySuit(open))))
      : backs(view.seats[seat].handCount);
    return h("li", { key: seat, "data-seat": seat }, seatPlate(view, seat), holding);
  });
  const looks = [count > 3 && "crowded", view.revealed && "open"];
  return h("ol.seats", { class: looks, "aria-label": t.seats, style: { "--count": count } }, seats);
}

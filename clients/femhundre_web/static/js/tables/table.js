// A table before its game: who sits where, the invitation, and the host's controls.

import { blockButton } from "../challenges/links.js";
import { call, randomId, stream } from "../core/api/connect.js";
import { ApiError } from "../core/api/errors.js";
import { follow } from "../core/api/follow.js";
import { player } from "../core/api/player.js";
import { avatar } from "../core/ui/avatar.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { frame } from "../core/ui/frame.js";
import { linkField, signInLink } from "../core/ui/links.js";
import { NameField } from "../core/ui/name-field.js";
import { action, announce } from "../core/ui/notice.js";
import { confirmed } from "../core/ui/question.js";
import { forward, redraw } from "../core/ui/screen.js";
import { isSlow } from "../rules/clocks.js";
import { differences, inBrief } from "../rules/differences.js";
import { foldedRules } from "../rules/rules.js";
import { TermsForm } from "../rules/terms.js";
import { tableNews } from "./news.js";
import { challengeState, hostOf, invitedTo, isUnaccepted, offerAt } from "./offers.js";
import { t } from "./texts.js";

/** @import { Visit } from "../core/ui/screen.js" */

/** @param {Api.Table} table */
export const pathOf = ({ gameId, tableId }) => (gameId ? `/game/${gameId}` : `/table/${tableId}`);

/** The server finds the code in the link. @param {Visit} visit */
export function joinPage({ signal }) {
  const name = new NameField();
  const onsubmit = action(async () => {
    await name.save(signal);
    await join();
  });
  async function join() {
    const { table } = await call("Lobby/JoinTable", { code: location.hash, requestId: randomId() }, signal);
    forward(pathOf(table));
  }
  const page = () =>
    frame(
      t.invited,
      h(
        "form.paper.narrow",
        { onsubmit },
        name.draw(),
        h("button.primary.large", {}, t.takeSeat),
        !player() && signInLink(),
      ),
    );
  return player() ? join().then(() => page) : page;
}

/** @param {Visit} visit @param {string} tableId */
export async function tablePage({ signal, fail }, tableId) {
  let { table } = await call("Lobby/GetTable", { tableId }, signal);
  if (table.gameId) {
    forward(pathOf(table));
    return () => null;
  }
  /** @type {TermsForm | undefined} */
  let editing;
  const name = new NameField();
  const mySeat = () =>
    table.seats.find(({ occupant }) => occupant && occupant.playerId === player()?.playerId);
  const isFull = () => table.seats.every((each) => each.occupant && !each.invited);
  const isHost = () => table.hostPlayerId === player()?.playerId;
  const wasTurnedDown = () => table.state === "TABLE_STATE_CLOSED" && isHost() && isUnaccepted(table);

  /** @param {{ table?: Api.Table }} news */
  function accept(news) {
    const [before, viewer] = [table, player()?.playerId];
    if (news.table && news.table.revision >= table.revision) table = news.table;
    if (viewer && table.removedPlayerIds.includes(viewer))
      return fail(new ApiError({ reason: "REMOVED_FROM_TABLE" }));
    if (table.state === "TABLE_STATE_OPEN") announce(tableNews(before, table, viewer));
    if (table.gameId) forward(`/game/${table.gameId}`);
    else if (table.state === "TABLE_STATE_CLOSED" && !wasTurnedDown())
      fail(new ApiError({ reason: "TABLE_NOT_FOUND" }));
    redraw();
  }

  follow(signal, async (watching) => {
    for await (const news of stream("Lobby/WatchTable", { tableId }, watching)) accept(news);
  }).catch(fail);

  const sit = action(async () => {
    await name.save(signal);
    accept(await call("Lobby/JoinTable", { tableId, requestId: randomId() }, signal));
  });
  const leave = action(async () => {
    await call("Lobby/LeaveTable", { tableId, requestId: randomId() }, signal);
    forward("/");
  });
  const start = action(async () => {
    accept(await call("Lobby/StartTable", { tableId, fillWith: "BOT_LEVEL_STEADY" }, signal));
  });

  /** @param {number} seat @param {Api.Occupant | undefined} occupant */
  function hostControls(seat, occupant) {
    /** @param {Api.BotLevel} level */
    const seatBot = async (level) =>
      accept(await call("Lobby/AddBot", { tableId, seat, level, requestId: randomId() }, signal));
    const clear = async () => {
      if (occupant?.playerId) {
        if (!(await confirmed(t.removeTitle(occupant.name), t.removeRisk, t.remove))) return;
        // Another player may have taken the seat while the question was open.
        if (table.seats[seat]?.occupant?.playerId !== occupant.playerId) return;
      }
      accept(await call("Lobby/ClearSeat", { tableId, seat, requestId: randomId() }, signal));
    };
    if (!occupant) return h("button", { onclick: action(() => seatBot("BOT_LEVEL_STEADY")) }, t.addBot);
    const level = { value: occupant.bot, onchange: action((field) => seatBot(field.value)) };
    return [
      !occupant.playerId &&
        select({ ...level, "aria-label": `${t.level}: ${occupant.name}` }, Object.entries(t.levels)),
      occupant.playerId !== table.hostPlayerId &&
        !table.practice &&
        h("button", { onclick: action(clear), "aria-label": `${t.remove} ${occupant.name}` }, t.remove),
    ];
  }

  /** @param {Api.TableSeat} place @param {number} seat */
  function seatRow({ occupant, invited, away }, seat) {
    const isOwn = table.seats[seat] === mySeat();
    const everyone = table.seats.map((each) => each.occupant);
    const level = /** @type {Record<string, string>} */ (t.levels)[occupant?.bot ?? ""];
    return h(
      "li",
      { key: seat },
      occupant ? avatar(everyone, seat) : h("span.avatar.free"),
      h(
        "div",
        {},
        occupant ? h("strong", {}, occupant.name) : h("small", {}, t.freeSeat),
        isOwn && h("small", {}, t.yourSeat),
      ),
      occupant?.playerId === table.hostPlayerId && h("span.tag.gold", {}, t.host),
      away && h("span.tag", {}, t.away),
      invited && h("span.tag", {}, t.notAnswered),
      isHost() ? hostControls(seat, occupant) : level && h("span.tag", {}, level),
    );
  }

  function footer() {
    const seat = mySeat();
    const host = hostOf(table);
    if (!seat || seat.invited) {
      return h(
        "form",
        { onsubmit: sit },
        !player() && name.draw(),
        h("button.primary.large", {}, seat && table.challenge ? t.accept : t.takeSeat),
        !player() && signInLink(),
        seat && h("button", { type: "button", onclick: leave }, t.decline),
        seat && host && blockButton(host, () => forward("/")),
      );
    }
    if (table.challenge && isHost() && invitedTo(table).length)
      return h(
        "footer",
        {},
        h("button", { onclick: leave }, t.withdrawChallenge),
        h("a.button", { href: "#/" }, t.toLobby),
      );
    const full = table.seats.every((each) => each.occupant);
    return h(
      "footer",
      {},
      h("button", { onclick: leave }, t.leaveTable),
      isHost()
        ? h("button.primary.large", { onclick: start }, full ? t.start : t.startWithBots)
        : h("p", {}, t.waitingForHost),
    );
  }

  function heading() {
    const words = offerAt(table) || (isHost() && challengeState(table));
    return words && [h("p", {}, h("strong", {}, words)), !isHost() && h("p", {}, inBrief(table))];
  }

  /** A challenge with no free seat has room for no friend. */
  const isClosedChallenge = () => table.challenge && table.seats.every(({ occupant }) => occupant);

  function invitation() {
    if (table.practice) return h("p", {}, t.tableKinds.practice);
    return [
      h("h2", {}, t.inviteFriends),
      table.code && h("p", {}, h("small", {}, t.tableCode), h("strong.code", {}, table.code)),
      linkField(t.inviteLink, table.code ? `/join/${encodeURIComponent(table.code)}` : `/table/${tableId}`),
    ];
  }

  /** @param {TermsForm} terms */
  function termsDialog(terms) {
    const onsubmit = action(async (form) => {
      accept(await call("Lobby/UpdateTable", { tableId, ...terms.submit(new FormData(form)) }, signal));
      editing = undefined;
    });
    const close = () => ((editing = undefined), redraw());
    const fields = terms.draw(table.seats.length, table.turnSeconds);
    return dialog(t.houseRules, close, h("form", { onsubmit }, fields, h("button.primary", {}, t.save)));
  }

  function terms() {
    return [
      h("h2", {}, t.houseRules),
      h("p", {}, inBrief(table)),
      isHost() && h("button", { onclick: action(() => (editing = new TermsForm(table))) }, t.change),
      foldedRules(table.rules),
      editing && termsDialog(editing),
    ];
  }

  const turnedDown = () =>
    frame(
      t.challenge,
      h(
        "section.paper.narrow",
        {},
        h("p", { role: "alert" }, t.notAccepted),
        h("a.button.primary", { href: "#/" }, t.toLobby),
      ),
    );

  const waiting = () =>
    frame(
      t.theTable,
      h(
        "div.waiting-table",
        {},
        h(
          "section.paper",
          {},
          heading(),
          h("p", {}, differences(table)),
          h("ol.rows", {}, table.seats.map(seatRow)),
          mySeat()?.invited === false && isSlow(table) && !isFull() && h("p", {}, t.waitsForDays),
          footer(),
        ),
        h(
          "div",
          {},
          !isClosedChallenge() && h("section.paper", {}, invitation()),
          h("section.paper", {}, terms()),
        ),
      ),
    );

  return () => (wasTurnedDown() ? turnedDown() : waiting());
}

// Starting a score pad.

import { MemberPicker } from "../challenges/picker.js";
import { call, randomId } from "../core/api/connect.js";
import { playAs, player } from "../core/api/player.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { select } from "../core/ui/fields.js";
import { frame, setTitle } from "../core/ui/frame.js";
import { NameField } from "../core/ui/name-field.js";
import { action, say } from "../core/ui/notice.js";
import { forward, redraw } from "../core/ui/screen.js";
import { RulesForm } from "../rules/form.js";
import { SIZES } from "../rules/terms.js";
import { asPadError } from "./errors.js";
import { keepPad } from "./kept.js";
import { ownPads } from "./lists.js";
import { toNextField } from "./round-form.js";
import { t } from "./texts.js";

/** A member, a typed name, or the name under which a visitor will be signed up. @typedef {{ key: string, name: string, playerId?: string, isVisitor?: boolean }} Row */

const MOST_SEATS = Math.max(...SIZES);
const MOST_NAME = 40;

/** @param {Partial<Row>} [given] @returns {Row} */
const newRow = (given) => ({ key: randomId(), name: "", ...given });

function ownRow() {
  const me = player();
  return newRow(me ? { name: me.name, playerId: me.playerId } : { isVisitor: true });
}

/** @param {import("../core/ui/screen.js").Visit} visit @param {string} [earlierId] A pad whose players and rules it begins with. */
export async function newPadPage({ signal }, earlierId) {
  const earlier = earlierId ? (await call("Scoring/GetPad", { padId: earlierId }, signal)).pad : undefined;
  let rows = earlier?.setup.seats.map(({ name, playerId, erased }) =>
    newRow(erased ? {} : { name, playerId }),
  ) ?? [ownRow(), newRow(), newRow()];
  const rulesForm = new RulesForm(earlier?.setup.rules);
  const pads = ownPads(signal);
  let dealer = "";
  let focused = "";
  /** @type {MemberPicker | undefined} */
  let picker;

  const filled = () => rows.filter(({ name }) => name.trim());
  const isOwn = (/** @type {Row} */ row) =>
    row.isVisitor || (row.playerId && row.playerId === player()?.playerId);
  const signUp = () =>
    playAs(rows.find((row) => row.isVisitor)?.name.trim() || new NameField().value, signal);

  const create = action(async () => {
    const seated = filled();
    if (seated.length < 2) return say(t.tooFewPlayers);
    await signUp();
    rulesForm.remember();
    const seats = seated.map(({ name, playerId, isVisitor }) =>
      playerId || isVisitor ? { playerId: playerId || player()?.playerId } : { name: name.trim() },
    );
    const firstDealer = seated.findIndex(({ key }) => key === dealer);
    const request = { seats, rules: rulesForm.rules, ...(firstDealer >= 0 && { firstDealer }) };
    const { pad } = await call("Scoring/CreatePad", { ...request, requestId: randomId() }, signal).catch(
      asPadError,
    );
    if (pad) keepPad(pad);
    forward(`/pad/${pad?.setup.gameId}`);
  });

  /** It takes the first empty place. @param {Row} row */
  function seat(row) {
    const empty = rows.findIndex(({ name, isVisitor }) => !name.trim() && !isVisitor);
    rows.splice(empty < 0 ? rows.length : empty, 1, row);
    picker = undefined;
  }

  /** @param {Row} row @param {number} at */
  function seatRow(row, at) {
    const label = row.isVisitor ? t.yourName : t.nameless(at + 1);
    const field = {
      value: row.name,
      placeholder: label,
      "aria-label": label,
      maxlength: MOST_NAME,
      autocomplete: "off",
      autocapitalize: "words",
      oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => (
        (row.name = target.value),
        redraw()
      ),
      onkeydown: toNextField,
      mounted: (/** @type {HTMLElement} */ input) => row.key === focused && input.focus(),
    };
    /** @param {string} sign @param {string} words @param {() => unknown} change */
    const key = (sign, words, change, disabled = false) =>
      h(
        "button",
        { type: "button", "aria-label": `${words}: ${row.name || label}`, onclick: action(change), disabled },
        sign,
      );
    return h(
      "li",
      { key: row.key },
      row.playerId
        ? h("span.who", {}, h("bdi", {}, row.name), h("span.tag", {}, isOwn(row) ? t.you : t.member))
        : h("input", field),
      key("↑", t.moveUp, () => rows.splice(at - 1, 2, row, rows[at - 1]), at === 0),
      key("×", t.remove, () => (rows = rows.filter((each) => each !== row))),
    );
  }

  function form() {
    const isFull = rows.length >= MOST_SEATS;
    const hasNoPlace = isFull && rows.every(({ name, isVisitor }) => name.trim() || isVisitor);
    const addName = action(() => rows.push(newRow({ key: (focused = randomId()) })));
    const pick = action(async () => {
      await signUp();
      picker = new MemberPicker(signal);
    });
    const dealers = filled().map(({ key, name }) => /** @type {[string, string]} */ ([key, name]));
    const onchange = (/** @type {{ target: HTMLSelectElement }} */ { target }) => (dealer = target.value);
    const value = dealers.some(([key]) => key === dealer) ? dealer : "";
    return h(
      "form.paper.narrow.pad-new",
      { onsubmit: create },
      h("h1", {}, t.newPad),
      h("small", {}, t.seatsHelp),
      h("ol", {}, rows.map(seatRow)),
      h(
        "footer",
        {},
        h("button", { type: "button", onclick: addName, disabled: isFull }, t.addName),
        h("button", { type: "button", onclick: pick, disabled: hasNoPlace }, t.pickMember),
        !rows.some(isOwn) &&
          h(
            "button",
            { type: "button", onclick: action(() => seat(ownRow())), disabled: hasNoPlace },
            t.addMe,
          ),
      ),
      h("label", {}, t.firstDealer, select({ value, onchange }, [["", t.byLot], ...dealers])),
      rulesForm.draw(),
      h("button.primary.large", {}, t.start),
    );
  }

  /** @param {MemberPicker} members */
  function pickerDialog(members) {
    const taken = rows.flatMap(({ playerId }) => playerId ?? []);
    const content = members.draw((person) => seat(newRow(person)), taken);
    return dialog(t.pickMember, () => ((picker = undefined), redraw()), content);
  }

  return () => {
    const page = frame("", form(), pads(), picker && pickerDialog(picker));
    setTitle(t.newPad);
    return page;
  };
}

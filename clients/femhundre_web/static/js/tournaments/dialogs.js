// The dialogs of a tournament's page. Each is made when it is opened, so that no update changes what is being typed.

import { ApiError } from "../core/api/errors.js";
import { ERASED_NAME } from "../core/api/names.js";
import { dialog } from "../core/ui/dialog.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { linkField } from "../core/ui/links.js";
import { action, announce, say } from "../core/ui/notice.js";
import { qrCode } from "../core/ui/qr-code.js";
import { confirmed } from "../core/ui/question.js";
import { SettingsForm } from "./settings.js";
import { t } from "./texts.js";
import { isOver, nameOf } from "./words.js";

/** @import { Page } from "../core/ui/screen.js" */
/** @import { LiveTournament } from "./live.js" */
/** @typedef {(live: LiveTournament, close: () => void) => Page} Dialog */

/** @type {Dialog} */
export const inviteDialog = (live, close) => () => {
  const { tournamentId, settings } = live.latest;
  const path = `/tournament/${tournamentId}`;
  const help = settings.private ? t.privateLinkHelp : t.entryLinkHelp;
  return dialog(t.invite, close, qrCode(path), linkField(t.entryLink, path, help));
};

/** @type {Dialog} */
export function projectorDialog(live, close) {
  const replace = action(async () => {
    if (await confirmed(t.replaceLink, t.replaceLinkHelp, t.replaceLink))
      await live.change("Lobby/ReplaceProjectorKey");
  });
  return () => {
    const path = `/projector/${live.latest.projectorKey}`;
    return dialog(
      t.projector,
      close,
      linkField(t.projectorLink, path, t.projectorHelp),
      h(
        "footer",
        {},
        h("button", { onclick: replace }, t.replaceLink),
        h("a.button.primary", { href: `#${path}`, target: "_blank" }, t.open),
      ),
      qrCode(path),
    );
  };
}

/** @type {Dialog} */
export function settingsDialog(live, close) {
  const form = new SettingsForm(live.latest);
  const onsubmit = action(async (element) => {
    await live.change("Lobby/UpdateTournament", { settings: form.read(new FormData(element)) });
    close();
  });
  const end = action(async () => {
    if (!(await confirmed(t.endTournament, t.endTournamentHelp, t.endTournament))) return;
    await live.change("Lobby/EndTournament");
    close();
  });
  const buttons = () => [
    h("button.risky", { type: "button", onclick: end }, t.endTournament),
    h("button.primary", {}, t.save),
  ];
  return () =>
    dialog(
      t.changeSettings,
      close,
      h(
        "form",
        { onsubmit },
        form.draw(),
        h("p", {}, h("small", {}, t.settingsHelp)),
        h("footer", {}, buttons()),
      ),
    );
}

/** It stays open, since those with no device often come several at a time. @type {Dialog} */
export function addDialog(live, close) {
  const onsubmit = action(async (/** @type {HTMLFormElement} */ form) => {
    const field = /** @type {HTMLInputElement} */ (form.elements[0]);
    const name = field.value;
    try {
      await live.changeField("Lobby/AddEntrant", { name });
    } catch (error) {
      // The server gives the same reason for a name with a mark such as (bot), which has words of its own.
      const isRefused = error instanceof ApiError && error.fieldError?.reason === "FIELD_NOT_ALLOWED";
      if (isRefused && !/\p{Ps}/u.test(name)) return say(t.nameTaken);
      throw error;
    }
    if (field.value === name) form.reset();
    field.focus();
    announce([t.added(name.trim())]);
  });
  const field = { required: true, autofocus: true, autocomplete: "off", autocapitalize: "words" };
  return () =>
    dialog(
      t.addEntrant,
      close,
      h("p", {}, t.addEntrantHelp),
      h("form", { onsubmit }, h("label", {}, t.theirName, h("input", field)), h("button.primary", {}, t.add)),
    );
}

/** @param {Api.Entrant} first @returns {Dialog} */
export const entrantDialog = (first) => (live, close) => {
  const entrant = first.number;
  const now = () =>
    [...live.latest.entrants, ...live.latest.formerEntrants].find(({ number }) => number === entrant) ??
    first;
  const name = () => nameOf(live.latest, now());

  const attend = action(async (/** @type {HTMLSelectElement} */ field) => {
    try {
      const attendance = /** @type {Api.Attendance} */ (field.value);
      await live.changeField("Lobby/SetAttendance", { entrant, attendance });
    } finally {
      field.value = now().attendance;
    }
  });
  const adjust = action(async (element) => {
    const form = new FormData(element);
    const points = Number(form.get("sign")) * Number(form.get("points"));
    await live.change("Lobby/AdjustPoints", { entrant, points, reason: String(form.get("reason")) });
    close();
  });
  /** @param {boolean} eraseName */
  const remove = (eraseName) =>
    action(async () => {
      const [title, help] = eraseName ? [t.eraseName, t.eraseNameHelp] : [t.remove, t.removeHelp];
      if (!(await confirmed(title, help(name()), title))) return;
      await live.changeField("Lobby/RemoveEntrant", { entrant, eraseName });
      close();
    });
  const readmit = action(() => live.changeField("Lobby/AddEntrant", { entrant }).then(close));

  const amount = { name: "points", type: "number", inputmode: "numeric", required: true, min: 1, max: 2000 };
  const reason = { name: "reason", required: true, maxlength: 200, autocomplete: "off" };
  const adjustment = () =>
    h(
      "form.adjusting",
      { onsubmit: adjust },
      h(
        "div.fields",
        {},
        h(
          "label",
          {},
          t.adjustPoints,
          select({ name: "sign" }, [
            [-1, t.takePoints],
            [1, t.givePoints],
          ]),
        ),
        h("label", {}, t.howMany, h("input", amount)),
      ),
      h("label", {}, t.reasonForAll, h("input", reason)),
      h("button.primary", {}, t.adjust),
    );

  return () => {
    const { attendance, withdrawn, removed, noDevice } = now();
    const isErased = now().name === ERASED_NAME;
    const goesOn = !isOver(live.latest);
    return dialog(
      name(),
      close,
      goesOn &&
        !withdrawn &&
        h(
          "label",
          {},
          t.attendance,
          select({ value: attendance, onchange: attend }, Object.entries(t.attendances)),
        ),
      adjustment(),
      h(
        "footer",
        {},
        noDevice && !isErased && h("button", { onclick: remove(true) }, t.eraseName),
        goesOn && removed && !isErased && h("button", { onclick: readmit }, t.readmit),
        goesOn && !withdrawn && h("button.risky", { onclick: remove(false) }, t.remove),
      ),
    );
  };
};

/** @param {number} heat @param {Api.HeatTable} first @returns {Dialog} */
export const resultDialog = (heat, first) => (live, close) => {
  const { number: table, seats, finished } = first;
  const onsubmit = action(async (element) => {
    const form = new FormData(element);
    const [totals, resigned] = ["total", "resigned"].map((name) => form.getAll(name).map(Number));
    await live.change("Lobby/SetTableResult", { heat, table, totals, resigned });
    close();
  });
  // With no `inputmode`, since an iPhone's number pad has no minus.
  const total = { name: "total", type: "number", required: true, min: -100_000, max: 100_000 };
  /** @param {Api.HeatSeat} seat */
  const row = (seat) => {
    const name = nameOf(live.latest, seat);
    const words = t.controls.CONTROL_RESIGNED;
    const resigned = { name: "resigned", value: seat.entrant, checked: seat.resigned || seat.missed };
    return h(
      "div.result-row",
      {},
      h("label", {}, h("bdi", {}, name), h("input", { ...total, value: finished ? seat.total : "" })),
      checkbox(words, { ...resigned, "aria-label": `${words}: ${name}` }),
    );
  };
  return () => {
    const hasFinished = live.latest.heats[heat - 1]?.tables[table - 1]?.finished;
    const help = finished ? t.correctResultHelp : hasFinished ? t.resultHasCome : t.enterResultHelp;
    return dialog(
      t.heatAndTable(heat, table),
      close,
      h("p", { role: "status" }, help),
      h("form", { onsubmit }, seats.map(row), h("button.primary", {}, t.saveResult)),
    );
  };
};

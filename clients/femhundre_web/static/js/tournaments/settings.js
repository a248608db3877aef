// What an organiser chooses, for a new tournament or one that is under way.

import { call, randomId } from "../core/api/connect.js";
import { player } from "../core/api/player.js";
import { recall } from "../core/api/stored.js";
import { h } from "../core/ui/dom.js";
import { checkbox, select } from "../core/ui/fields.js";
import { frame } from "../core/ui/frame.js";
import { NameField } from "../core/ui/name-field.js";
import { action } from "../core/ui/notice.js";
import { forward } from "../core/ui/screen.js";
import { clockInWords, CLOCKS, isSlow, timeInWords } from "../rules/clocks.js";
import { RulesForm } from "../rules/form.js";
import { t } from "./texts.js";

const TURN_CLOCKS = CLOCKS.filter((turnSeconds) => turnSeconds && !isSlow({ turnSeconds }));
const LIMITS = [0, 10, 15, 20, 25, 30, 40, 45, 60, 90].map((minutes) => minutes * 60);
const PAUSES = [0, 1, 2, 3, 5, 10, 15, 30].map((minutes) => minutes * 60);
/** Every game has the tournament's number of rounds. */
const NO_GOAL = { target: undefined, rounds: undefined };

/** @param {number} seconds */
const minutes = (seconds) => (seconds % 60 || seconds >= 3600 ? timeInWords(seconds) : `${seconds / 60} min`);

/** As a `datetime-local` field has it. @param {string} [time] */
function localTime(time) {
  if (!time) return "";
  const date = new Date(time);
  return new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Its fields keep what is typed, since they are drawn from the settings as they were when it was opened. */
export class SettingsForm {
  #before;
  #hasStarted;
  #rules;

  /** @param {Api.Tournament} [tournament] Unset for a new one. */
  constructor(tournament) {
    this.#before = tournament?.settings;
    this.#hasStarted = Boolean(tournament?.heats.length);
    const { target, rounds, ...rules } = this.#before?.rules ?? recall("houseRules") ?? {};
    this.#rules = new RulesForm(rules);
  }

  draw() {
    const now = { name: "", heats: 3, rounds: 3, turnSeconds: 60, ...this.#before };
    /** @param {"heats" | "rounds"} name @param {number} max */
    const count = (name, max) => {
      const field = { name, type: "number", inputmode: "numeric", required: true, min: 1, max };
      return h("label", {}, t.settings[name], h("input", { ...field, value: now[name] }));
    };
    /** @param {"turnSeconds" | "timeLimitSeconds" | "pauseSeconds"} name @param {number[]} usual @param {(seconds: number) => string} words */
    const time = (name, usual, words) => {
      const value = now[name] ?? 0;
      const choices = [...new Set([...usual, value])].sort((a, b) => a - b);
      const field = select(
        { name, value },
        choices.map((seconds) => [seconds, words(seconds)]),
      );
      return h("label", {}, t.settings[name], field);
    };
    /** @param {"pairs" | "lastHeatByStandings" | "private" | "entriesClosed"} name */
    const flag = (name) => checkbox(t.settings[name], { name, checked: Boolean(now[name]) });
    const name = { name: "title", value: now.name, required: true, maxlength: 60, autocomplete: "off" };
    const start = { name: "startTime", type: "datetime-local", value: localTime(now.startTime) };
    return [
      h("label", {}, t.settings.name, h("input", name)),
      h("div.fields", {}, count("heats", 20), count("rounds", 100)),
      h(
        "div.fields",
        {},
        time("turnSeconds", TURN_CLOCKS, clockInWords),
        time("timeLimitSeconds", LIMITS, (seconds) => (seconds ? minutes(seconds) : t.noLimit)),
      ),
      time("pauseSeconds", PAUSES, (seconds) => (seconds ? t.byItselfAfter(minutes(seconds)) : t.byHand)),
      this.#rules.draw(["target", "rounds"]),
      flag(this.#before ? "entriesClosed" : "private"),
      h(
        "details.more-settings",
        {},
        h("summary", {}, t.moreSettings),
        flag("pairs"),
        flag("lastHeatByStandings"),
        !this.#hasStarted && h("label", {}, t.settings.startTime, h("input", start)),
      ),
    ];
  }

  /** @param {FormData} form */
  read(form) {
    const number = (/** @type {string} */ name) => Number(form.get(name));
    const start = String(form.get("startTime") ?? "");
    const isSameStart = this.#hasStarted || start === localTime(this.#before?.startTime);
    return {
      name: String(form.get("title")),
      heats: number("heats"),
      rounds: number("rounds"),
      rules: { ...this.#rules.rules, ...NO_GOAL },
      turnSeconds: number("turnSeconds"),
      timeLimitSeconds: number("timeLimitSeconds"),
      pauseSeconds: number("pauseSeconds"),
      startTime: isSameStart ? this.#before?.startTime : start ? new Date(start).toISOString() : undefined,
      pairs: form.has("pairs"),
      lastHeatByStandings: form.has("lastHeatByStandings"),
      private: this.#before?.private ?? form.has("private"),
      entriesClosed: form.has("entriesClosed"),
    };
  }
}

/** @param {import("../core/ui/screen.js").Visit} visit */
export function newTournamentPage({ signal }) {
  const name = player() ? undefined : new NameField();
  const form = new SettingsForm();
  const onsubmit = action(async (element) => {
    const request = { settings: form.read(new FormData(element)), requestId: randomId() };
    await name?.save(signal);
    const { tournament } = await call("Lobby/CreateTournament", request, signal);
    forward(`/tournament/${tournament?.tournamentId}`);
  });
  return () =>
    frame(
      t.organise,
      h(
        "form.paper.narrow",
        { onsubmit },
        name?.draw(),
        form.draw(),
        h("button.primary.large", {}, t.create),
      ),
    );
}

// Choosing a member: among those one has played with, or by a search.

import { call } from "../core/api/connect.js";
import { standingNames } from "../core/api/names.js";
import { h } from "../core/ui/dom.js";
import { Paged } from "../core/ui/lists.js";
import { action } from "../core/ui/notice.js";
import { redraw } from "../core/ui/screen.js";
import { isOtherPlayer } from "./links.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { Person } from "./links.js" */

const RECENT_GAMES = 50;
const MOST_RECENT_PLAYERS = 10;

/** Under their present names. Those who are banned or erased are left out. @param {string[]} ids @param {AbortSignal} signal */
export async function playersWith(ids, signal) {
  const answers = await Promise.all(ids.map((query) => call("Lobby/FindPlayers", { query }, signal)));
  return answers.flatMap(({ players }) => players);
}

/** @param {AbortSignal} signal */
async function recentPlayers(signal) {
  const { games } = await call("Scoring/ListPlayerGames", { pageSize: RECENT_GAMES }, signal);
  const ids = games.flatMap(({ setup }) => setup.seats.filter(isOtherPlayer).map(({ playerId }) => playerId));
  return playersWith([...new Set(ids)].slice(0, MOST_RECENT_PLAYERS), signal);
}

export class MemberPicker {
  /** @type {Person[]} */
  recent = [];
  /** @type {Paged<Person> | undefined} */
  #found;
  #signal;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
    // A search works without the scoring service.
    recentPlayers(signal).then(
      (recent) => ((this.recent = recent), redraw()),
      () => {},
    );
  }

  /** The search and what it found. @param {string} selector The form's. @param {(people: Person[]) => Content} rows */
  search(selector, rows) {
    const onsubmit = action(async (form) => {
      const query = String(new FormData(form).get("query"));
      /** @type {Paged<Person>} */
      const matching = new Paged(async (pageToken) => {
        const page = await call("Lobby/FindPlayers", { query, pageToken }, this.#signal);
        return [page.players, page.nextPageToken];
      });
      await matching.load();
      this.#found = matching;
    });
    const field = { type: "search", name: "query", required: true, maxlength: 128, autocomplete: "off" };
    const found = this.#found;
    return h(
      selector,
      { onsubmit, role: "search" },
      h("label", {}, t.partOfName, h("input", field)),
      h("button.primary", {}, t.search),
      h("div", { "aria-live": "polite" }, found && (found.items.length ? rows(found.items) : t.nobodyFound)),
      found?.moreButton(),
    );
  }

  /** For a dialog. @param {(person: Person) => unknown} pick @param {string[]} [taken] The ids of those who cannot be picked. */
  draw(pick, taken = []) {
    /** @param {Person[]} people */
    const rows = (people) =>
      h(
        "ul.rows",
        {},
        standingNames(people).map((name, at) => {
          const { playerId } = people[at];
          const onclick = action(() => pick({ playerId, name }));
          const props = { onclick, disabled: taken.includes(playerId), "aria-label": `${t.pick}: ${name}` };
          return h("li", { key: playerId }, h("div", {}, h("strong", {}, name)), h("button", props, t.pick));
        }),
      );
    return [
      this.search("form", rows),
      this.recent.length > 0 && [h("h3", {}, t.playedWith), rows(this.recent)],
    ];
  }
}

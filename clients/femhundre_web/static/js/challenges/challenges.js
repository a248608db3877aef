// Finding a player, challenging them, and the list of those who are blocked.

import { call } from "../core/api/connect.js";
import { standingNames } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { Paged } from "../core/ui/lists.js";
import { action } from "../core/ui/notice.js";
import { forward, go, redraw } from "../core/ui/screen.js";
import { TermsForm } from "../rules/terms.js";
import { blockButton, challengeLink, isOtherPlayer } from "./links.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { Visit } from "../core/ui/screen.js" */
/** @import { Person } from "./links.js" */

const RECENT_GAMES = 50;
const MOST_RECENT_PLAYERS = 10;

/** @param {import("../core/feature.js").Named} named */
export function challengeForm(named) {
  return h(
    "form.paper",
    { onsubmit: named(() => go("/challenge")) },
    h("h2", {}, t.challengeSomeone),
    h("p", {}, t.challengeSomeoneHelp),
    h("button.primary", {}, t.findPlayer),
  );
}

/** @param {Person[]} people @param {(person: Person) => Content} button */
function personRows(people, button = (person) => challengeLink([person])) {
  const rows = standingNames(people).map((name, at) => {
    const { playerId } = people[at];
    const link = h("a", { href: `#/history/${playerId}` }, h("strong", {}, name));
    return h("li", { key: playerId }, h("div", {}, link), button({ playerId, name }));
  });
  return h("ul.rows", {}, rows);
}

/** @param {Person} person @param {() => unknown} done */
function unblockButton({ playerId, name }, done) {
  const onclick = action(() => call("Lobby/SetBlock", { playerId, blocked: false }).then(done));
  return h("button", { type: "button", onclick, "aria-label": `${t.unblock}: ${name}` }, t.unblock);
}

/** Under their present names. Those who are banned or erased are left out. @param {string[]} ids @param {AbortSignal} signal */
async function playersWith(ids, signal) {
  const answers = await Promise.all(ids.map((query) => call("Lobby/FindPlayers", { query }, signal)));
  return answers.flatMap(({ players }) => players);
}

/** @param {AbortSignal} signal */
async function recentPlayers(signal) {
  const { games } = await call("Scoring/ListPlayerGames", { pageSize: RECENT_GAMES }, signal);
  const ids = games.flatMap(({ setup }) => setup.seats.filter(isOtherPlayer).map(({ playerId }) => playerId));
  return playersWith([...new Set(ids)].slice(0, MOST_RECENT_PLAYERS), signal);
}

/** @param {string} title @param {Content[]} content */
const section = (title, ...content) => h("section.paper.narrow", { key: title }, h("h2", {}, title), content);

/** @param {Visit} visit */
export async function findPlayerPage({ signal }) {
  /** @type {Record<"recent" | "blocked", Person[]>} */
  const people = { recent: [], blocked: [] };
  /** @type {Paged<Person> | undefined} */
  let found;
  const loadBlocks = async () => (people.blocked = (await call("Lobby/GetBlocks", {}, signal)).players);
  await loadBlocks();
  // A search works without the scoring service.
  recentPlayers(signal).then(
    (recent) => ((people.recent = recent), redraw()),
    () => {},
  );

  const onsubmit = action(async (form) => {
    const query = String(new FormData(form).get("query"));
    /** @type {Paged<Person>} */
    const matching = new Paged(async (pageToken) => {
      const page = await call("Lobby/FindPlayers", { query, pageToken }, signal);
      return [page.players, page.nextPageToken];
    });
    await matching.load();
    found = matching;
  });
  const field = { type: "search", name: "query", required: true, maxlength: 128, autocomplete: "off" };

  return () =>
    frame(
      t.challengeSomeone,
      h(
        "form.paper.narrow",
        { onsubmit, role: "search" },
        h("label", {}, t.partOfName, h("input", field)),
        h("button.primary", {}, t.search),
        h(
          "div",
          { "aria-live": "polite" },
          found && (found.items.length ? personRows(found.items) : t.nobodyFound),
        ),
        found?.moreButton(),
      ),
      people.recent.length > 0 && section(t.playedWith, personRows(people.recent)),
      people.blocked.length > 0 &&
        section(
          t.blockedPlayers,
          personRows(people.blocked, (person) => unblockButton(person, loadBlocks)),
        ),
    );
}

/** @param {Visit} visit @param {string} ids */
export async function challengePage({ signal }, ids) {
  const others = ids.split("-").filter((id) => id !== player()?.playerId);
  const people = await playersWith(others, signal);
  const anotherLink = () => h("a.button", { href: "#/challenge" }, t.findPlayer);
  if (people.length !== 1) {
    const content = () =>
      people.length ? personRows(people) : h("p", { role: "alert" }, t.nobodyToChallenge);
    return () => frame(t.challengeSomeone, h("section.paper.narrow", {}, content(), anotherLink()));
  }
  const [{ playerId }] = people;
  const other = { playerId, name: standingNames(people)[0] };
  const terms = new TermsForm();
  let isBlocked = false;
  async function loadBlock() {
    isBlocked = (await call("Lobby/GetBlocks", {}, signal)).players.some(
      (each) => each.playerId === playerId,
    );
  }
  await loadBlock();

  const onsubmit = action(async (form) => {
    const { table } = await call(
      "Lobby/Challenge",
      { playerId, ...terms.submit(new FormData(form)) },
      signal,
    );
    forward(`/table/${table.tableId}`);
  });
  return () =>
    frame(
      t.challengeTitle(other.name),
      h("form.paper.narrow", { onsubmit }, terms.draw(2, 0), h("button.primary.large", {}, t.sendChallenge)),
      h(
        "section.paper.narrow",
        {},
        h("p", {}, isBlocked ? t.isBlocked(other.name) : t.blockOffer),
        (isBlocked ? unblockButton : blockButton)(other, loadBlock),
      ),
    );
}

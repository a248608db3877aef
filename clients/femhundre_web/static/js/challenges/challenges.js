// Finding a player, challenging them, and the list of those who are blocked.

import { call } from "../core/api/connect.js";
import { standingNames } from "../core/api/names.js";
import { player } from "../core/api/player.js";
import { h } from "../core/ui/dom.js";
import { frame } from "../core/ui/frame.js";
import { action } from "../core/ui/notice.js";
import { forward, go } from "../core/ui/screen.js";
import { TermsForm } from "../rules/terms.js";
import { blockButton, challengeLink } from "./links.js";
import { MemberPicker, playersWith } from "./picker.js";
import { t } from "./texts.js";

/** @import { Content } from "../core/ui/dom.js" */
/** @import { Visit } from "../core/ui/screen.js" */
/** @import { Person } from "./links.js" */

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

/** @param {string} title @param {Content[]} content */
const section = (title, ...content) => h("section.paper.narrow", { key: title }, h("h2", {}, title), content);

/** @param {Visit} visit */
export async function findPlayerPage({ signal }) {
  /** @type {Person[]} */
  let blocked = [];
  const loadBlocks = async () => (blocked = (await call("Lobby/GetBlocks", {}, signal)).players);
  await loadBlocks();
  const picker = new MemberPicker(signal);

  return () =>
    frame(
      t.challengeSomeone,
      picker.search("form.paper.narrow", personRows),
      picker.recent.length > 0 && section(t.playedWith, personRows(picker.recent)),
      blocked.length > 0 &&
        section(
          t.blockedPlayers,
          personRows(blocked, (person) => unblockButton(person, loadBlocks)),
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

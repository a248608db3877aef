// What a feature may add to the page. A screen asks here for what others add to it, and so imports none of them.

/** @import { Content } from "./ui/dom.js" */
/** @import { Page, Visit } from "./ui/screen.js" */

/**
 * @typedef {object} Route
 * @property {RegExp} path Matches the address's fragment. Its groups are passed to `page`.
 * @property {(visit: Visit, ...parts: string[]) => Page | Promise<Page>} page
 * @property {boolean} [needsNoPlayer] It is shown even to one who is signed out, banned or no member.
 * @property {boolean} [openToBanned] It stays when the server refuses its player access.
 * @property {boolean} [mayBePrivate] The back button does not lead to it once its player has signed out.
 */

/** @typedef {(signal: AbortSignal) => Promise<Page>} Section Loads a part of a screen. */
/** @typedef {{ path: string, title: () => string, content: Section }} AdminTab */
/** @typedef {(next: (form: FormData, signal: AbortSignal) => unknown) => (event: Event) => unknown} Named Makes a form's handler, which first saves the player's name. */

/**
 * @typedef {object} Coach Accompanies a player through one game.
 * @property {(view: Api.View, round: { event: Api.Event }[]) => { note?: Content, move?: Api.Move, subtitle?: Content }} advise The note lies between the felt and the hand, the move's button is marked, and the subtitle follows the round's number.
 * @property {() => Content} [menu] At the top of the game's menu.
 * @property {(view: Api.View) => Content} result On the final score, in place of the rematch.
 */

/**
 * @typedef {object} Additions
 * @property {Route} routes
 * @property {() => number} waiting How many things wait for the player, which the tab's title counts.
 * @property {() => Content} links In the bar at the top.
 * @property {(signal: AbortSignal) => Page} welcomes Below the front page's heading.
 * @property {(signal: AbortSignal) => Page} frontPageSections Below the player's open games.
 * @property {(named: Named) => Content} waysToPlay Forms on the front page.
 * @property {(signal: AbortSignal) => Page} profileSections Below the player's devices.
 * @property {() => unknown} onDraw Called whenever any screen is drawn, as after a change of page, player or language.
 * @property {Section} leaderboardSections Above the ratings.
 * @property {(view: Api.View) => string | false} graceNotes Sentences in a game's menu, while an absent player may still return.
 * @property {(view: Api.View, signal: AbortSignal) => Coach | undefined} coaches Asked when a game is opened.
 * @property {(pad: Api.Pad, signal: AbortSignal) => (latest: Api.Pad) => Content} padSections At the top of a score pad. Asked when it is opened.
 * @property {() => string} confirmationNotes Sentences on what a score pad's confirmation is for.
 * @property {() => Content} rulesIntros At the top of the rules.
 * @property {AdminTab} adminTabs
 * @property {(entry: Api.NamedAuditEntry) => { name: string, id: string }} auditSubjects What an admin's act was done to. The id is empty for another feature's act.
 */

/** @typedef {{ [Kind in keyof Additions]?: Additions[Kind][] }} Feature */

/** @type {Feature[]} */
let installed = [];

/** @param {Feature[]} features */
export function install(features) {
  installed = features;
}

/** What the features add of one kind, in their order. @template {keyof Additions} Kind @param {Kind} kind @returns {Additions[Kind][]} */
export function added(kind) {
  return installed.flatMap((feature) => feature[kind] ?? []);
}

// The one list of the page's features. Their order is that of their links and sections.

import { guestOffers, profilePage } from "./accounts/profile.js";
import { carryOnPage, invitationPage, linkPage, signInPage } from "./accounts/sign-in.js";
import { challengeForm, challengePage, findPlayerPage } from "./challenges/challenges.js";
import { isAdmin, player, wasErased } from "./core/api/player.js";
import { t } from "./core/texts/language.js";
import { barLink } from "./core/ui/frame.js";
import { erasedPage, erasePage } from "./erasure/own-data.js";
import { coach } from "./guide/coach.js";
import { guideLink, guideOffer, guidePage } from "./guide/start.js";
import { historyPage } from "./history/history.js";
import { homePage } from "./home/home.js";
import { followPlayer, gamesWaiting } from "./inbox/inbox.js";
import { drawStrip } from "./inbox/strip.js";
import { noteWhatIsShown } from "./notifications/looking.js";
import { notificationsOffer, notificationsSection } from "./notifications/sections.js";
import { applyChoice } from "./notifications/subscription.js";
import { sendKeptRounds } from "./pad/kept.js";
import { openPads, padLink } from "./pad/lists.js";
import { gamePage } from "./play/game.js";
import { matchForm, queuePage } from "./queue/queue.js";
import { leaderboardPage } from "./ratings/leaderboard.js";
import { replayPage } from "./review/replay.js";
import { rulesPage } from "./rules/rules.js";
import { seasonGraceNote, seasonList, seasonPage } from "./seasons/standings.js";
import { t as seasonTexts } from "./seasons/texts.js";
import { friendsForms, newTablePage } from "./tables/new-table.js";
import { joinPage, tablePage } from "./tables/table.js";
import { t as tokenTexts } from "./tokens/texts.js";
import { ownTournaments, tournamentsCard, tournamentsPage } from "./tournaments/list.js";
import { goWhenSeated, heatCoach, heatSection } from "./tournaments/seated.js";

/** @type {Record<string, import("./core/feature.js").Feature>} */
export const FEATURES = {
  home: {
    routes: [{ path: /^\/?$/, page: homePage }],
    links: [() => barLink("#/", t.play)],
  },
  queue: {
    routes: [{ path: /^\/queue\/([2-8]+)\/(\d+)\/(\w+)(\/programs)?$/, page: queuePage }],
    waysToPlay: [matchForm],
  },
  tables: {
    routes: [
      { path: /^\/new$/, page: newTablePage },
      { path: /^\/join\/[^?]+$/, page: joinPage, mayBePrivate: true },
      { path: /^\/table\/([\w-]+)$/, page: tablePage, mayBePrivate: true },
    ],
    waysToPlay: [friendsForms],
  },
  challenges: {
    routes: [
      { path: /^\/challenge$/, page: findPlayerPage },
      { path: /^\/challenge\/((?:[0-9a-f]{32}-?){1,8})$/, page: challengePage },
    ],
    waysToPlay: [challengeForm],
  },
  tournaments: {
    routes: [
      { path: /^\/tournaments$/, page: tournamentsPage },
      {
        path: /^\/new-tournament$/,
        page: async (visit) => (await import("./tournaments/settings.js")).newTournamentPage(visit),
      },
      {
        path: /^\/tournament\/(\w+)$/,
        page: async (visit, id) => (await import("./tournaments/page.js")).tournamentPage(visit, id),
        mayBePrivate: true,
      },
      {
        path: /^\/tournament\/(\w+)\/results$/,
        page: async (visit, id) => (await import("./tournaments/results.js")).resultsPage(visit, id),
        mayBePrivate: true,
      },
      {
        path: /^\/projector\/([\w-]+)$/,
        page: async (visit, key) => (await import("./tournaments/projector.js")).projectorPage(visit, key),
        needsNoPlayer: true,
      },
    ],
    waysToPlay: [tournamentsCard],
    frontPageSections: [() => ownTournaments],
    coaches: [heatCoach],
    padSections: [heatSection],
    onDraw: [goWhenSeated],
  },
  inbox: { onDraw: [followPlayer, drawStrip], waiting: [gamesWaiting] },
  play: {
    routes: [{ path: /^\/(game|watch)\/(\w+)$/, page: gamePage, mayBePrivate: true }],
  },
  pad: {
    routes: [
      {
        path: /^\/pad\/([\w-]+)$/,
        page: async (visit, padId) => (await import("./pad/pad.js")).padPage(visit, padId),
        mayBePrivate: true,
      },
      {
        path: /^\/pad(?:\/([\w-]+)\/again)?$/,
        page: async (visit, padId) => (await import("./pad/new-pad.js")).newPadPage(visit, padId),
        mayBePrivate: true,
      },
    ],
    welcomes: [() => padLink],
    frontPageSections: [openPads],
    onDraw: [sendKeptRounds],
  },
  guide: {
    routes: [{ path: /^\/guide$/, page: guidePage }],
    welcomes: [guideOffer],
    rulesIntros: [guideLink],
    coaches: [coach],
  },
  review: {
    routes: [
      {
        path: /^\/replay\/(\w+)(?:\/(\d+))?$/,
        page: (visit, gameId, version) => replayPage(visit, gameId, { version }),
        mayBePrivate: true,
      },
      {
        path: /^\/review\/(\w+)(?:\/(\d+)(?:\/(\d+))?)?$/,
        page: (visit, gameId, seat, version) =>
          replayPage(visit, gameId, { withReview: true, seat, version }),
        mayBePrivate: true,
      },
    ],
  },
  history: {
    routes: [{ path: /^\/history(?:\/([\w-]+))?$/, page: historyPage }],
    links: [() => barLink("#/history", t.history)],
  },
  ratings: {
    routes: [{ path: /^\/leaderboard$/, page: leaderboardPage }],
    links: [() => barLink("#/leaderboard", t.leaderboard)],
  },
  seasons: {
    routes: [{ path: /^\/season\/(\w+)$/, page: seasonPage }],
    leaderboardSections: [seasonList],
    confirmationNotes: [() => seasonTexts.onceConfirmed],
    graceNotes: [seasonGraceNote],
    adminTabs: [
      {
        path: "seasons",
        title: () => seasonTexts.seasons,
        content: async (signal) => (await import("./seasons/admin-tab.js")).seasonsTab(signal),
      },
    ],
    auditSubjects: [({ entry, seasonName }) => ({ name: seasonName, id: entry.seasonId })],
  },
  tokens: {
    adminTabs: [
      {
        path: "tokens",
        title: () => tokenTexts.tokens,
        content: async (signal) => (await import("./tokens/admin-tab.js")).tokensTab(signal),
      },
    ],
    auditSubjects: [({ entry, tokenName }) => ({ name: tokenName, id: entry.tokenId })],
  },
  rules: {
    routes: [{ path: /^\/rules(?:\?(.*))?$/, page: rulesPage, needsNoPlayer: true }],
    links: [() => barLink("#/rules", t.rules, location.hash.startsWith("#/rules"))],
  },
  accounts: {
    routes: [
      { path: /^\/profile$/, page: profilePage },
      { path: /^\/sign-in(\/.+)?$/, page: signInPage, needsNoPlayer: true },
      { path: /^\/carry\/([\w-]+)(\/game\/\w+)?$/, page: carryOnPage, needsNoPlayer: true },
      { path: /^\/link\/([\w-]+)$/, page: linkPage, needsNoPlayer: true },
      { path: /^\/invite\/(\w+)$/, page: invitationPage },
    ],
    links: [
      () => (player() ? barLink("#/profile", t.profile) : !wasErased() && barLink("#/sign-in", t.signIn)),
    ],
    frontPageSections: [guestOffers],
  },
  notifications: {
    frontPageSections: [notificationsOffer],
    profileSections: [notificationsSection],
    onDraw: [noteWhatIsShown, applyChoice],
  },
  erasure: {
    routes: [
      { path: /^\/erase$/, page: erasePage, openToBanned: true },
      { path: /^\/erased$/, page: () => erasedPage(() => {}), needsNoPlayer: true },
    ],
  },
  club: {
    routes: [
      {
        path: /^\/admin(?:\/(\w+))?$/,
        page: async (visit, tab) => (await import("./club/page.js")).adminPage(visit, tab),
      },
    ],
    links: [() => isAdmin() && barLink("#/admin", t.admin, location.hash.startsWith("#/admin"))],
  },
};

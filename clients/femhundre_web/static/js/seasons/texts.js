import { translated } from "../core/texts/language.js";

const en = {
  noSeasonBefore: "If the game is played out with the bot before then, it counts in no season.",
  seasons: "Seasons",
  noSeasons: "There are no seasons yet.",
  seasonStandings: "Standings",
  seasonNow: "Now",
  seasonPoints: "Points",
  /** @param {string} first @param {string} last */
  seasonDays: (first, last) => `${first} to ${last}`,
  /** @param {string} zone */
  seasonDaysHelp: (zone) => `Both days count in full, in the time zone ${zone}.`,
  privateTablesCount: "Private tables count too.",
  privateTablesDoNotCount: "Private tables do not count.",
  realCardsCount: "Games with real cards count, once their score pad is confirmed.",
  realCardsDoNotCount: "Games with real cards do not count.",
  countRealCards: "Count confirmed games with real cards",
  onceConfirmed: "It then counts in the seasons that allow real cards.",
  nothingInSeason: "No game counts in this season so far.",
  notInSeason: "You have no game in this season.",
  downloadCsv: "Download as CSV",
  seasonRulesTitle: "What counts",
  seasonRules: [
    "Most wins comes first, then most points. Players who are equal in both share a place.",
    "A game counts on the day that it ends, if at least two people played. Practice and abandoned games do not count.",
    "A game with no scored round does not count. Nor does one with no clock that ends while a bot has played for someone for under 24 hours.",
    "Otherwise, if you resign or a bot is playing for you at the end, you get no win and no plus points.",
    "A game that all the other people left counts for you once in 24 hours against each of them.",
  ],
  newSeason: "New season",
  changeSeason: "Change",
  deleteSeason: "Delete",
  /** @param {string} name */
  deleteSeasonHelp: (name) => `“${name}” and its standings are deleted. The games stay.`,
  seasonName: "Name",
  firstDay: "First day",
  lastDay: "Last day",
  lastDayBeforeFirst: "The last day is before the first.",
  timeZone: "Time zone",
  countPrivateTables: "Count private tables too",
  seasonFormHelp: "The last day counts in full. So do games that have been played already.",

  acts: {
    ACT_CREATE_SEASON: "Season made:",
    ACT_UPDATE_SEASON: "Season changed:",
    ACT_DELETE_SEASON: "Season deleted:",
  },

  reasons: {
    SEASON_NOT_FOUND: "There is no such season. It may have been deleted.",
    SEASON_NAME_TAKEN: "Another season has that name.",
    SEASON_BEING_COUNTED: "The season's games are still being counted. Try again in a moment.",
  },
};

/** @type {typeof en} */
const nb = {
  noSeasonBefore: "Spilles spillet ferdig med boten før den tid, teller det ikke i noen sesong.",
  seasons: "Sesonger",
  noSeasons: "Det finnes ingen sesonger ennå.",
  seasonStandings: "Tabell",
  seasonNow: "Pågår",
  seasonPoints: "Poeng",
  seasonDays: (first, last) => `${first} til ${last}`,
  seasonDaysHelp: (zone) => `Begge dagene teller fullt ut, i tidssonen ${zone}.`,
  privateTablesCount: "Private bord teller også.",
  privateTablesDoNotCount: "Private bord teller ikke.",
  realCardsCount: "Spill med ekte kort teller når poengblokken er bekreftet.",
  realCardsDoNotCount: "Spill med ekte kort teller ikke.",
  countRealCards: "Tell bekreftede spill med ekte kort",
  onceConfirmed: "Da teller spillet i sesonger som tillater ekte kort.",
  nothingInSeason: "Ingen spill teller i denne sesongen så langt.",
  notInSeason: "Du har ingen spill i denne sesongen.",
  downloadCsv: "Last ned som CSV",
  seasonRulesTitle: "Dette teller",
  seasonRules: [
    "Flest seire kommer først, deretter flest poeng. Spillere som står likt i begge, deler plassen.",
    "Et spill teller den dagen det slutter, hvis minst to mennesker var med. Øving og avbrutte spill teller ikke.",
    "Et spill uten en ferdig runde teller ikke. Det gjør heller ikke et spill uten klokke som slutter mens en bot har spilt for noen i under ett døgn.",
    "Ellers får du verken seier eller plusspoeng hvis du gir opp, eller en bot spiller for deg til slutt.",
    "Et spill som alle de andre menneskene forlot, teller for deg én gang i døgnet mot hver av dem.",
  ],
  newSeason: "Ny sesong",
  changeSeason: "Endre",
  deleteSeason: "Slett",
  deleteSeasonHelp: (name) => `«${name}» og tabellen slettes. Spillene blir stående.`,
  seasonName: "Navn",
  firstDay: "Første dag",
  lastDay: "Siste dag",
  lastDayBeforeFirst: "Siste dag er før første dag.",
  timeZone: "Tidssone",
  countPrivateTables: "Tell også private bord",
  seasonFormHelp: "Hele siste dag teller. Det gjør også spill som allerede er spilt.",

  acts: {
    ACT_CREATE_SEASON: "Sesong laget:",
    ACT_UPDATE_SEASON: "Sesong endret:",
    ACT_DELETE_SEASON: "Sesong slettet:",
  },

  reasons: {
    SEASON_NOT_FOUND: "Denne sesongen finnes ikke. Den kan ha blitt slettet.",
    SEASON_NAME_TAKEN: "En annen sesong har det navnet.",
    SEASON_BEING_COUNTED: "Spillene i sesongen telles fortsatt opp. Prøv igjen om litt.",
  },
};

export const t = translated({ en, nb });

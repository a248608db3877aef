// What is wrong, in plain words: fields, and the error reasons that several features meet.

import { translated } from "./language.js";

/** @typedef {(field: string, min?: number, max?: number) => string} Sentence */

const en = {
  otherField: "A value in the request",
  fields: {
    name: "The name",
    user_name: "The user name",
    password: "The password",
    "credentials.user_name": "The user name",
    "credentials.password": "The password",
    current_password: "The current password",
    code: "The table code",
    game_id: "The game's link",
    table_id: "The table's link",
    seat: "That seat",
    seats: "The number of seats",
    sizes: "The table size",
    bots: "The number of bots",
    moves: "The move",
    text: "The text",
    reason: "The reason",
    turn_seconds: "The number of seconds for a turn",
    practice_seed: "The seed",
  },
  /** @type {Record<Exclude<Api.FieldReason, "FIELD_REASON_UNSPECIFIED">, Sentence>} */
  fieldReasons: {
    FIELD_REQUIRED: (field) => `${field} is missing.`,
    FIELD_MALFORMED: (field) => `${field} is not valid. Check that it is whole, and correctly typed.`,
    FIELD_OUT_OF_RANGE: (field, min, max) =>
      `${field} must be ${max === undefined ? `at least ${min}` : `from ${min} to ${max}`}.`,
    FIELD_TOO_LONG: (field, _min, max) => `${field} may have at most ${max} characters.`,
    FIELD_BAD_CHARACTER: (field) => `${field} holds an invisible character. Type it in afresh.`,
    FIELD_NOT_ALLOWED: (field) => `${field} cannot be used for this now.`,
    FIELD_TOO_EASY: () => "That password is too easy to guess. Use a few unrelated words, and not your name.",
  },

  /** Where the sentence for the reason would not fit the field. */
  fieldErrors: {
    "user_name FIELD_OUT_OF_RANGE": "A user name must have 3 to 64 characters.",
    "user_name FIELD_MALFORMED": "A user name may have only letters, digits and . _ - + @, with no spaces.",
    "password FIELD_OUT_OF_RANGE": "A password must have 8 to 256 characters.",
    "current_password FIELD_NOT_ALLOWED": "The current password is wrong.",
    "name FIELD_NOT_ALLOWED": "A name may not hold (bot) or (erased). They mark programs and erased players.",
  },

  reasons: {
    VERSION_CONFLICT: "The table changed just then, so your move was not played.",
    VERSION_NOT_REACHED: "The scores are still being added up. Try again in a moment.",
    INVALID_REQUEST: "The server did not accept that. Reload the page and try again.",
    REQUEST_ID_REUSED: "That was mixed up with an earlier request. Try again.",
    HISTORY_CHANGED: "The server has gone back to an earlier point in the game. Reload the page.",
    STORE_UNAVAILABLE: "The server cannot reach its storage just now. Try again in a moment.",
    DRAINING: "The server is restarting. Try again in a moment.",
    INTERNAL_ERROR: "Something went wrong on the server. Try again.",
    MEMBERS_ONLY: "This server is for members. Sign in, or use an invitation.",
    PLAYER_BANNED: "You are banned from this server.",
    DEVICE_LIMITED:
      "This device came by a link that someone else may have used, so it cannot do that. Use another of your devices, or sign in with your password or a new link from the organiser.",
    NOT_ADMIN: "Only an admin may do that.",
    WRONG_PASSWORD: "The user name or the password is wrong.",
    TOKEN_TAKEN: "That sign-in is already in use. Try again.",
    TOKEN_MISSING: "Choose a name in the lobby first.",
    TOKEN_INVALID:
      "The server no longer knows this sign-in. Use a fresh link from your other device, or start anew.",
    RATE_LIMITED: "Too many tries. Wait a little, then try again.",
    TOO_MANY_STREAMS: "You have too many games open. Close a tab.",
    OVERLOADED: "The server is busy. Try again in a moment.",
    PROXY_REFUSED:
      "A proxy in front of the server refused the request. Reload the page, and sign in to the proxy if it asks.",
    UNREACHABLE: "The server did not answer. Try again in a moment.",
    GAME_NOT_FOUND: "There is no such game. Check that the link is whole.",
    NOT_SEATED: "You have no seat there.",
    GAME_NOT_OVER: "That has to wait until the game is over.",
    NOT_HOST: "Only the host may do that.",
    GAME_UNREADABLE: "This game's record is damaged. Tell whoever runs the server.",
    GAME_SET_ASIDE: "This game's record was damaged, so the game is set aside. It cannot be played or shown.",
    PLAYER_NOT_FOUND: "There is no such player.",
    TABLE_NOT_FOUND: "There is no such table. The code may be wrong, or the table may have closed.",
    TABLE_FULL: "The table is full.",
    TABLE_NOT_OPEN: "The table has already started or closed.",
    REMOVED_FROM_TABLE: "The host has removed you from this table.",
    CHALLENGE_REFUSED: "That player cannot be challenged now.",
    ALREADY_CHALLENGED: "That player has yet to answer your last challenge.",
    TOO_MANY_BLOCKS: "You have blocked too many players. Unblock one first.",
    TOO_MANY_TABLES: "You sit at too many tables. Leave one first.",
    TOO_MANY_GAMES: "You have too many games going. Finish or resign one first.",
    GAME_NOT_CREATED: "The server could not create the game. Please start a new one.",
  },
};

/** @type {typeof en} */
const nb = {
  otherField: "En verdi i forespørselen",
  fields: {
    name: "Navnet",
    user_name: "Brukernavnet",
    password: "Passordet",
    "credentials.user_name": "Brukernavnet",
    "credentials.password": "Passordet",
    current_password: "Det nåværende passordet",
    code: "Bordkoden",
    game_id: "Lenken til spillet",
    table_id: "Lenken til bordet",
    seat: "Den plassen",
    seats: "Antall plasser",
    sizes: "Bordstørrelsen",
    bots: "Antall boter",
    moves: "Trekket",
    text: "Teksten",
    reason: "Grunnen",
    turn_seconds: "Antall sekunder per tur",
    practice_seed: "Startordet",
  },
  fieldReasons: {
    FIELD_REQUIRED: (field) => `${field} mangler.`,
    FIELD_MALFORMED: (field) => `${field} er ugyldig. Sjekk at alt er med, og riktig skrevet.`,
    FIELD_OUT_OF_RANGE: (field, min, max) =>
      `${field} må være ${max === undefined ? `minst ${min}` : `fra ${min} til ${max}`}.`,
    FIELD_TOO_LONG: (field, _min, max) => `${field} kan ha høyst ${max} tegn.`,
    FIELD_BAD_CHARACTER: (field) => `${field} inneholder et usynlig tegn. Skriv det inn på nytt.`,
    FIELD_NOT_ALLOWED: (field) => `${field} kan ikke brukes til dette nå.`,
    FIELD_TOO_EASY: () =>
      "Passordet er for lett å gjette. Bruk noen ord som ikke hører sammen, og ikke navnet ditt.",
  },

  fieldErrors: {
    "user_name FIELD_OUT_OF_RANGE": "Et brukernavn må ha fra 3 til 64 tegn.",
    "user_name FIELD_MALFORMED": "Et brukernavn kan bare ha bokstaver, sifre og . _ - + @, uten mellomrom.",
    "password FIELD_OUT_OF_RANGE": "Et passord må ha fra 8 til 256 tegn.",
    "current_password FIELD_NOT_ALLOWED": "Det nåværende passordet er feil.",
    "name FIELD_NOT_ALLOWED":
      "Et navn kan ikke inneholde (bot) eller (slettet). De merker programmer og slettede spillere.",
  },

  reasons: {
    VERSION_CONFLICT: "Bordet endret seg akkurat da, så trekket ditt ble ikke spilt.",
    VERSION_NOT_REACHED: "Poengene telles fortsatt opp. Prøv igjen om litt.",
    INVALID_REQUEST: "Serveren godtok ikke dette. Last inn siden på nytt, og prøv igjen.",
    REQUEST_ID_REUSED: "Dette ble forvekslet med en tidligere forespørsel. Prøv igjen.",
    HISTORY_CHANGED: "Serveren har gått tilbake til et tidligere punkt i spillet. Last inn siden på nytt.",
    STORE_UNAVAILABLE: "Serveren når ikke lageret sitt akkurat nå. Prøv igjen om litt.",
    DRAINING: "Serveren starter på nytt. Prøv igjen om litt.",
    INTERNAL_ERROR: "Noe gikk galt på serveren. Prøv igjen.",
    MEMBERS_ONLY: "Denne serveren er for medlemmer. Logg inn, eller bruk en invitasjon.",
    PLAYER_BANNED: "Du er utestengt fra denne serveren.",
    DEVICE_LIMITED:
      "Denne enheten kom inn med en lenke som andre kan ha brukt, så den kan ikke gjøre dette. Bruk en annen av enhetene dine, eller logg inn med passordet ditt eller en ny lenke fra arrangøren.",
    NOT_ADMIN: "Bare en administrator kan gjøre det.",
    WRONG_PASSWORD: "Brukernavnet eller passordet er feil.",
    TOKEN_TAKEN: "Den innloggingen er allerede i bruk. Prøv igjen.",
    TOKEN_MISSING: "Velg et navn i lobbyen først.",
    TOKEN_INVALID:
      "Serveren kjenner ikke lenger denne innloggingen. Bruk en ny lenke fra den andre enheten din, eller start på nytt.",
    RATE_LIMITED: "For mange forsøk. Vent litt, og prøv igjen.",
    TOO_MANY_STREAMS: "Du har for mange spill åpne. Lukk en fane.",
    OVERLOADED: "Serveren er opptatt. Prøv igjen om litt.",
    PROXY_REFUSED:
      "En mellomtjener foran serveren avviste forespørselen. Last siden på nytt, og logg inn der hvis du blir bedt om det.",
    UNREACHABLE: "Serveren svarte ikke. Prøv igjen om litt.",
    GAME_NOT_FOUND: "Dette spillet finnes ikke. Sjekk at du har hele lenken.",
    NOT_SEATED: "Du har ikke plass der.",
    GAME_NOT_OVER: "Det må vente til spillet er slutt.",
    NOT_HOST: "Bare verten kan gjøre det.",
    GAME_UNREADABLE: "Loggen til dette spillet er skadet. Si fra til den som driver serveren.",
    GAME_SET_ASIDE:
      "Loggen til dette spillet ble skadet, så det er lagt til side. Det kan ikke spilles eller vises.",
    PLAYER_NOT_FOUND: "Denne spilleren finnes ikke.",
    TABLE_NOT_FOUND: "Dette bordet finnes ikke. Koden kan være feil, eller bordet kan være stengt.",
    TABLE_FULL: "Bordet er fullt.",
    TABLE_NOT_OPEN: "Bordet har allerede startet eller er stengt.",
    REMOVED_FROM_TABLE: "Verten har fjernet deg fra dette bordet.",
    CHALLENGE_REFUSED: "Den spilleren kan ikke utfordres nå.",
    ALREADY_CHALLENGED: "Den spilleren har ennå ikke svart på forrige utfordring.",
    TOO_MANY_BLOCKS: "Du har blokkert for mange spillere. Opphev en blokkering først.",
    TOO_MANY_TABLES: "Du sitter ved for mange bord. Forlat ett først.",
    TOO_MANY_GAMES: "Du har for mange spill i gang. Fullfør eller gi opp ett først.",
    GAME_NOT_CREATED: "Serveren klarte ikke å opprette spillet. Start et nytt.",
  },
};

export const t = translated({ en, nb });

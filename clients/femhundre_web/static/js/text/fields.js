// What is wrong with a field of a request: a sentence for each FieldReason, about a field that players know.

/** @typedef {(field: string, min?: number, max?: number) => string} Sentence */

export const en = {
  otherField: "A value in the request",
  fields: {
    name: "The name",
    user_name: "The user name (3 to 64 letters, digits or . _ - + @)",
    password: "The password's length",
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
    "rules.target": "The points to win",
    "rules.pile_penalty": "The pile penalty",
    "rules.high_ace": "The high ace",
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
};

/** @type {typeof en} */
export const nb = {
  otherField: "En verdi i forespørselen",
  fields: {
    name: "Navnet",
    user_name: "Brukernavnet (3 til 64 bokstaver, sifre eller . _ - + @)",
    password: "Lengden på passordet",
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
    "rules.target": "Poeng for å vinne",
    "rules.pile_penalty": "Straffen for haugen",
    "rules.high_ace": "Høyt ess",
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
};

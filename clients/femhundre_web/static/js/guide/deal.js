// The guided round is a practice game. On this deal, whoever follows the notes meets every lesson in five turns.

const SEED = "first round 55262";
/** What the game publishes of that seed. It marks the round on any device, so nothing is stored. */
const SEED_HASH = "bb7ed239cb70a17f102159339ddcae2aaa88af1909663d10ebcb697c4e4df6f0";

/** Hints are off, since they could contradict the notes. @type {Parameters<typeof import("../core/api/connect.js").call<"Lobby/CreateTable">>[1]} */
export const TABLE = {
  practiceSeed: SEED,
  bots: ["BOT_LEVEL_EASY"],
  rules: { rounds: 1 },
  noHints: true,
  start: true,
};

/** @param {Api.View} view */
export const isGuided = ({ seedHash, seat }) => seedHash === SEED_HASH && seat !== undefined;

import { ApiError } from "../core/api/errors.js";

/** The common words for these reasons speak of a move and a challenge. @type {Record<string, string>} */
const OWN_WORDS = { VERSION_CONFLICT: "PAD_CHANGED", CHALLENGE_REFUSED: "PAD_SEAT_REFUSED" };

/** @param {unknown} error @returns {never} */
export function asPadError(error) {
  const reason = error instanceof ApiError && OWN_WORDS[error.reason];
  throw reason ? new ApiError({ reason }) : error;
}

import { withNamelessSeats, withSeatNames } from "./names.js";
import { withDefaults } from "./settings.js";

/** Reads a message from the server, which leaves out most of the rules that have their default. @param {string} text */
export function readMessage(text) {
  return JSON.parse(text, (key, value) =>
    key === "rules"
      ? withDefaults(value)
      : key === "setup"
        ? withNamelessSeats(value)
        : withSeatNames(key, value),
  );
}

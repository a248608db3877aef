// Announcements of who comes and goes, at a table and in a game.

export const en = {
  /** @satisfies {Record<string, (name: string) => string>} */
  news: {
    joined: (name) => `${name} joined.`,
    left: (name) => `${name} left.`,
    removed: (name) => `The host removed ${name}.`,
    declined: (name) => `${name} declined the rematch.`,
    host: (name) => `${name} is now the host.`,
    terms: (terms) => `The rules are now: ${terms}.`,
    standIn: (name) => `A bot plays for ${name}.`,
    returned: (name) => `${name} is back.`,
    countsAsLeft: (name) => `${name} now counts as having left.`,
    resigned: (name) => `${name} resigned.`,
  },
  youAreHost: "You are now the host.",
  /** @param {number} seats */
  seatCount: (seats) => `${seats} seats`,
};

/** @type {typeof en} */
export const nb = {
  news: {
    joined: (name) => `${name} ble med.`,
    left: (name) => `${name} gikk fra bordet.`,
    removed: (name) => `Verten fjernet ${name}.`,
    declined: (name) => `${name} takket nei til omkamp.`,
    host: (name) => `${name} er vert nå.`,
    terms: (terms) => `Reglene er nå: ${terms}.`,
    standIn: (name) => `En bot spiller for ${name}.`,
    returned: (name) => `${name} er tilbake.`,
    countsAsLeft: (name) => `${name} regnes nå som gått.`,
    resigned: (name) => `${name} ga opp.`,
  },
  youAreHost: "Du er vert nå.",
  seatCount: (seats) => `${seats} plasser`,
};

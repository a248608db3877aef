// The latest moves.

export const en = {
  latestMoves: "Latest moves",
  did: {
    /** @param {number} round */
    dealt: (round) => `dealt round ${round}`,
    /** @param {string} card */
    drew: (card) => `drew ${card || "from the stock"}`,
    /** @param {string} card */
    took: (card) => `took ${card}`,
    /** @param {number} count */
    tookPile: (count) => `took the whole pile (${count})`,
    /** @param {string} cards */
    melded: (cards) => `laid ${cards}`,
    /** @param {string} cards @param {number} meld */
    laidOff: (cards, meld) => `added ${cards} to meld ${meld}`,
    /** @param {string} card @param {boolean} late */
    discarded: (card, late) => `${late ? "ran out of time and " : ""}discarded ${card}`,
    /** @param {number} points */
    penalised: (points) => `lost ${points} points for the pile`,
    wentOut: "went out",
    resigned: "resigned",
    left: "has a bot standing in",
    countsAsLeft: "now counts as having left",
    hasLonger: "has longer to come back, since the server was down",
    returned: "is back",
  },
  stockRefilled: "The pile was shuffled into a new stock.",
};

/** @type {typeof en} */
export const nb = {
  latestMoves: "Siste trekk",
  did: {
    dealt: (round) => `ga kort til runde ${round}`,
    drew: (card) => `trakk ${card || "fra bunken"}`,
    took: (card) => `tok ${card}`,
    tookPile: (count) => `tok hele kastehaugen (${count})`,
    melded: (cards) => `la ut ${cards}`,
    laidOff: (cards, meld) => `bygde på nr. ${meld} med ${cards}`,
    discarded: (card, late) => `${late ? "gikk tom for tid og " : ""}kastet ${card}`,
    penalised: (points) => `mistet ${points} poeng for kastehaugen`,
    wentOut: "gikk ut",
    resigned: "ga opp",
    left: "har fått en bot som vikar",
    countsAsLeft: "regnes nå som gått",
    hasLonger: "får lengre tid på å komme tilbake, siden serveren var nede",
    returned: "er tilbake",
  },
  stockRefilled: "Kastehaugen ble stokket til en ny bunke.",
};

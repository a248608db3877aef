// Keeps a view up to date from updates that come with `changes`. It only copies what they say, and judges nothing.

/** @param {Api.View} before @param {Api.Update} update @param {Api.ViewChanges} changes @returns {Api.View} */
export function changedView(before, { cursor, events }, { legalMoves, hand, pile }) {
  const view = { ...structuredClone(before), setup: before.setup, cursor, legalMoves, pile };
  if (hand.length) view.hand = hand;
  for (const { turnBegan, drew, took, melded, laidOff, discarded } of events) {
    const [pickup, laid] = [drew ?? took, melded ?? laidOff];
    if (pickup) {
      view.drawn = true;
      view.seats[pickup.seat].handCount++;
      view[drew ? "stockCount" : "pileCount"]--;
    } else if (laid) {
      const { seat, meld, points } = laid;
      const cards = laid.cards.map((card, at) => ({ card, seat, points: points[at] }));
      const below = laidOff?.below ?? 0;
      const earlier = view.melds[meld - 1]?.cards ?? [];
      view.melds[meld - 1] = { cards: [...cards.slice(0, below), ...earlier, ...cards.slice(below)] };
      view.seats[seat].handCount -= cards.length;
      if (melded) view.seats[seat].hasMelded = true;
    } else if (discarded) {
      view.seats[discarded.seat].handCount--;
      view.pileCount++;
      view.turns++;
    } else if (turnBegan) {
      [view.turn, view.drawn, view.deadline] = [turnBegan.seat, false, turnBegan.deadline];
    }
  }
  return view;
}

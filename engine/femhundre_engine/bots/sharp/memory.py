"""What an attentive player knows of the cards, worked out afresh from the events that the seat saw."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...cards import PACK, Card, packs_for
from ...events import Discarded, Event, LaidOff, Melded, RoundDealt, StockRefilled, Took, TookPile
from ...secrecy import View


class Memory(NamedTuple):
    pile: tuple[Card, ...]  # bottom to top; only the top card if the round was not followed from its deal
    held: tuple[tuple[Card, ...], ...]  # by seat: picked up from the pile, and not played since
    unseen: tuple[Card, ...]  # in the stock, or in a hand without our knowing


def recall(view: View, events: Sequence[Event]) -> Memory:
    pile: list[Card] = []
    held: list[list[Card]] = [[] for _ in view.hand_counts]
    for event in events:
        match event:
            case Discarded():
                pile.append(event.card)
                _forget(held[event.seat], (event.card,))
            case Melded() | LaidOff():
                _forget(held[event.seat], event.cards)
            case Took():
                held[event.seat].append(event.card)
                del pile[-1:]
            case TookPile():
                held[event.seat] += pile
                pile = []
            case StockRefilled():
                del pile[:-1]
            case RoundDealt():
                pile, held = [event.upcard], [[] for _ in held]
    if len(pile) != view.pile_count:
        pile = list(view.pile)
    held[view.turn] = list(view.hand)
    unseen = Counter(PACK * packs_for(len(held)))
    unseen.subtract([laid.card for meld in view.melds for laid in meld])
    for cards in (pile, *held):
        unseen.subtract(cards)
    return Memory(tuple(pile), tuple(map(tuple, held)), tuple(unseen.elements()))


def _forget(held: list[Card], cards: tuple[Card, ...]) -> None:
    for card in cards:
        if card in held:
            held.remove(card)

"""What an attentive player knows of the cards, worked out afresh from the events that the seat saw."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...cards import Card, as_held, deck
from ...events import Discarded, Drew, Event, LaidOff, Melded, RoundDealt, StockRefilled, Took, TookPile
from ...secrecy import View


class Memory(NamedTuple):
    pile: tuple[Card, ...]  # bottom to top; only the top card if the round was not followed from its deal
    held: tuple[tuple[Card, ...], ...]  # by seat: picked up from the pile, and not played since
    unseen: tuple[Card, ...]  # in the stock, or in a hand without our knowing
    unwanted: tuple[tuple[Card, ...], ...]  # by seat: discarded, or left on top of the pile for a draw


class SeenCards:
    """Where the cards that have lain face up on the pile are now. Every seat can know this."""

    def __init__(self, seats: int) -> None:
        self.pile: list[Card] = []
        self.held: list[list[Card]] = [[] for _ in range(seats)]
        self.unwanted: list[list[Card]] = [[] for _ in range(seats)]

    def follow(self, events: Iterable[Event]) -> None:
        pile, held, unwanted = self.pile, self.held, self.unwanted
        for event in events:
            # Not `match`, which is slower: a learning agent's every step runs through here.
            if type(event) is Discarded:
                pile.append(event.card)
                unwanted[event.seat].append(event.card)
                _forget(held[event.seat], (event.card,))
            elif type(event) is Drew:
                unwanted[event.seat] += pile[-1:]
            elif type(event) is Melded or type(event) is LaidOff:
                _forget(held[event.seat], event.cards)
            elif type(event) is Took:
                held[event.seat].append(event.card)
                del pile[-1:]
            elif type(event) is TookPile:
                held[event.seat] += pile
                pile.clear()
            elif type(event) is StockRefilled:
                del pile[:-1]
            elif type(event) is RoundDealt:
                pile[:], held[:] = [event.upcard], [[] for _ in held]
                unwanted[:] = [[] for _ in held]


def recall(view: View, events: Sequence[Event]) -> Memory:
    seen = SeenCards(len(view.hand_counts))
    seen.follow(events)
    pile, held = seen.pile, seen.held
    if len(pile) != view.pile_count:
        pile = list(view.pile)
    held[view.turn] = list(view.hand)
    unseen = Counter(deck(len(held), view.rules.jokers))
    unseen.subtract([as_held(laid.card) for meld in view.melds for laid in meld])
    for cards in (pile, *held):
        unseen.subtract(cards)
    unwanted = tuple(map(tuple, seen.unwanted))
    return Memory(tuple(pile), tuple(map(tuple, held)), tuple(unseen.elements()), unwanted)


def _forget(held: list[Card], cards: tuple[Card, ...]) -> None:
    for card in map(as_held, cards):
        if card in held:
            held.remove(card)

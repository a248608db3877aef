"""The pack. A card is its own notation, rank then suit, so the two copies of a card are equal."""

from collections.abc import Iterable
from typing import TypeAlias

Card: TypeAlias = str

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "D", "H", "S")
PACK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

ACE, KING = 1, 13
RANK = {card: RANKS.index(card[:-1]) + 1 for card in PACK}
SUIT = {card: card[-1] for card in PACK}
OF_RANK = {card: tuple(card[:-1] + suit for suit in SUITS) for card in PACK}

_PLACE_IN_PACK = {card: place for place, card in enumerate(PACK)}


def packs_for(seats: int) -> int:
    return 1 if seats < 5 else 2


def in_order(cards: Iterable[Card]) -> tuple[Card, ...]:
    """Sort by suit (clubs, diamonds, hearts, spades), then from ace to king."""
    return tuple(sorted(cards, key=_PLACE_IN_PACK.__getitem__))


def without(hand: tuple[Card, ...], cards: Iterable[Card]) -> tuple[Card, ...]:
    """Take one copy out for each card named. Raises ValueError if one is not there."""
    rest = list(hand)
    for card in cards:
        rest.remove(card)
    return tuple(rest)

"""The pack. A card is its own notation, rank then suit, so the two copies of a card are equal.

A joker is "JK" until it is laid. On the table it is named: "JK=6H" in a run, and "JK=9" in a set.
"""

from collections.abc import Iterable
from typing import TypeAlias

Card: TypeAlias = str

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "D", "H", "S")
PACK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

JOKER: Card = "JK"
JOKER_AS = {card: f"{JOKER}={card}" for card in PACK}
JOKER_OF_RANK = {number: f"{JOKER}={rank}" for number, rank in enumerate(RANKS, 1)}
JOKERS = frozenset((JOKER, *JOKER_AS.values(), *JOKER_OF_RANK.values()))
# The card that each counts as in a run.
FACE = {card: card for card in PACK} | {joker: card for card, joker in JOKER_AS.items()}

ACE, KING = 1, 13
RANK = {card: RANKS.index(face[:-1]) + 1 for card, face in FACE.items()}
RANK |= {joker: rank for rank, joker in JOKER_OF_RANK.items()}
SUIT = {card: face[-1] for card, face in FACE.items()}
OF_RANK = {card: tuple(card[:-1] + suit for suit in SUITS) for card in PACK}

_PLACE_IN_PACK = dict.fromkeys(JOKERS, len(PACK)) | {card: PACK.index(face) for card, face in FACE.items()}


def packs_for(seats: int) -> int:
    return 1 if seats < 5 else 2


def deck(seats: int, jokers: int) -> tuple[Card, ...]:
    """Every card in play, before the shuffle. `jokers` is the number in each pack."""
    return (PACK + (JOKER,) * jokers) * packs_for(seats)


def as_held(card: Card) -> Card:
    """The card as it is in a hand, where a joker has no name."""
    return JOKER if card in JOKERS else card


def in_order(cards: Iterable[Card]) -> tuple[Card, ...]:
    """Sort by suit (clubs, diamonds, hearts, spades), then from ace to king. Jokers with no suit go last."""
    return tuple(sorted(cards, key=_PLACE_IN_PACK.__getitem__))


def by_rank(hand: Iterable[Card]) -> dict[int, list[Card]]:
    """The cards of each rank that the hand has, leaving out its jokers."""
    found: dict[int, list[Card]] = {}
    for card in hand:
        if card != JOKER:
            found.setdefault(RANK[card], []).append(card)
    return found


def without(hand: tuple[Card, ...], cards: Iterable[Card]) -> tuple[Card, ...]:
    """Take one copy out for each card named. Raises ValueError if one is not there."""
    rest = list(hand)
    for card in cards:
        rest.remove(JOKER if card in JOKERS else card)
    return tuple(rest)

"""Sets and runs: which cards make one, in what order they lie, and what can be added.

A joker counts as the card that it is named. `jokers.py` finds the names.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

from .cards import (
    ACE,
    FACE,
    JOKER,
    JOKER_AS,
    JOKERS,
    KING,
    OF_RANK,
    PACK,
    RANK,
    RANKS,
    SUIT,
    SUITS,
    Card,
    by_rank,
    in_order,
)
from .rules import LOW_ACE, Rules

MIN_MELD, MAX_SET, MAX_RUN = 3, 4, 13


class LaidCard(NamedTuple):
    """A card on the table, with the seat that it scores for."""

    card: Card
    seat: int
    points: int


TableMeld: TypeAlias = tuple[LaidCard, ...]

SUIT_IN_ORDER = {suit: tuple(rank + suit for rank in (*RANKS, "A")) for suit in SUITS}
# The longest new run that can start at each card. From an ace it stops at the queen, because in a run
# of all thirteen cards the ace goes above the king.
_RUN_FROM = {
    card: SUIT_IN_ORDER[SUIT[card]][RANK[card] - 1 : KING - 1 if RANK[card] == ACE else None] for card in PACK
}
# An ace at either end of a run closes that end.
_BELOW = {card: SUIT_IN_ORDER[SUIT[card]][RANK[card] - 2] for card in FACE if RANK[card] != ACE}
_ABOVE = {card: SUIT_IN_ORDER[SUIT[card]][RANK[card]] for card in FACE if RANK[card] != ACE}
_ACES = frozenset(OF_RANK["AC"])


def arrange(cards: Sequence[Card]) -> tuple[Card, ...] | None:
    """Put the cards of a new meld in table order, or give None if they are no meld."""
    if len(cards) < MIN_MELD or JOKERS.issuperset(cards):
        return None
    ordered = in_order(cards)
    if len({RANK[card] for card in cards}) == 1:
        return ordered if len(cards) <= MAX_SET else None
    for run in (ordered, ordered[1:] + ordered[:1]):
        if tuple(map(FACE.get, run)) == _RUN_FROM[FACE[run[0]]][: len(run)]:
            return run
    return None


def fit(meld: TableMeld, cards: Sequence[Card]) -> tuple[tuple[Card, ...], tuple[Card, ...]] | None:
    """Split a lay-off into the cards that go below the meld and above it, or give None if it does not fit."""
    first, last = meld[0].card, meld[-1].card
    if not cards or len(meld) + len(cards) > (MAX_SET if is_set(meld) else MAX_RUN):
        return None
    if is_set(meld):
        return ((), in_order(cards)) if all(RANK[card] == RANK[first] for card in cards) else None
    rest = list(cards)
    # Extend the top end first, so that an ace which fits both ends goes high.
    above = _take_chain(rest, last, _ABOVE)
    below = _take_chain(rest, first, _BELOW)
    return None if rest else (below[::-1], above)


def _take_chain(cards: list[Card], end: Card, following: dict[Card, Card]) -> tuple[Card, ...]:
    chain = []
    while end in following and ((end := following[end]) in cards or (end := JOKER_AS[end]) in cards):
        cards.remove(end)
        chain.append(end)
    return tuple(chain)


def is_set(meld: TableMeld) -> bool:
    return RANK[meld[0].card] == RANK[meld[1].card]


def points_of_meld(cards: tuple[Card, ...], rules: Rules) -> tuple[int, ...]:
    """Each card's points in a new meld, which is in table order."""
    points = tuple(map(rules.points, cards))
    return (LOW_ACE, *points[1:]) if cards[0] in _ACES and RANK[cards[1]] != ACE else points


def points_of_lay_off(below: tuple[Card, ...], above: tuple[Card, ...], rules: Rules) -> tuple[int, ...]:
    """Each card's points in a lay-off, as `fit` split it."""
    low = [LOW_ACE if card in _ACES else rules.points(card) for card in below]
    return (*low, *map(rules.points, above))


def openings(meld: TableMeld) -> tuple[Card, ...]:
    """Every card but a joker that could be laid off on the meld by itself."""
    first, last = meld[0].card, meld[-1].card
    if RANK[first] == RANK[last]:
        return OF_RANK[first] if len(meld) < MAX_SET else ()
    if len(meld) == MAX_RUN:
        return ()
    below, above = _BELOW.get(first), _ABOVE.get(last)
    if below and above and below != above:
        return below, above
    only = below or above
    return (only,) if only else ()


def melds_in(hand: Sequence[Card]) -> Iterator[tuple[Card, ...]]:
    """Every different meld that a sorted hand could lay with no joker, each in table order."""
    held = dict.fromkeys(hand)
    held.pop(JOKER, None)
    for card in held:
        run = _RUN_FROM[card]
        if run[1] in held:
            length = 2
            while length < len(run) and run[length] in held:
                length += 1
                yield run[:length]
    for cards in by_rank(hand).values():
        if len(cards) >= MIN_MELD:
            yield from dict.fromkeys([*combinations(cards, MIN_MELD), *combinations(cards, MAX_SET)])

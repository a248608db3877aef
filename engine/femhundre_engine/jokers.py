"""What the jokers of a move can stand for, and the moves with jokers that `legal_moves` lists."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from .cards import FACE, JOKER, JOKER_AS, JOKER_OF_RANK, JOKERS, RANK, SUIT, Card, by_rank
from .melds import MAX_RUN, MIN_MELD, SUIT_IN_ORDER, TableMeld, is_set, openings

_SHORTEST_RUNS = tuple(
    suit[low : low + MIN_MELD] for suit in SUIT_IN_ORDER.values() for low in range(len(suit) - MIN_MELD + 1)
)


def namings(cards: Sequence[Card], meld: TableMeld = ()) -> list[Sequence[Card]]:
    """The cards with each joker named, in every way that might make a meld or extend `meld`.

    `arrange` and `fit` judge them. Jokers are alike, so two that only swap places count as one way.
    """
    if JOKERS.isdisjoint(cards):
        return [cards]
    together = [*(laid.card for laid in meld), *cards]
    natural = next((card for card in together if card not in JOKERS), None)
    if natural is None:
        return []
    found: list[Sequence[Card]] = []
    if all(card == JOKER or RANK[card] == RANK[natural] for card in together):
        found.append([JOKER_OF_RANK[RANK[natural]] if card in JOKERS else card for card in cards])
    if len(together) <= MAX_RUN:
        found += _in_a_run(cards, meld, SUIT_IN_ORDER[SUIT[natural]])
    return found


def _in_a_run(cards: Sequence[Card], meld: TableMeld, suit: tuple[Card, ...]) -> list[Sequence[Card]]:
    # A joker that is named by its rank alone takes the run's suit.
    named = [card if card in FACE else JOKER_AS[suit[RANK[card] - 1]] for card in cards if card != JOKER]
    taken = {FACE.get(card) for card in (*named, *(laid.card for laid in meld))}
    length = len(meld) + len(cards)
    runs = (set(suit[low : low + length]) for low in range(len(suit) - length + 1))
    gaps = dict.fromkeys(tuple(sorted(run - taken)) for run in runs if taken <= run)
    return [[*named, *map(JOKER_AS.__getitem__, gap)] for gap in gaps if len(gap) == cards.count(JOKER)]


def melds_with_jokers(hand: Sequence[Card]) -> Iterator[tuple[Card, ...]]:
    """Every meld of three cards with a joker that a sorted hand could lay, each in table order.

    There are at most 470. Longer ones would run to thousands, and each is one of these with lay-offs.
    """
    for jokers in range(1, min(hand.count(JOKER), MIN_MELD - 1) + 1):
        yield from _runs_with(jokers, set(hand))
        for rank, cards in by_rank(hand).items():
            for kept in dict.fromkeys(combinations(cards, MIN_MELD - jokers)):
                yield kept + (JOKER_OF_RANK[rank],) * jokers


def _runs_with(jokers: int, held: set[Card]) -> Iterator[tuple[Card, ...]]:
    for run in _SHORTEST_RUNS:
        for kept in combinations([card for card in run if card in held], MIN_MELD - jokers):
            yield tuple([card if card in kept else JOKER_AS[card] for card in run])


def joker_openings(meld: TableMeld) -> tuple[Card, ...]:
    """Every way to lay off one joker on the meld, named as it would lie."""
    cards = openings(meld)
    if cards and is_set(meld):
        return (JOKER_OF_RANK[RANK[cards[0]]],)
    return tuple(map(JOKER_AS.__getitem__, cards))

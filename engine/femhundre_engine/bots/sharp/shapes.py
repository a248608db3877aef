"""Cards as bits, to ask quickly which of them make a meld and which would complete one.

Each suit has sixteen bits: ace to king, a place where the ace is copied while runs are sought, and a gap
that keeps a run from reaching into the next suit. A joker has no bit, and is counted instead.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...cards import JOKER, OF_RANK, PACK, RANK, SUIT, SUITS, Card

BIT = {card: 1 << (16 * SUITS.index(SUIT[card]) + RANK[card] - 1) for card in PACK} | {JOKER: 0}


def bits(cards: Iterable[Card]) -> int:
    mask = 0
    for card in cards:
        mask |= BIT[card]
    return mask


EVERY_CARD = bits(PACK)
_ONE_SUIT = (1 << 13) - 1
_ACES = bits(OF_RANK["AS"])
_TEN_TO_KING = bits(card for card in PACK if RANK[card] >= 10)
_RANK_BITS = {card: bits(OF_RANK[card]) for card in PACK} | {JOKER: 0}


class Shape(NamedTuple):
    held: int
    melded: int  # held cards that are part of some meld, counting at most two for each joker
    wanted: int  # cards that would complete a meld
    natural: int  # those of them that need no joker
    paired: int  # ranks held at least twice
    jokers: int


def shape(cards: Sequence[Card]) -> Shape:
    held = once = twice = thrice = 0
    for card in cards:
        rank = _RANK_BITS[card]
        held |= BIT[card]
        thrice |= twice & rank
        twice |= once & rank
        once |= rank
    in_run = completing_a_run(held)
    melded, wanted, jokers = held & (in_run | thrice), in_run | twice, cards.count(JOKER)
    if jokers:
        loose = held & ~melded
        pairs = partnered(loose, EVERY_CARD) | loose & twice
        melded |= dearest(pairs, 2 * jokers) if pairs else dearest(loose, jokers // 2)
        line = _ace_at_both_ends(held)
        near = _ace_once(line << 1 | line >> 1 | line << 2 | line >> 2)
        wanted = EVERY_CARD if jokers > 1 else once | near
    return Shape(held, melded, wanted, in_run | twice, twice, jokers)


def completing_a_run(held: int) -> int:
    """The cards, held or not, that make a run with two held ones."""
    line = _ace_at_both_ends(held)
    up, down = line << 1, line >> 1
    return _ace_once(up & line << 2 | down & line >> 2 | up & down)


def of_ranks_held(held: int) -> tuple[int, int]:
    """The held cards whose rank is there in at least two suits, and in at least three."""
    both, either = held & held >> 16, held | held >> 16
    twice = both | both >> 32 | either & either >> 32
    thrice = both & either >> 32 | either & both >> 32
    return held & (twice & _ONE_SUIT) * _ACES, held & (thrice & _ONE_SUIT) * _ACES


def same_rank(mask: int) -> int:
    """Every card of these cards' ranks."""
    return ((mask | mask >> 16 | mask >> 32 | mask >> 48) & _ONE_SUIT) * _ACES


def one_by_one(mask: int) -> Iterator[int]:
    while mask:
        yield mask & -mask
        mask &= mask - 1


def neighbours(mask: int) -> int:
    line = _ace_at_both_ends(mask)
    return _ace_once(line << 1 | line >> 1)


def partnered(held: int, live: int) -> int:
    """The held cards that, with another held card and a live one, would make a run."""
    own, other = _ace_at_both_ends(held), _ace_at_both_ends(live)
    starts = own & own >> 1 & other >> 2 | own & other >> 1 & own >> 2 | other & own >> 1 & own >> 2
    return held & _ace_once(starts | starts << 1 | starts << 2)


def pairs_for_a_run(card: int, possible: int, unwanted: int) -> int:
    """How many pairs of possible cards make a run with the card, and with none of the unwanted ones."""
    own, other, barred = map(_ace_at_both_ends, (card, possible, unwanted))
    above, below = other >> 1 & other >> 2 & ~(barred >> 3), other << 1 & other << 2 & ~(barred << 3)
    return sum((own & pairs).bit_count() for pairs in (above, below, other << 1 & other >> 1))


def worth(mask: int, high_ace: int) -> int:
    aces, tens = (mask & _ACES).bit_count(), (mask & _TEN_TO_KING).bit_count()
    return 5 * (mask.bit_count() - aces + tens) + high_ace * aces


def dearest(mask: int, count: int = 1) -> int:
    """That many of the cards, those worth most first."""
    rest = mask
    for _ in range(count):
        best = rest & _ACES or rest & _TEN_TO_KING or rest
        rest ^= best & -best
    return mask ^ rest


def _ace_at_both_ends(mask: int) -> int:
    return mask | (mask & _ACES) << 13


def _ace_once(line: int) -> int:
    return (line | line >> 13 & _ACES) & EVERY_CARD

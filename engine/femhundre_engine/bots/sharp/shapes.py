"""Cards as bits, to ask quickly which of them make a meld and which would complete one.

Each suit has sixteen bits: ace to king, a place where the ace is copied while runs are sought, and a gap
that keeps a run from reaching into the next suit. A joker has no bit, and is counted instead.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...cards import JOKER, OF_RANK, PACK, RANK, SUIT, SUITS, Card

BIT = {card: 1 << (16 * SUITS.index(SUIT[card]) + RANK[card] - 1) for card in PACK} | {JOKER: 0}


def bits(cards: Iterable[Card]) -> int:
    mask = 0
    for card in cards:
        mask |= BIT[card]
    return mask


EVERY_CARD = bits(PACK)
_ACES = bits(OF_RANK["AS"])
_TEN_TO_KING = bits(card for card in PACK if RANK[card] >= 10)
_RANK_BITS = {card: bits(OF_RANK[card]) for card in PACK} | {JOKER: 0}


class Shape(NamedTuple):
    held: int
    melded: int  # held cards that are part of some meld, counting at most two for each joker
    wanted: int  # cards that would complete a meld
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
    line = _ace_at_both_ends(held)
    up, down = line << 1, line >> 1
    in_run = _ace_once(up & line << 2 | down & line >> 2 | up & down)
    melded, wanted, jokers = held & (in_run | thrice), in_run | twice, cards.count(JOKER)
    if jokers:
        loose = held & ~melded
        pairs = partnered(loose, EVERY_CARD) | loose & twice
        melded |= _best(pairs, 2 * jokers) if pairs else _best(loose, jokers // 2)
        wanted = EVERY_CARD if jokers > 1 else once | _ace_once(up | down | line << 2 | line >> 2)
    return Shape(held, melded, wanted, twice, jokers)


def neighbours(mask: int) -> int:
    line = _ace_at_both_ends(mask)
    return _ace_once(line << 1 | line >> 1)


def partnered(held: int, live: int) -> int:
    """The held cards that, with another held card and a live one, would make a run."""
    own, other = _ace_at_both_ends(held), _ace_at_both_ends(live)
    starts = own & own >> 1 & other >> 2 | own & other >> 1 & own >> 2 | other & own >> 1 & own >> 2
    return held & _ace_once(starts | starts << 1 | starts << 2)


def worth(mask: int, high_ace: int) -> int:
    aces, tens = (mask & _ACES).bit_count(), (mask & _TEN_TO_KING).bit_count()
    return 5 * (mask.bit_count() - aces + tens) + high_ace * aces


def _best(mask: int, count: int) -> int:
    """That many of the cards, those worth most first."""
    rest = mask
    for _ in range(count):
        dearest = rest & _ACES or rest & _TEN_TO_KING or rest
        rest ^= dearest & -dearest
    return mask ^ rest


def _ace_at_both_ends(mask: int) -> int:
    return mask | (mask & _ACES) << 13


def _ace_once(line: int) -> int:
    return (line | line >> 13 & _ACES) & EVERY_CARD

"""What a hand could lay after its next draw, tried for every card that may come.

Jokers make rounds short, so the race to go out is decided by such odds. A `Shape` is too rough for them,
since it counts a card both in a run and in a set.
"""

from functools import lru_cache
from typing import NamedTuple

from ...rules import DEFAULT_RULES, Rules
from .shapes import (
    Shape,
    completing_a_run,
    dearest,
    neighbours,
    of_ranks_held,
    one_by_one,
    same_rank,
    worth,
)

_ACE = DEFAULT_RULES.high_ace  # only to choose between melds


class Unseen(NamedTuple):
    """The cards that may be drawn."""

    once: int
    twice: int
    jokers: int

    def copies(self, cards: int) -> int:
        return (cards & self.once).bit_count() + (cards & self.twice).bit_count()


class Prospects(NamedTuple):
    """Means over the cards that may be drawn."""

    points: float
    cards_left: float
    going_out: float
    has_melded: float


def prospects(
    hand: Shape, size: int, unseen: Unseen, ends: tuple[int, int], has_melded: bool, rules: Rules
) -> Prospects:
    """`ends` are the cards that fit the table, and those of them that fit a run."""
    held, jokers, (fits, runs) = hand.held, hand.jokers, ends
    useful = unseen.once & (hand.wanted | fits | neighbours(held & runs | hand.melded))
    draws = [(2 if card & unseen.twice else 1, held | card, jokers) for card in one_by_one(useful)]
    draws += [(unseen.jokers, held, jokers + 1), (unseen.copies(~useful), held, jokers)]
    count = points = cards_left = going_out = melding = 0
    for copies, cards, wild in draws:
        if copies:
            kept, melded = left_over(cards, wild, runs, fits ^ runs, has_melded)
            left = size + 1
            if melded:
                left -= (cards ^ kept).bit_count() + wild
                points += copies * (worth(cards ^ kept, rules.high_ace) + wild * rules.joker_points)
                going_out += copies * (left <= 1)
                melding += copies
            cards_left += copies * left
            count += copies
    return Prospects(*(total / max(count, 1) for total in (points, cards_left, going_out, melding)))


@lru_cache(16384)
def left_over(held: int, jokers: int, runs: int, sets: int, has_melded: bool) -> tuple[int, bool]:
    """The cards that stay in hand when runs, sets and lay-offs are laid, and whether the seat has melded."""
    left = held
    if in_runs := held & completing_a_run(held):
        left, runs = held ^ in_runs, runs | neighbours(in_runs)
    left ^= of_ranks_held(left)[1]
    if has_melded := has_melded or left != held:
        left, runs = _lay_off(left & ~sets, runs)
    while jokers and left:
        run, pair = _best_with_a_joker(left)
        if pair and (run & left).bit_count() <= 2 and worth(pair, _ACE) > worth(run & left, _ACE):
            left, jokers = left ^ pair, jokers - 1
        elif run:
            left, runs, jokers = left & ~run, runs | neighbours(run), jokers - 1
        elif jokers > 1:
            left, jokers = left ^ dearest(left), jokers - 2
        else:
            break
        has_melded = True
        left, runs = _lay_off(left & ~sets, runs)
    return left, has_melded


def _best_with_a_joker(held: int) -> tuple[int, int]:
    """The longest run that one joker would complete, and the dearest pair. Each is 0 if there is none."""
    filled = (held | gap for gap in one_by_one(completing_a_run(held)))
    runs = (cards & completing_a_run(cards) for cards in filled)
    longest = max(runs, key=lambda run: (run.bit_count(), worth(run & held, _ACE)), default=0)
    return longest, held & same_rank(dearest(of_ranks_held(held)[0]))


def _lay_off(held: int, runs: int) -> tuple[int, int]:
    while fitting := held & runs:
        held, runs = held ^ fitting, runs | neighbours(fitting)
    return held, runs

"""A mistake takes two judges: `sharp` must propose a better move, and playouts must confirm its worth."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from ..bots.sharp import outcome
from ..bots.sharp.memory import Memory
from ..bots.sharp.network import value
from ..bots.sharp.options import Option, endings, options
from ..bots.sharp.outlook import Outlook
from ..cards import in_order
from ..moves import Discard, Draw, Move, TakePile
from ..secrecy import View
from .greedy import greedy_moves
from .playout import Playout

LEAST_COST = 10
"""The points that a move must cost to be called a mistake."""
_LEAST_PROPOSED = 6
_DEALS_AT_ONCE, _MOST_DEALS = 24, 168
_STANDARD_ERRORS = 2.5
_CLEAR_STANDARD_ERRORS = 5


class Decision(NamedTuple):
    """A turn has two: the pickup, and all that follows it. Nothing in one is hidden from its player."""

    view: View
    memory: Memory
    played: tuple[Move, ...]


class Mistake(NamedTuple):
    better: tuple[Move, ...]
    cost: float
    """By how much the better moves raise the seat's expected lead in the round over the others' average."""
    standard_error: float


def judge(decision: Decision) -> Mistake | None:
    """The same decision always gets the same verdict."""
    outlook = Outlook(decision.view, decision.memory)
    own = _ways_played(decision, outlook)
    choices = _sound([*own, *options(outlook)], outlook)

    def worth(option: Option) -> float:
        rest = outlook.others_caught_with() if option.position is None else value(option.position)
        return round(option.points + rest, 4)

    best = max(choices, key=worth)
    if worth(best) - max(map(worth, own)) < _LEAST_PROPOSED or any(_wins(way, outlook) for way in own):
        return None
    played = own[0]
    if not decision.view.drawn:
        # Only the pickups are on trial, so both are followed by laying as much as possible.
        alike = [option for option in choices if option.moves[0] == best.moves[0]]
        played, best = (max(ways, key=lambda way: (way.points, worth(way))) for ways in (own, alike))
    return _confirmed(decision, played.moves, best.moves)


def _ways_played(decision: Decision, outlook: Outlook) -> list[Option]:
    """The moves as they were played or, for a pickup, the ways in which that turn could have gone on."""
    view, memory, played = decision
    if played == (Draw(),):
        return [Option(played, 0, outlook.before_drawing())]
    if not view.drawn:
        taken = memory.pile if played == (TakePile(),) else memory.pile[-1:]
        hand, left, owing = in_order(view.hand + taken), memory.pile[: -len(taken)], len(taken) > 1
        meld_from = taken if owing and view.rules.meld_from_pile else ()
        return list(endings(outlook, played, hand, left, owing, meld_from))
    table = Playout(view, memory, memory.unseen)
    table.make(played)
    if not isinstance(last := played[-1], Discard) or table.over:
        return [Option(played, table.points[view.turn], None)]
    hand = in_order([*table.hands[view.turn], last.card])
    position = outlook.after_discarding(hand, memory.pile, tuple(table.melds))[last.card]
    return [Option(played, table.points[view.turn], position)]


def _wins(option: Option, outlook: Outlook) -> bool:
    return option.position is None and outcome(option.points, outlook) > 0


def _sound(choices: list[Option], outlook: Outlook) -> list[Option]:
    """Points in the round are no reason to pass up winning the game, or to go out and lose it."""
    return (
        [option for option in choices if _wins(option, outlook)]
        or [option for option in choices if option.position or outcome(option.points, outlook) >= 0]
        or choices
    )


def _confirmed(decision: Decision, played: Sequence[Move], better: tuple[Move, ...]) -> Mistake | None:
    """Play both on the same guesses at the hidden cards, until the difference is clear either way."""
    view, memory, _ = decision
    random, unseen = Random(" ".join((*view.hand, *memory.pile))), list(memory.unseen)

    def lead_after(moves: Sequence[Move], pile_watchers: Sequence[int]) -> float:
        table = Playout(view, memory, unseen)
        table.make(moves)
        table.make(greedy_moves(table, pile_watchers))
        return table.lead(view.turn)

    gains: list[float] = []
    while True:
        for deal in range(_DEALS_AT_ONCE):
            random.shuffle(unseen)
            # Some opponents watch the pile and some do not, and advice should hold against both.
            pile_watchers = range(len(view.hand_counts)) if deal % 2 else [view.turn]
            gains.append(lead_after(better, pile_watchers) - lead_after(played, pile_watchers))
        cost, error = fmean(gains), stdev(gains) / sqrt(len(gains))
        is_clear = len(gains) > _DEALS_AT_ONCE and cost > _CLEAR_STANDARD_ERRORS * error
        least = max(LEAST_COST, _STANDARD_ERRORS * error * sqrt(len(gains) / _MOST_DEALS))
        if is_clear or len(gains) >= _MOST_DEALS:
            return Mistake(better, cost, error) if cost >= least else None
        if cost + error < least:
            return None

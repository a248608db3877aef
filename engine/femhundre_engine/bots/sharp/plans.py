"""The ways to lay cards in one turn, from as many as possible to none, since holding back can pay."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...cards import JOKER, Card, without
from ...jokers import joker_openings, melds_with_jokers
from ...melds import LaidCard, TableMeld, fit, is_set, melds_in, openings, points_of_lay_off, points_of_meld
from ...moves import LayOff, Meld, Move
from ...secrecy import View
from ...state import pays_for_pile
from ..laying import most_to_lay, must_wait

# This bounds the search, so that a hand of forty cards costs little more than one of ten.
_BEAM = 4
_PLANS = 6
_PLANS_A_JOKER = 2


class Plan(NamedTuple):
    moves: tuple[Move, ...]
    points: int
    hand: tuple[Card, ...]  # what is left
    melds: tuple[TableMeld, ...]  # the table afterwards


def plans(view: View, hand: tuple[Card, ...], meld_from: tuple[Card, ...] = ()) -> list[Plan]:
    """The few best plans for a sorted hand, each leaving different cards, and the plan to lay nothing.

    With `meld_from`, a plan's first meld holds one of those cards.
    """
    nothing = Plan((), 0, hand, view.melds)
    if must_wait(view.rules, view.turns, len(view.hand_counts)):
        return [nothing]
    found = [*_without_jokers(view, nothing, meld_from), nothing]
    # Jokers are spent last and one at a time, or their points would crowd out the plans that keep them.
    for left in range(hand.count(JOKER), 0, -1):
        found += _with_a_joker(view, [plan for plan in found if plan.hand.count(JOKER) == left], meld_from)
    return found


def _without_jokers(view: View, nothing: Plan, meld_from: tuple[Card, ...]) -> list[Plan]:
    found = list(_with_lay_offs(view, nothing)) if view.has_melded[view.turn] else []
    grown = list(_with_a_meld(view, nothing, melds_in(nothing.hand), meld_from))
    while beam := _richest(grown, _BEAM):
        # Of two plans that leave the same cards the earlier is kept, so one with a meld comes first.
        found = [*beam, *(more for plan in beam for more in _with_lay_offs(view, plan)), *found]
        grown = [more for plan in beam for more in _with_a_meld(view, plan, melds_in(plan.hand))]
    return _richest(found, _PLANS)


def _with_a_joker(view: View, before: list[Plan], meld_from: tuple[Card, ...]) -> list[Plan]:
    """The best ways to go on with a joker in a new meld, and with one laid off, and then with lay-offs."""
    melding: list[Plan] = []
    laying_off: list[Plan] = []
    for plan in before:
        has_new_meld = len(plan.melds) > len(view.melds)
        melding += _with_a_meld(view, plan, melds_with_jokers(plan.hand), () if has_new_meld else meld_from)
        if (has_new_meld or view.has_melded[view.turn]) and most_to_lay(plan.hand, view.rules):
            # Sets first: a joker fills one, and leaves the others nothing new to lay off.
            for index in sorted(range(len(plan.melds)), key=lambda index: not is_set(plan.melds[index])):
                laying_off += [
                    _lay_off(view, plan, card, index) for card in joker_openings(plan.melds[index])
                ]
    found = []
    for ways in (melding, laying_off):
        finished = [more for plan in ways for more in _with_lay_offs(view, plan)[-1:]]
        found += _richest([*ways, *finished], _PLANS_A_JOKER)
    return found


def _richest(found: list[Plan], count: int) -> list[Plan]:
    by_hand: dict[tuple[Card, ...], Plan] = {}
    for plan in sorted(found, key=lambda plan: -plan.points):
        by_hand.setdefault(plan.hand, plan)
    return list(by_hand.values())[:count]


def _with_a_meld(
    view: View, plan: Plan, melds: Iterable[tuple[Card, ...]], meld_from: tuple[Card, ...] = ()
) -> Iterator[Plan]:
    most = most_to_lay(plan.hand, view.rules)
    for cards in melds:
        if len(cards) > most or not pays_for_pile(cards, meld_from):
            continue
        points = points_of_meld(cards, view.rules)
        meld = tuple(LaidCard(card, view.turn, worth) for card, worth in zip(cards, points, strict=True))
        moves = (*plan.moves, Meld(cards))
        yield Plan(moves, plan.points + sum(points), without(plan.hand, cards), (*plan.melds, meld))


def _with_lay_offs(view: View, plan: Plan) -> list[Plan]:
    """The plan with every lay-off that it allows, and with all but the last, which can put off going out."""
    steps = []
    # Runs first: a card laid on a run may make room for the next.
    for index in sorted(range(len(plan.melds)), key=lambda index: is_set(plan.melds[index])):
        while fitting := [card for card in openings(plan.melds[index]) if card in plan.hand]:
            if not most_to_lay(plan.hand, view.rules):
                break
            plan = _lay_off(view, plan, fitting[0], index)
            steps.append(plan)
    return steps[-2:]


def _lay_off(view: View, plan: Plan, card: Card, index: int) -> Plan:
    meld = plan.melds[index]
    below, above = fit(meld, (card,)) or ((), ())
    (points,) = points_of_lay_off(below, above, view.rules)
    laid = LaidCard(card, view.turn, points)
    melds = (*plan.melds[:index], (laid, *meld) if below else (*meld, laid), *plan.melds[index + 1 :])
    moves = (*plan.moves, LayOff((card,), index + 1))
    return Plan(moves, plan.points + points, without(plan.hand, (card,)), melds)

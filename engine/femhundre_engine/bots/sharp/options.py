"""The ways to play out the turn, each with what it gains at once and the position that it leaves."""

from collections.abc import Iterator
from typing import NamedTuple

from ...cards import Card, in_order
from ...moves import Discard, Draw, Move, Take, TakePile
from ...rules import GOING_OUT_BONUS
from ..steady import can_use
from .outlook import Features, Outlook
from .plans import plans


class Option(NamedTuple):
    moves: tuple[Move, ...]  # to the end of the turn, or just the draw
    points: int  # scored by these moves, with any bonus and penalty
    position: Features | None  # None if they go out


def options(outlook: Outlook) -> list[Option]:
    view, pile = outlook.view, outlook.memory.pile
    if view.drawn:
        return list(_endings(outlook, (), view.hand, pile, view.must_meld))
    found = [Option((Draw(),), 0, outlook.before_drawing())]
    # Taking a card that is of no use yet, or putting it back, is a pass: a table of such bots would stall.
    if Take() in view.legal_moves and can_use(view, pile[-1]):
        endings = _endings(outlook, (Take(),), in_order((*view.hand, pile[-1])), pile[:-1], owing=False)
        found += [option for option in endings if option.moves[-1] != Discard(pile[-1])]
    if TakePile() in view.legal_moves and 1 < len(pile) == view.pile_count:
        found += _endings(outlook, (TakePile(),), in_order(view.hand + pile), (), owing=True)
    return found


def _endings(
    outlook: Outlook, pickup: tuple[Move, ...], hand: tuple[Card, ...], pile: tuple[Card, ...], owing: bool
) -> Iterator[Option]:
    view = outlook.view
    candidates = plans(view, hand)
    melding = [plan for plan in candidates if len(plan.melds) > len(view.melds)]
    penalty = view.rules.pile_penalty if owing and not melding else 0
    for plan in (melding or candidates) if owing else candidates:
        moves, points = pickup + plan.moves, plan.points - penalty
        if len(plan.hand) <= 1:
            yield Option((*moves, *map(Discard, plan.hand)), points + GOING_OUT_BONUS, None)
            continue
        for card, position in outlook.after_discarding(plan.hand, pile, plan.melds).items():
            yield Option((*moves, Discard(card)), points, position)

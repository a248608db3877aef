"""The ways to play out the turn, each with what it gains at once and the position that it leaves."""

from collections.abc import Iterator
from typing import NamedTuple

from ...cards import JOKER, Card, in_order
from ...moves import Discard, Draw, Move, Take, TakePile
from ...state import pays_for_pile
from ..laying import can_use, possible_melds
from .outlook import Features, Outlook
from .plans import plans


class Option(NamedTuple):
    moves: tuple[Move, ...]  # to the end of the turn, or just the draw
    points: int  # scored by these moves, with any bonus and penalty
    position: Features | None  # None if they go out


def options(outlook: Outlook) -> list[Option]:
    view, pile = outlook.view, outlook.memory.pile
    if view.drawn:
        return list(endings(outlook, (), view.hand, pile, view.must_meld, view.meld_from))
    found = [Option((Draw(),), 0, outlook.before_drawing())]
    # Taking a card that is of no use yet, or putting it back, is a pass: a table of such bots would stall.
    take = TakePile() if view.rules.whole_pile_only and view.pile_count == 1 else Take()
    if take in view.legal_moves and can_use(view, pile[-1]):
        taking = endings(outlook, (take,), in_order((*view.hand, pile[-1])), pile[:-1], owing=False)
        found += [option for option in taking if option.moves[-1] != Discard(pile[-1])]
    if TakePile() in view.legal_moves and 1 < len(pile) == view.pile_count:
        hand, meld_from = in_order(view.hand + pile), pile if view.rules.meld_from_pile else ()
        if not meld_from or any(pays_for_pile(meld, meld_from) for meld in possible_melds(hand, view.rules)):
            found += endings(outlook, (TakePile(),), hand, (), owing=True, meld_from=meld_from)
    return found


def endings(
    outlook: Outlook,
    pickup: tuple[Move, ...],
    hand: tuple[Card, ...],
    pile: tuple[Card, ...],
    owing: bool,
    meld_from: tuple[Card, ...] = (),
) -> Iterator[Option]:
    view = outlook.view
    candidates = plans(view, hand, meld_from)
    paying = [plan for plan in candidates if len(plan.melds) > len(view.melds)]
    if meld_from and not paying:
        candidates = plans(view, hand)  # the penalty cannot be avoided, but other melds still score
    penalty = view.rules.pile_penalty if owing and not paying else 0
    for plan in (paying or candidates) if owing else candidates:
        moves, points = pickup + plan.moves, plan.points - penalty
        if len(plan.hand) <= 1:
            yield Option((*moves, *map(Discard, plan.hand)), points + view.rules.going_out_bonus, None)
            continue
        for card, position in outlook.after_discarding(plan.hand, pile, plan.melds).items():
            if card != JOKER or set(plan.hand) == {JOKER}:
                yield Option((*moves, Discard(card)), points, position)

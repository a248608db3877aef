"""The fixed yardstick: it lays all it can, sees only the top of the pile, and remembers nothing."""

from collections.abc import Sequence

from ..cards import JOKER, JOKERS, in_order, without
from ..clock import clock_discard
from ..events import Event
from ..moves import Discard, Draw, LayOff, Meld, Move, Take, TakePile
from ..secrecy import View
from ..state import pays_for_pile
from .laying import can_use, must_wait, possible_melds


def steady(view: View, events: Sequence[Event] = ()) -> Move:
    if not view.drawn:
        return _pickup(view)
    melds = [move for move in view.legal_moves if isinstance(move, Meld)]
    if melds:
        # It may stand in for a player who has just taken the pile.
        paying = [meld for meld in melds if pays_for_pile(meld.cards, view.meld_from)]
        return max(
            paying or melds,
            key=lambda meld: (_thrift(view, meld), len(meld.cards), sum(map(view.rules.points, meld.cards))),
        )
    lay_offs = [move for move in view.legal_moves if isinstance(move, LayOff)]
    return max(lay_offs, key=lambda move: _thrift(view, move)) if lay_offs else steady_discard(view)


def steady_discard(view: View) -> Discard:
    """The least connected card of the hand, and of those the costliest to be caught with."""
    return clock_discard(view.hand, view.rules)


def _pickup(view: View) -> Move:
    top = view.pile[-1]
    if len(view.legal_moves) == 1 or not can_use(view, top):
        return Draw()
    hand = in_order((*view.hand, top))
    if Take() in view.legal_moves:
        waits = must_wait(view.rules, view.turns, len(view.hand_counts))
        return Draw() if waits and clock_discard(hand, view.rules) == Discard(top) else Take()
    # The top card comes only with the whole pile, so it must make the meld that is owed.
    pays = any(pays_for_pile(meld, (top,)) for meld in possible_melds(hand, view.rules))
    return TakePile() if pays or view.pile_count == 1 else Draw()


def _thrift(view: View, move: Meld | LayOff) -> tuple[bool, int]:
    """Higher for a move that leaves no joker to be the last discard, and then for one that spends fewer."""
    strands_a_joker = view.rules.discard_to_go_out and set(without(view.hand, move.cards)) == {JOKER}
    return not strands_a_joker, -sum(card in JOKERS for card in move.cards)

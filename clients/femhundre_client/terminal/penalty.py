"""Tells which moves cost the pile penalty, so that the prompt can ask first."""

from femhundre.v1.view_pb2 import View
from femhundre_engine import Discard, LayOff, Meld, Move
from femhundre_engine.state import pays_for_pile


def penalty_of(move: Move, view: View) -> int:
    """The points that the viewer would lose, by ending the turn without the meld that they owe."""
    if not view.must_meld or view.turn != view.seat:
        return 0
    match move:
        case Discard(card):
            costs = card in view.hand
        case _ if view.setup.rules.discard_to_go_out:
            costs = False
        case LayOff(cards, _):
            costs = len(cards) == len(view.hand)
        case Meld(cards):
            costs = len(cards) == len(view.hand) and not pays_for_pile(cards, tuple(view.meld_from))
        case _:
            costs = False
    return view.setup.rules.pile_penalty if costs else 0

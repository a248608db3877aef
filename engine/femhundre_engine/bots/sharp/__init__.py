"""The strong bot. It remembers the cards, lists the ways to play out its turn, and takes the best."""

from collections.abc import Sequence

from ...events import Event
from ...moves import Move
from ...secrecy import View
from .memory import recall
from .network import value
from .options import Option, options
from .outlook import Outlook

# The value of winning the game, in points, and the uncertainty in estimating another seat's hand.
_WIN_VALUE = 200
_HAND_UNCERTAINTY = 15


def sharp(view: View, events: Sequence[Event] = ()) -> Move:
    if len(view.legal_moves) == 1:
        return view.legal_moves[0]
    outlook = Outlook(view, recall(view, events))
    return max(options(outlook), key=lambda option: _option_value(option, outlook)).moves[0]


def _option_value(option: Option, outlook: Outlook) -> float:
    if option.position is not None:
        total = option.points + value(option.position)
    else:
        total = option.points + outlook.others_caught_with() + _WIN_VALUE * outcome(option.points, outlook)
    # Rounded, so that the last bits of a float cannot choose between equal options.
    return round(total, 4)


def outcome(points: int, outlook: Outlook) -> float:
    """From 1 if going out with these points surely wins the game, to -1 if it surely loses it."""
    view = outlook.view
    totals = [total - penalty for total, penalty in zip(view.totals, view.penalties, strict=True)]
    for meld in view.melds:
        for laid in meld:
            totals[laid.seat] += laid.points
    own = totals[view.turn] + points
    rival = max(totals[seat] - outlook.expected_hand(seat) for seat in outlook.others)
    if view.rules.rounds:
        ends = float(view.round == view.rules.rounds)
    else:
        rival_finishes = _clamp((rival - view.rules.target) / _HAND_UNCERTAINTY) / 2 + 0.5
        ends = 1 if own >= view.rules.target else rival_finishes
    return ends * _clamp((own - rival) / _HAND_UNCERTAINTY)


def _clamp(number: float) -> float:
    return max(-1, min(1, number))

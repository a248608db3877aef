"""A weak bot: `steady` with a beginner's mistakes, chosen so that none looks like a bug."""

import zlib
from collections.abc import Sequence

from ..cards import JOKER
from ..clock import connections
from ..events import Event
from ..moves import Discard, Draw, LayOff, Move
from ..secrecy import View
from .steady import steady

# The percentage of turns in which each mistake is made.
_IGNORES_THE_PILE = 60
_OVERLOOKS_LAY_OFFS = 50
_BREAKS_UP_A_PAIR = 35


def easy(view: View, events: Sequence[Event] = ()) -> Move:
    move = steady(view)
    if not view.drawn:
        return Draw() if view.pile[-1] != JOKER and _lapses(view, "pile", _IGNORES_THE_PILE) else move
    if JOKER in view.hand:
        return move  # even a beginner takes care with a joker
    if isinstance(move, LayOff) and len(view.hand) > 2 and _lapses(view, "lay-off", _OVERLOOKS_LAY_OFFS):
        return _discard(view)
    return _discard(view) if isinstance(move, Discard) else move


def _discard(view: View) -> Discard:
    # Throwing away a card that fits the table would look broken, where keeping it only looks slow.
    fitting = {move.cards[0] for move in view.legal_moves if isinstance(move, LayOff)}
    spare = [card for card in view.hand if card not in fitting] or list(view.hand)
    spare.sort(key=lambda card: (connections(card, view.hand), view.rules.points(card)))
    return Discard(spare[len(spare) // 2 if _lapses(view, "discard", _BREAKS_UP_A_PAIR) else 0])


def _lapses(view: View, kind: str, percent: int) -> bool:
    """A pseudo-random draw that gives the same result throughout a turn."""
    return zlib.crc32(f"{kind} {view.round} {view.turns} {view.totals}".encode()) % 100 < percent

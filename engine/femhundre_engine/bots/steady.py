"""The fixed yardstick: it lays all it can, never takes the whole pile, and remembers nothing."""

from collections.abc import Sequence

from ..cards import ACE, KING, RANK, SUIT, Card, in_order, without
from ..events import Event
from ..melds import melds_in, openings
from ..moves import Discard, Draw, LayOff, Meld, Move, Take
from ..secrecy import View


def steady(view: View, events: Sequence[Event] = ()) -> Move:
    if not view.drawn:
        return Take() if Take() in view.legal_moves and can_use(view, view.pile[-1]) else Draw()
    melds = [move for move in view.legal_moves if isinstance(move, Meld)]
    if melds:
        return max(melds, key=lambda meld: (len(meld.cards), sum(map(view.rules.points, meld.cards))))
    lay_offs = [move for move in view.legal_moves if isinstance(move, LayOff)]
    return lay_offs[0] if lay_offs else steady_discard(view)


def steady_discard(view: View) -> Discard:
    """The least connected card of the hand, and of those the costliest to be caught with."""
    return Discard(min(view.hand, key=lambda card: (connections(card, view.hand), -view.rules.points(card))))


def can_use(view: View, card: Card) -> bool:
    """Whether the card could be laid in this turn."""
    melds = list(melds_in(in_order((*view.hand, card))))
    if any(card in meld for meld in melds):
        return True
    may_lay_off = bool(melds) or view.has_melded[view.turn]
    return may_lay_off and any(card in openings(meld) for meld in view.melds)


def connections(card: Card, hand: tuple[Card, ...]) -> int:
    """Two for each other card of its rank or next to it in its suit, and one for each a gap away."""
    score = 0
    for other in without(hand, (card,)):
        if RANK[other] == RANK[card]:
            score += 2
        elif SUIT[other] == SUIT[card]:
            low, high = sorted((RANK[card], RANK[other]))
            apart = min(high - low, KING + 1 - high) if low == ACE else high - low
            score += max(0, 3 - apart)
    return score

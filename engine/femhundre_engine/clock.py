"""What the clock discards for a player whose time is up.

This is part of version 1 of the rules, and stored games are verified against it: it must never change.
A bot that wants a better discard needs a function of its own.
"""

from .cards import ACE, JOKER, KING, RANK, SUIT, Card, in_order, without
from .moves import Discard
from .rules import Rules


def clock_discard(hand: tuple[Card, ...], rules: Rules) -> Discard:
    """The least connected card. Of several, the one worth most points, and then the first when sorted.

    A joker goes only from a hand that holds nothing else.
    """
    cards = in_order(card for card in hand if card != JOKER)
    return Discard(
        min(cards, key=lambda card: (connections(card, cards), -rules.points(card)), default=JOKER)
    )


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

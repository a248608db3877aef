"""What the house rules would let a hand lay, for looking further ahead than `legal_moves` does."""

from collections.abc import Sequence

from ..cards import JOKER, Card, in_order
from ..jokers import melds_with_jokers
from ..melds import melds_in, openings
from ..rules import Rules
from ..secrecy import View


def must_wait(rules: Rules, turns: int, seats: int) -> bool:
    """Whether it is too early in the round to lay anything."""
    return rules.no_melds_in_first_lap and turns < seats


def most_to_lay(hand: Sequence[Card], rules: Rules) -> int:
    return len(hand) - rules.discard_to_go_out


def possible_melds(hand: Sequence[Card], rules: Rules) -> list[tuple[Card, ...]]:
    """The melds that `legal_moves` would list for a sorted hand, once the first lap is over."""
    most = most_to_lay(hand, rules)
    melds = (*melds_in(hand), *melds_with_jokers(hand)) if JOKER in hand else melds_in(hand)
    return [meld for meld in melds if len(meld) <= most]


def can_use(view: View, card: Card) -> bool:
    """Whether the card is a joker, or could be laid as soon as the seat may lay."""
    melds = possible_melds(in_order((*view.hand, card)), view.rules)
    if card == JOKER or any(card in meld for meld in melds):
        return True
    may_lay_off = bool(melds) or view.has_melded[view.turn]
    return may_lay_off and any(card in openings(meld) for meld in view.melds)

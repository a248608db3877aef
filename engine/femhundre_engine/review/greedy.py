"""How every seat plays in a playout: it lays all that it can, and chooses the rest by quick rules."""

from collections.abc import Collection, Iterator

from ..bots.laying import most_to_lay, must_wait, possible_melds
from ..bots.sharp.shapes import BIT, EVERY_CARD, bits, partnered, shape, worth
from ..cards import JOKER, JOKERS, Card, in_order
from ..jokers import joker_openings
from ..melds import MIN_MELD
from ..moves import Draw, LayOff, Meld, Move, Take, TakePile
from ..state import pays_for_pile
from ..turn import DISCARDS
from .playout import Playout

# The share of their points that useless cards are expected to cost, unless another seat is nearly out.
_RISK_OF_USELESS_CARDS = 0.4
_NEARLY_OUT = 2

_DRAW, _TAKE, _TAKE_PILE = Draw(), Take(), TakePile()


def greedy_moves(table: Playout, pile_watchers: Collection[int]) -> Iterator[Move]:
    """The moves from after a first pickup to the round's end. Make each before asking for the next.

    Only the `pile_watchers` take the whole pile for the cards that lie under its top.
    """
    while not table.over:
        waits = must_wait(table.rules, table.turns, len(table.hands))
        if not table.drawn:
            yield _pickup(table, table.turn in pile_watchers, waits)
        if not table.over:
            yield from _rest_of_turn(table, waits)


def _pickup(table: Playout, watches: bool, waits: bool) -> Move:
    rules, hand, pile = table.rules, table.hands[table.turn], table.pile
    has_melded = table.has_melded[table.turn]
    may_take_pile = (has_melded or rules.pile_before_meld) and not waits
    if watches and may_take_pile and _is_pile_worth_taking(table):
        return _TAKE_PILE
    to_meld = shape(hand).wanted if most_to_lay(hand, rules) + 1 >= MIN_MELD else 0
    if pile[-1] != JOKER and not BIT[pile[-1]] & (to_meld | table.fits * has_melded):
        return _DRAW
    if not rules.whole_pile_only:
        return _TAKE
    return _TAKE_PILE if may_take_pile and (len(pile) == 1 or _is_pile_worth_taking(table)) else _DRAW


def _is_pile_worth_taking(table: Playout) -> bool:
    if len(table.pile) == 1:
        return False
    whole, pile, rules = shape(table.hands[table.turn] + table.pile), bits(table.pile), table.rules
    if not whole.melded & (pile if rules.meld_from_pile else EVERY_CARD):
        return False
    useful = whole.melded | whole.held & table.fits
    gain = worth(useful, rules.high_ace) + table.pile.count(JOKER) * rules.joker_points
    fewest = min(len(hand) for seat, hand in enumerate(table.hands) if seat != table.turn)
    risk = 1 if fewest <= _NEARLY_OUT else _RISK_OF_USELESS_CARDS
    return gain > risk * worth(pile & ~useful, rules.high_ace)


def _rest_of_turn(table: Playout, waits: bool) -> Iterator[Move]:
    hand, rules = table.hands[table.turn], table.rules
    while (own := shape(hand)).melded and not waits and (melds := possible_melds(in_order(hand), rules)):
        yield Meld(max(melds, key=lambda meld: _preference(table, meld)))
    while (own.held & table.fits or own.jokers) and (lay_off := _lay_off(table, own.held)):
        yield lay_off
        own = shape(hand)
    if hand:
        single = own.held & ~own.paired
        spare = single & ~partnered(own.held, EVERY_CARD) or single or own.held
        yield DISCARDS[max([card for card in hand if BIT[card] & spare] or hand, key=rules.points)]


def _preference(table: Playout, meld: tuple[Card, ...]) -> tuple[bool, int, int]:
    pays = table.owing and pays_for_pile(meld, table.meld_from)
    return pays, -sum(card in JOKERS for card in meld), sum(map(table.rules.points, meld))


def _lay_off(table: Playout, held: int) -> LayOff | None:
    """A joker goes last, unless that would leave it for the discard."""
    hand = table.hands[table.turn]
    most = most_to_lay(hand, table.rules)
    if not (most and table.fits and table.has_melded[table.turn]):
        return None
    if held & table.fits and most > hand.count(JOKER):
        card = next(card for card in hand if BIT[card] & table.fits)
        return LayOff((card,), next(at for at, mask in enumerate(table.openings, 1) if mask & BIT[card]))
    index = next(at for at, mask in enumerate(table.openings) if mask)
    return LayOff(joker_openings(table.melds[index])[:1], index + 1)

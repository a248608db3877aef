"""Plays the rest of a round on one guess at the hidden cards.

It checks no move and makes no events, which makes it several times as fast as `decide` and `evolve`.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from operator import or_

from ..bots.sharp.memory import Memory
from ..bots.sharp.shapes import BIT, bits, partnered, shape, worth
from ..cards import PACK, Card, in_order
from ..melds import LaidCard, TableMeld, fit, melds_in, openings, points_of_lay_off, points_of_meld
from ..moves import Discard, Draw, LayOff, Meld, Move, Take, TakePile
from ..rules import MAX_REFILLS
from ..secrecy import View
from ..state import pays_for_pile

_EVERY_CARD = bits(PACK)
# The share of their points that useless cards are expected to cost, unless another seat is nearly out.
_RISK_OF_USELESS_CARDS = 0.4
_NEARLY_OUT = 2


class Playout:
    """A table that begins at the view. `points` holds what each seat has scored since then."""

    def __init__(self, view: View, memory: Memory, unseen: Sequence[Card]) -> None:
        """`unseen` is the memory's unseen cards in the order guessed: first the hands', then the stock."""
        rest = list(unseen)
        self.hands = [
            [*held, *(rest.pop() for _ in range(count - len(held)))]
            for held, count in zip(memory.held, view.hand_counts, strict=True)
        ]
        self.melds = list(view.melds)
        self.points = [0] * len(self.hands)
        self.over = False
        self._rules = view.rules
        self._stock, self._pile, self._refills = rest, list(memory.pile), view.refills
        self._turn, self._drawn = view.turn, view.drawn
        self._owing, self._meld_from = view.must_meld, view.meld_from
        self._has_melded = list(view.has_melded)
        self._openings = [bits(openings(meld)) for meld in view.melds]
        self._fits = reduce(or_, self._openings, 0)

    def make(self, moves: Iterable[Move]) -> None:
        """Make legal moves for the seat whose turn it is."""
        for move in moves:
            match move:
                case Draw():
                    self._draw()
                case Take():
                    self._take()
                case TakePile():
                    self._take_pile()
                case Meld(cards):
                    self._meld(cards)
                case LayOff(cards, number):
                    self._lay_off(cards, number - 1)
                case Discard(card):
                    self._discard(card)

    def finish(self, pile_takers: Collection[int]) -> None:
        """Every seat lays all that it can. Only the `pile_takers` ever take the whole pile."""
        while not self.over:
            if not self._drawn:
                self._pick_up(self._turn in pile_takers)
            if not self.over:
                self._play_turn()

    def lead(self, seat: int) -> float:
        """The seat's points less the average of the others'."""
        own = self.points[seat]
        return own - (sum(self.points) - own) / (len(self.points) - 1)

    def _pick_up(self, may_take_pile: bool) -> None:
        has_melded = self._has_melded[self._turn]
        if may_take_pile and has_melded and len(self._pile) > 1 and self._is_pile_worth_taking():
            self._take_pile()
        elif BIT[self._pile[-1]] & (shape(self.hands[self._turn]).wanted | self._fits * has_melded):
            self._take()
        else:
            self._draw()

    def _is_pile_worth_taking(self) -> bool:
        whole, pile = shape(self.hands[self._turn] + self._pile), bits(self._pile)
        if not whole.melded & (pile if self._rules.meld_from_pile else _EVERY_CARD):
            return False
        useful, ace = whole.melded | whole.held & self._fits, self._rules.high_ace
        fewest = min(len(hand) for seat, hand in enumerate(self.hands) if seat != self._turn)
        risk = 1 if fewest <= _NEARLY_OUT else _RISK_OF_USELESS_CARDS
        return worth(useful, ace) > risk * worth(pile & ~useful, ace)

    def _play_turn(self) -> None:
        hand = self.hands[self._turn]
        while (own := shape(hand)).melded:
            self._meld(max(melds_in(in_order(hand)), key=self._preference))
        while hand and self._has_melded[self._turn] and own.held & self._fits:
            card = next(card for card in hand if BIT[card] & self._fits)
            self._lay_off((card,), next(at for at, mask in enumerate(self._openings) if mask & BIT[card]))
            own = shape(hand)
        if hand:
            single = own.held & ~own.paired
            spare = single & ~partnered(own.held, _EVERY_CARD) or single or own.held
            self._discard(max([card for card in hand if BIT[card] & spare], key=self._rules.points))

    def _preference(self, meld: tuple[Card, ...]) -> tuple[bool, int]:
        return self._owing and pays_for_pile(meld, self._meld_from), sum(map(self._rules.points, meld))

    def _draw(self) -> None:
        if not self._stock:
            if len(self._pile) <= 1 or self._refills >= MAX_REFILLS:
                return self._end_round()
            # Turning the pile over stands in for a shuffle, so that both moves meet the same luck.
            self._stock, self._pile = self._pile[-2::-1], self._pile[-1:]
            self._refills += 1
        self.hands[self._turn].append(self._stock.pop())
        self._drawn = True

    def _take(self) -> None:
        self.hands[self._turn].append(self._pile.pop())
        self._drawn = True

    def _take_pile(self) -> None:
        self._drawn, self._owing = True, len(self._pile) > 1
        self._meld_from = tuple(self._pile) if self._rules.meld_from_pile else ()
        self.hands[self._turn] += self._pile
        self._pile = []

    def _meld(self, cards: tuple[Card, ...]) -> None:
        self._has_melded[self._turn] = True
        self._owing = self._owing and not pays_for_pile(cards, self._meld_from)
        self.melds.append(())
        self._openings.append(0)
        self._put(-1, self._from_hand(cards, points_of_meld(cards, self._rules)))

    def _lay_off(self, cards: tuple[Card, ...], index: int) -> None:
        below, above = fit(self.melds[index], cards) or ((), ())
        laid = self._from_hand(below + above, points_of_lay_off(below, above, self._rules))
        self._put(index, laid[: len(below)] + self.melds[index] + laid[len(below) :])

    def _from_hand(self, cards: tuple[Card, ...], points: tuple[int, ...]) -> TableMeld:
        for card in cards:
            self.hands[self._turn].remove(card)
        self.points[self._turn] += sum(points)
        return tuple([LaidCard(card, self._turn, each) for card, each in zip(cards, points, strict=True)])

    def _put(self, index: int, meld: TableMeld) -> None:
        self.melds[index], self._openings[index] = meld, bits(openings(meld))
        self._fits = reduce(or_, self._openings)
        if not self.hands[self._turn]:
            self._end_turn()

    def _discard(self, card: Card) -> None:
        self.hands[self._turn].remove(card)
        self._pile.append(card)
        self._end_turn()

    def _end_turn(self) -> None:
        if self._owing:
            self.points[self._turn] -= self._rules.pile_penalty
        if not self.hands[self._turn]:
            self.points[self._turn] += self._rules.going_out_bonus
            self._end_round()
        self._turn, self._drawn, self._owing = (self._turn + 1) % len(self.hands), False, False

    def _end_round(self) -> None:
        self.over = True
        for seat, hand in enumerate(self.hands):
            self.points[seat] -= sum(map(self._rules.points, hand))

"""A table for the rest of a round, on one guess at the hidden cards.

It checks no move and makes no events, which makes it several times as fast as `decide` and `evolve`.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from ..bots.sharp.memory import Memory
from ..bots.sharp.shapes import bits
from ..cards import Card, as_held
from ..melds import LaidCard, TableMeld, fit, openings, points_of_lay_off, points_of_meld
from ..moves import Discard, Draw, LayOff, Meld, Move, Take
from ..rules import MAX_REFILLS, MAX_TURNS
from ..secrecy import View
from ..state import pays_for_pile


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
        self.rules = view.rules
        self.stock, self.pile, self._refills = rest, list(memory.pile), view.refills
        self.turn, self.turns, self.drawn = view.turn, view.turns, view.drawn
        self.owing, self.meld_from = view.must_meld, view.meld_from
        self.has_melded = list(view.has_melded)
        self.openings = [bits(openings(meld)) for meld in view.melds]
        self.fits = reduce(or_, self.openings, 0)

    def make(self, moves: Iterable[Move]) -> None:
        """Make legal moves, with melds in table order and jokers named, as events have them."""
        for move in moves:
            # Not `match`, which is slower.
            if type(move) is Discard:
                self._discard(move.card)
            elif type(move) is Draw:
                self._draw()
            elif type(move) is LayOff:
                self._lay_off(move.cards, move.meld - 1)
            elif type(move) is Meld:
                self._meld(move.cards)
            elif type(move) is Take:
                self._take()
            else:
                self._take_pile()

    def lead(self, seat: int) -> float:
        """The seat's points less the average of the others'."""
        own = self.points[seat]
        return own - (sum(self.points) - own) / (len(self.points) - 1)

    def _draw(self) -> None:
        if not self.stock:
            if len(self.pile) <= 1 or self._refills >= MAX_REFILLS:
                return self._end_round()
            # Turning the pile over stands in for a shuffle, so that both moves meet the same luck.
            self.stock, self.pile = self.pile[-2::-1], self.pile[-1:]
            self._refills += 1
        self.hands[self.turn].append(self.stock.pop())
        self.drawn = True

    def _take(self) -> None:
        self.hands[self.turn].append(self.pile.pop())
        self.drawn = True

    def _take_pile(self) -> None:
        self.drawn, self.owing = True, len(self.pile) > 1
        self.meld_from = tuple(self.pile) if self.rules.meld_from_pile else ()
        self.hands[self.turn] += self.pile
        self.pile = []

    def _meld(self, cards: tuple[Card, ...]) -> None:
        self.has_melded[self.turn] = True
        self.owing = self.owing and not pays_for_pile(cards, self.meld_from)
        self.melds.append(())
        self.openings.append(0)
        self._put(-1, self._from_hand(cards, points_of_meld(cards, self.rules)))

    def _lay_off(self, cards: tuple[Card, ...], index: int) -> None:
        below, above = fit(self.melds[index], cards) or ((), ())
        laid = self._from_hand(below + above, points_of_lay_off(below, above, self.rules))
        self._put(index, laid[: len(below)] + self.melds[index] + laid[len(below) :])

    def _from_hand(self, cards: tuple[Card, ...], points: tuple[int, ...]) -> TableMeld:
        for card in cards:
            self.hands[self.turn].remove(as_held(card))
        self.points[self.turn] += sum(points)
        return tuple([LaidCard(card, self.turn, each) for card, each in zip(cards, points, strict=True)])

    def _put(self, index: int, meld: TableMeld) -> None:
        self.melds[index], self.openings[index] = meld, bits(openings(meld))
        self.fits = reduce(or_, self.openings)
        if not self.hands[self.turn]:
            self._end_turn()

    def _discard(self, card: Card) -> None:
        self.hands[self.turn].remove(card)
        self.pile.append(card)
        self._end_turn()

    def _end_turn(self) -> None:
        if self.owing:
            self.points[self.turn] -= self.rules.pile_penalty
        self.turns += 1
        if not self.hands[self.turn]:
            self.points[self.turn] += self.rules.going_out_bonus
            self._end_round()
        elif self.turns >= MAX_TURNS:
            self._end_round()
        self.turn, self.drawn, self.owing = (self.turn + 1) % len(self.hands), False, False

    def _end_round(self) -> None:
        self.over = True
        for seat, hand in enumerate(self.hands):
            self.points[seat] -= sum(map(self.rules.points, hand))

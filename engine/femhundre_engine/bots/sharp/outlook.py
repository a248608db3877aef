"""A position's features: the inputs of the value network, each scaled to roughly 0 to 1.

A change here needs new weights: see docs/python/bots.md.
"""

from collections import Counter
from functools import lru_cache
from math import comb
from typing import TypeAlias

from ...cards import JOKER, OF_RANK, PACK, Card, without
from ...melds import TableMeld, is_set, openings
from ...rules import Rules
from ...secrecy import View
from ..laying import must_wait
from .memory import Memory
from .next_draw import Unseen, prospects
from .shapes import BIT, bits, neighbours, pairs_for_a_run, partnered, same_rank, shape, worth

Features: TypeAlias = tuple[float, ...]

# The usual network plays well under any values of these.
_USUAL_RULES = {
    "target",
    "rounds",
    "pile_penalty",
    "high_ace",
    "first_turn_upcard",
    "open_pile",
    "meld_from_pile",
}


@lru_cache(256)
def is_house_game(rules: Rules) -> bool:
    """Whether the rules change the play so much that it needs more features, and the other network."""
    return not _USUAL_RULES.issuperset(rules.changes())


class Outlook:
    """Describes the positions that the seat to move could leave behind it."""

    def __init__(self, view: View, memory: Memory) -> None:
        seats = len(view.hand_counts)
        self.view = view
        self.memory = memory
        self.others = [(view.turn + step) % seats for step in range(1, seats)]
        self._points = {card: view.rules.points(card) for card in (*PACK, JOKER)}
        self._unseen = Counter(memory.unseen)
        self._unseen_count = max(len(memory.unseen), 1)
        self._live = bits(memory.unseen)
        self._live_jokers = self._unseen[JOKER]
        live_twice = bits(card for card, copies in self._unseen.items() if copies > 1)
        self._draws = Unseen(self._live, live_twice, self._live_jokers)
        self._next_shape = shape(memory.held[self.others[0]])
        self._next_unwanted = bits(memory.unwanted[self.others[0]])
        self._setting = self._describe_setting()
        self._house = self._describe_house_rules() if is_house_game(view.rules) else ()

    def expected_hand(self, seat: int) -> float:
        """The points that another seat would be caught with."""
        jokers = self._live_jokers if self.view.has_melded[seat] else 0  # It would have laid them.
        points = sum(map(self._points.__getitem__, self.memory.unseen)) - jokers * self._points[JOKER]
        average = points / max(self._unseen_count - jokers, 1)
        return sum(map(self._points.__getitem__, self.memory.held[seat])) + average * self._unknown(seat)

    def others_caught_with(self) -> float:
        return sum(map(self.expected_hand, self.others)) / len(self.others)

    def before_drawing(self) -> Features:
        view = self.view
        cards = self._describe_cards(
            view.hand, self.memory.pile, _ends(view.melds), view.has_melded[view.turn]
        )
        no_gift = (0.0,) * (8 if self._house else 4)
        return (*self._setting, *cards, 1.0, *no_gift, *self._house)

    def after_discarding(
        self, hand: tuple[Card, ...], pile: tuple[Card, ...], melds: tuple[TableMeld, ...]
    ) -> dict[Card, Features]:
        """The position after each discard that the hand allows."""
        ends = _ends(melds)
        melded = self.view.has_melded[self.view.turn] or len(melds) > len(self.view.melds)
        return {
            card: (
                *self._setting,
                *self._describe_cards(without(hand, (card,)), (*pile, card), ends, melded),
                0.0,
                *self._describe_gift(card, ends[0]),
                *(self._describe_safety(card) if self._house else ()),
                *self._house,
            )
            for card in dict.fromkeys(hand)
        }

    def _describe_setting(self) -> Features:
        """How far the round has come, and how near the others are to going out."""
        view, others = self.view, self.others
        counts = [view.hand_counts[seat] for seat in others]
        return (
            1 / len(others),
            len(others) / 7,
            min(view.stock_count, 20) / 20,
            view.refills / 2,
            min(view.turns / len(view.hand_counts), 20) / 10,
            counts.count(1) ** 0.5,
            counts.count(2) ** 0.5,
            (counts.count(3) + counts.count(4)) ** 0.5,
            min(sum(counts) / len(others), 20) / 7,
            sum(view.has_melded[seat] for seat in others) / len(others),
            float(view.has_melded[others[0]]),
            1 / max(counts[0], 1),
            min(sum(len(self.memory.held[seat]) for seat in others) / len(others), 12) / 4,
        )

    def _describe_house_rules(self) -> Features:
        """The rules that change the play, and where the other seats' jokers may be."""
        view, rules, following = self.view, self.view.rules, self.others[0]
        return (
            rules.going_out_bonus / 50 - 1,
            float(rules.pile_before_meld),
            float(rules.whole_pile_only),
            float(rules.discard_to_go_out),
            float(must_wait(rules, view.turns, len(view.hand_counts))),
            float(must_wait(rules, view.turns + 1, len(view.hand_counts))),
            rules.jokers / 3,
            10 * self._live_jokers / self._unseen_count,
            self._next_shape.jokers,
            float(view.hand_counts[following] == 3),
            float(view.hand_counts[following] == 5),
        )

    def _describe_cards(
        self, hand: tuple[Card, ...], pile: tuple[Card, ...], ends: tuple[int, int], melded: bool
    ) -> Features:
        fits, fits_a_run = ends
        ace, size = self.view.rules.high_ace, len(hand)
        own, whole, theirs = shape(hand), shape(hand + pile), shape(self.memory.held[self.others[0]] + pile)
        ready = own.melded | own.held & fits
        hopeful = (partnered(own.held, self._live) | own.held & own.paired) & ~ready
        harvest = whole.melded | whole.held & (fits | neighbours(whole.held & fits_a_run))
        to_meld, to_fit = self._chance(own.wanted), self._chance(fits)
        joker = self._points[JOKER]
        ready_jokers = own.jokers if own.melded or melded else 0
        stuck = size - ready.bit_count() - ready_jokers
        usual = (
            # The hand, and what the next draw may do for it.
            float(melded),
            min(size, 21) / 7,
            1 / max(size, 1),
            sum(map(self._points.__getitem__, hand)) / 70,
            float(own.melded != 0),
            (worth(ready, ace) + joker * ready_jokers) / 30,
            float(stuck == 0),
            hopeful.bit_count() / 4,
            worth(hopeful, ace) / 40,
            5 * to_meld,
            5 * to_fit,
            5 * (to_fit if stuck == 1 else to_meld if stuck <= 3 else 0),
            5 * self._chance(neighbours(own.held) & fits),
            # The whole pile, to this seat and to the next.
            min(len(pile), 30) / 10,
            float(whole.melded != 0),
            (worth(harvest, ace) + joker * whole.jokers) / 60,
            worth(whole.held & ~harvest, ace) / 70,
            min(size + len(pile) - harvest.bit_count() - whole.jokers, 30) / 10,
            2 * self._chance(whole.wanted),
            (worth(theirs.melded | theirs.held & fits, ace) + joker * theirs.jokers) / 60,
        )
        if not self._house:
            return usual
        loose, danger = whole.held & ~harvest, self._danger(pile, fits, to_fit)
        left = size + len(pile) - harvest.bit_count() - whole.jokers
        drawn = prospects(own, size, self._draws, ends, melded, self.view.rules)
        return (
            *usual,
            own.jokers,
            joker * own.jokers / 25,
            whole.jokers - own.jokers,
            min(stuck, 8) / 4,
            float(stuck == 1),
            float(stuck == 2),
            min(fits.bit_count(), 16) / 8,
            (partnered(loose, self._live) | loose & whole.paired).bit_count() / 6,
            5 * self._chance(whole.wanted & ~whole.held),
            float(bool(own.melded or melded) and whole.melded & ~own.held != 0),
            self._may_meld(pile[-1]) if pile else 0.0,
            float(left <= 1 and whole.melded != 0),
            float(left <= 3 and whole.melded != 0),
            3 * danger,
            3 * danger * sum(map(self._points.__getitem__, hand)) / 70,
            3 * danger * (worth(harvest, ace) + joker * whole.jokers) / 60,
            drawn.points / 30,
            3 * drawn.going_out,
            min(drawn.cards_left, 15) / 5,
            drawn.has_melded,
            *(
                worth(cards & self._live, ace) / self._unseen_count
                for cards in (own.natural, whole.natural, fits)
            ),
            *(
                5 * self._draws.copies(cards) / self._unseen_count
                for cards in (own.natural, whole.natural, neighbours(harvest))
            ),
        )

    def _describe_gift(self, card: Card, fits: int) -> Features:
        """How likely the next player is to want the discard."""
        if card == JOKER:
            return 1.0, 1.0, 2.0, self._points[card] / 10
        following, bit = self.others[0], BIT[card]
        share = self._unknown(following) / self._unseen_count
        of_rank = sum(self._unseen[other] for other in OF_RANK[card])
        pairs = (
            of_rank * (of_rank - 1) / 2
            + (partnered(self._live | bit, self._live) & neighbours(bit)).bit_count()
        )
        return (
            float(bool(bit & fits) and self.view.has_melded[following]),
            float(bool(bit & self._next_shape.wanted)),
            min(5 * pairs * share * share, 2),
            self._points[card] / 10,
        )

    def _describe_safety(self, card: Card) -> Features:
        """The pairs that the next player may have for the discard, given the cards that they did not want."""
        count, bit = self.view.hand_counts[self.others[0]], BIT[card]
        possible, rank = self._live | self._next_shape.held, same_rank(bit)
        is_safe_rank = bool(rank & self._next_unwanted)
        pairs = 0 if is_safe_rank else comb((possible & rank).bit_count(), 2)
        pairs = (pairs + pairs_for_a_run(bit, possible, self._next_unwanted)) * (count > 1)
        share = self._unknown(self.others[0]) / self._unseen_count
        return (
            min(5 * pairs * share * share, 2),
            float(is_safe_rank),
            pairs / 6 * (count <= 3),
            pairs / 6 * self._points[card] / 10,
        )

    def _danger(self, pile: tuple[Card, ...], fits: int, to_fit: float) -> float:
        """Roughly the chance that the next player goes out in their next turn."""
        count = self.view.hand_counts[self.others[0]]
        if count == 1:
            return 1.0 if pile and BIT[pile[-1]] & fits and not self.view.rules.whole_pile_only else to_fit
        return (2 + self._live_jokers) / (self._unseen_count + 5) if count <= 3 else 0.0

    def _may_meld(self, card: Card) -> float:
        """Roughly the chance that the next player could meld the card, given a joker."""
        if card == JOKER:
            return 1.0
        near = self._chance(shape((card, JOKER)).wanted)
        return 1 - (1 - near) ** self._unknown(self.others[0])

    def _chance(self, wanted: int) -> float:
        """The probability of drawing one of these cards, or a joker to stand for one."""
        return (self._draws.copies(wanted) + self._live_jokers if wanted else 0) / self._unseen_count

    def _unknown(self, seat: int) -> int:
        return self.view.hand_counts[seat] - len(self.memory.held[seat])


def _ends(melds: tuple[TableMeld, ...]) -> tuple[int, int]:
    """The cards that fit the table, and those of them that fit a run."""
    runs = bits(card for meld in melds if not is_set(meld) for card in openings(meld))
    return runs | bits(card for meld in melds if is_set(meld) for card in openings(meld)), runs

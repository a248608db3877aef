"""What sharp expects of its next draw under house rules, and of the next player's use for a discard."""

import random
from collections import Counter
from itertools import combinations

import pytest

from femhundre_engine import Rules
from femhundre_engine.bots.laying import possible_melds
from femhundre_engine.bots.sharp.next_draw import Unseen, left_over, prospects
from femhundre_engine.bots.sharp.shapes import BIT, bits, of_ranks_held, pairs_for_a_run, shape
from femhundre_engine.cards import PACK, RANK, in_order
from femhundre_engine.melds import arrange


def cards(text):
    return bits(text.split())


@pytest.mark.parametrize(
    ("hand", "jokers", "runs", "sets", "has_melded", "left"),
    [
        ("5H 6H 7H 7S 7D", 0, "", "", False, "7S 7D"),  # a card lies in one meld only
        ("8C 9C KD", 0, "8C", "KD", False, "8C 9C KD"),  # no lay-off before a meld
        ("8C 9C KD", 0, "8C", "KD", True, ""),
        ("5H 6H 8H KS KD", 1, "", "", False, "KS KD"),  # a joker goes where it lays most
        ("5H 6H KS KD", 1, "", "", False, "5H 6H"),  # or else where it scores most
        ("2C 9D KS", 2, "", "", False, "2C 9D"),
    ],
)
def test_what_is_left_when_all_is_laid(hand, jokers, runs, sets, has_melded, left):
    assert left_over(cards(hand), jokers, cards(runs), cards(sets), has_melded)[0] == cards(left)


def test_a_hand_is_found_to_meld_exactly_when_the_rules_let_it():
    rng = random.Random(0)
    for _ in range(300):
        hand, jokers = rng.sample(PACK, rng.randrange(1, 9)), rng.choice([0, 0, 1, 1, 2])
        melds = possible_melds(in_order(hand + ["JK"] * jokers), Rules())
        assert left_over(bits(hand), jokers, 0, 0, False)[1] == bool(melds)
        counts = Counter(RANK[card] for card in hand)
        assert of_ranks_held(bits(hand)) == tuple(
            bits(card for card in hand if counts[RANK[card]] >= least) for least in (2, 3)
        )


def test_the_prospects_are_means_over_every_unseen_card():
    # 7H (twice) and the joker go out, with 15 and 35 points. 9C is laid off, and 2D is of no use.
    unseen = Unseen(cards("7H 9C 2D"), cards("7H"), jokers=1)
    found = prospects(shape(("5H", "6H", "KS")), 3, unseen, (cards("9C"), 0), True, Rules(jokers=3))
    assert found == pytest.approx(((2 * 15 + 35 + 5) / 5, (3 * 1 + 3 + 4) / 5, 3 / 5, 1))


@pytest.mark.parametrize("card", ["AH", "2H", "7H", "QH", "KH"])
def test_the_pairs_for_a_run_are_those_that_the_rules_allow(card):
    hearts = [other for other in PACK if other.endswith("H") and other != card]
    runs = sum(arrange((card, *pair)) is not None for pair in combinations(hearts, 2))
    assert pairs_for_a_run(BIT[card], bits(hearts), 0) == runs


def test_a_pair_is_ruled_out_when_its_other_end_was_not_wanted():
    assert pairs_for_a_run(BIT["7H"], cards("8H 9H"), cards("JH")) == 1
    assert pairs_for_a_run(BIT["7H"], cards("8H 9H"), cards("10H")) == 0

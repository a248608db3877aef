import hashlib
import hmac
import re
from collections import Counter
from itertools import permutations
from math import sqrt
from pathlib import Path

import pytest

from femhundre_engine import Rules, StockRefilled, start
from femhundre_engine.cards import PACK
from femhundre_engine.shuffle import first_dealer, shuffled
from tests.engine.tables import after, attempt, position, seed

PAGE = (Path(__file__).parents[2] / "docs/playing/shuffle.md").read_text(encoding="utf-8")
SEED = bytes(range(32))


def documented(row):
    return re.search(rf"^\| {re.escape(row)} \| `(.*)` \|$", PAGE, re.MULTILINE)[1]


def shuffle_as_the_page_says(cards, label):
    stream = b"".join(hmac.new(SEED, f"{label}/{n}".encode(), hashlib.sha256).digest() for n in range(10))
    cards = list(cards)
    for i in reversed(range(1, len(cards))):
        while stream[0] >= 256 - 256 % (i + 1):
            stream = stream[1:]
        j, stream = stream[0] % (i + 1), stream[1:]
        cards[i], cards[j] = cards[j], cards[i]
    return cards


def test_a_game_starts_as_the_test_vector_says():
    started, dealt, _ = start(2, SEED)
    cards = documented("`deal/1` of one pack").split()
    assert started.seed_hash.hex() == documented("Published hash")
    assert dealt.dealer == int(documented("First dealer of two"))
    assert [set(hand) for hand in dealt.hands] == [set(cards[:7]), set(cards[7:14])]
    assert [dealt.upcard, *dealt.stock] == cards[14:]
    assert " ".join(start(5, SEED)[1].hands[0]) == documented("Seat 0's hand from `deal/1` of two packs")


def test_jokers_and_the_size_of_a_hand_are_dealt_as_the_page_says():
    _, dealt, _ = start(5, SEED, Rules(jokers=3, hand_size=10))
    cards = shuffle_as_the_page_says([*PACK, "JK", "JK", "JK"] * 2, "deal/1")
    assert list(map(sorted, dealt.hands)) == [sorted(cards[at : at + 10]) for at in range(0, 50, 10)]
    assert [dealt.upcard, *dealt.stock] == cards[50:]
    row = "Seat 1's hand of ten from `deal/1` of two packs with three jokers each"
    assert " ".join(dealt.hands[1]) == documented(row)


def test_a_refill_is_as_the_test_vector_says():
    state = after(position("KS", "QS", pile="2C 3D 4H 5S 6C 7D", stock="AS"), "draw", "discard AS")
    refilled, _ = attempt(state._replace(game=state.game._replace(seed=SEED)), "draw")
    assert refilled == StockRefilled(tuple(documented("`refill/1/1` of 2C 3D 4H 5S 6C 7D").split()), 6)


def test_the_pages_own_steps_give_its_test_vector():
    assert hmac.digest(SEED, b"deal/1/0", "sha256").hex() == documented("First block of `deal/1`")
    assert shuffle_as_the_page_says(PACK, "deal/1") == documented("`deal/1` of one pack").split()
    assert tuple(shuffle_as_the_page_says(PACK * 2, "deal/7")) == shuffled(PACK * 2, SEED, "deal/7")


def assert_uniform(counts, cells, freedom):
    """Chi-squared, within four standard deviations of its mean."""
    expected = counts.total() / cells
    statistic = sum(count**2 for count in counts.values()) / expected - counts.total()
    assert len(counts) == cells
    assert abs(statistic - freedom) < 4 * sqrt(2 * freedom)


@pytest.mark.parametrize("size", [52, 104])
def test_each_card_lands_in_each_place_equally_often(size):
    counts = Counter()
    for number in range(5000):
        counts.update(enumerate(shuffled(range(size), seed(number), "deal/1")))
    assert_uniform(counts, size * size, size * (size - 1))


def test_each_order_of_a_few_cards_is_equally_likely():
    counts = Counter(shuffled("abcd", SEED, f"deal/{number}") for number in range(12_000))
    assert_uniform(counts, len(list(permutations("abcd"))), 23)


def test_each_seat_is_equally_likely_to_deal_first():
    assert_uniform(Counter(first_dealer(seed(number), 7) for number in range(7000)), 7, 6)

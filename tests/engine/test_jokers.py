import random
from itertools import product

import pytest

from femhundre_engine import (
    Discard,
    LayOff,
    Meld,
    NotationError,
    Refusal,
    Rules,
    decide,
    legal_moves,
    parse_cards,
)
from femhundre_engine.cards import PACK, RANKS
from femhundre_engine.clock import clock_discard
from femhundre_engine.state import evolve_all
from tests.engine.tables import after, attempt, position
from tests.engine.test_properties import MELDS

HEARTS = [f"{rank}H" for rank in RANKS]


def holding(cards):
    """Seat 0 has picked up, at a table with two packs and six jokers."""
    hand = " ".join(card.partition("=")[0] for card in cards.split())
    return after(position(hand, "", "", "", "", stock="2C", jokers=3), "draw")


def laid(state, move):
    events = attempt(state, move)
    if isinstance(events, Refusal):
        return events.name
    return " ".join(each.card for each in evolve_all(state, events).table.melds[0])


@pytest.mark.parametrize(
    ("cards", "result"),
    [
        ("JK 2H AH", "AH 2H JK=3H"),
        ("JK 8H JK 5H", "5H JK=6H JK=7H 8H"),
        ("5H 6H JK=7", "5H 6H JK=7H"),
        ("KH JK=AH JK", "JK=QH KH JK=AH"),
        ("9H JK=9H 9S", "9H 9S JK=9"),
        ("9H JK JK=9", "9H JK=9 JK=9"),
        (" ".join([*HEARTS[1:], "JK"]), " ".join([*HEARTS[1:], "JK=AH"])),
        ("9H JK JK", "JOKER_UNCLEAR"),
        ("QH KH JK", "JOKER_UNCLEAR"),
        ("5H 7H JK JK", "JOKER_UNCLEAR"),
        ("5H 6H JK=7S", "NOT_A_MELD"),
        ("5H 6H JK=6H", "NOT_A_MELD"),
        ("KH 2H JK", "NOT_A_MELD"),
        ("9H 9S 9D 9C JK", "NOT_A_MELD"),
        ("JK JK JK", "NOT_A_MELD"),
        ("5H JK", "NOT_A_MELD"),
        (" ".join([*HEARTS, "JK"]), "NOT_A_MELD"),
    ],
)
def test_a_joker_in_a_new_meld(cards, result):
    assert laid(holding(cards), f"meld {cards}") == result


@pytest.mark.parametrize(
    ("meld", "cards", "result"),
    [
        ("5H 6H 7H", "JK", "JOKER_UNCLEAR"),
        ("5H 6H 7H", "9H JK", "5H 6H 7H JK=8H 9H"),
        ("5H 6H 7H", "JK=4H JK=8H", "JK=4H 5H 6H 7H JK=8H"),
        ("5H 6H 7H", "8H JK=8H", "DOES_NOT_FIT"),
        ("QH KH JK=AH", "JK", "JK=JH QH KH JK=AH"),
        ("QH KH JK=AH", "2H", "DOES_NOT_FIT"),
        ("JK=5H JK=6H 7H", "4H", "4H JK=5H JK=6H 7H"),
        ("9H 9S 9D", "JK", "9D 9H 9S JK=9"),
        ("9H JK=9 JK=9", "9C", "9H JK=9 JK=9 9C"),
        ("9H 9S JK", "9C JK", "DOES_NOT_FIT"),
        ("9H 9S JK", "JK=8H", "DOES_NOT_FIT"),
        (" ".join(HEARTS[1:]), "JK", " ".join([*HEARTS[1:], "JK=AH"])),
    ],
)
def test_a_lay_off_with_a_joker_or_beside_one(meld, cards, result):
    assert laid(after(holding(f"{meld} {cards}"), f"meld {meld}"), f"layoff {cards} on 1") == result


def test_a_joker_scores_its_own_points_even_as_a_low_ace():
    state = after(position("2H 3H JK JK", "2D", stock="KS", jokers=2, joker_points=40), "draw")
    assert attempt(state, "meld JK=AH 2H 3H")[0].points == (40, 5, 5)
    assert attempt(after(state, "meld 2H 3H JK=4H"), "layoff JK=AH on 1")[0].points == (40,)


def test_a_move_needs_as_many_jokers_as_it_names():
    assert attempt(holding("5H JK"), "meld 5H JK=6H JK=7H") is Refusal.CARD_NOT_IN_HAND


def test_unnamed_jokers_are_accepted_just_when_one_meld_can_be_made_with_them():
    dice = random.Random(0)
    outcomes = set()
    for meld in dice.sample([meld for meld in sorted(MELDS) if "2C" not in meld], 120):
        jokers = dice.randint(1, 2)
        cards = dice.sample(meld, len(meld) - jokers)
        cards[0] = dice.choice((cards[0], cards[0], dice.choice([c for c in PACK if c not in cards])))
        names = (named for named in product(PACK, repeat=jokers) if tuple(sorted([*cards, *named])) in MELDS)
        ways = {tuple(sorted(card[:-1] for card in named)) for named in names}
        decision = decide(holding(" ".join(cards) + " JK" * jokers), 0, Meld((*cards, *["JK"] * jokers)))
        outcomes.add(outcome := decision if isinstance(decision, Refusal) else None)
        assert outcome is {0: Refusal.NOT_A_MELD, 1: None}.get(len(ways), Refusal.JOKER_UNCLEAR), cards
    assert len(outcomes) == 3


def test_a_meld_that_is_not_listed_can_be_laid_by_listed_moves_for_the_same_points():
    dice = random.Random(0)
    for meld in dice.sample([meld for meld in sorted(MELDS) if len(meld) > 3 and "2C" not in meld], 60):
        swapped = dice.sample(range(len(meld)), dice.randint(1, 3))
        state = holding(text := " ".join(f"JK={c}" if n in swapped else c for n, c in enumerate(meld)))
        (whole,) = attempt(state, f"meld {text}")
        left = list(whole.cards)
        while left:
            kind = LayOff if state.table.melds else Meld
            moves = [m for m in legal_moves(state, 0) if isinstance(m, kind)]
            move = [m for m in moves if all(m.cards.count(c) <= left.count(c) for c in m.cards)][-1]
            state = after(state, str(move))
            for card in move.cards:
                left.remove(card)
        assert sum(each.points for each in state.table.melds[0]) == sum(whole.points)


def test_the_list_of_legal_moves_keeps_to_its_bound():
    everything = legal_moves(holding(" ".join([*PACK, *PACK[:1], *PACK[2:], *["JK"] * 6])), 0)
    assert len(everything) == 759 + 470 + 53
    assert sum("JK=" in str(move) for move in everything) == 470


def test_a_hand_of_40_with_three_jokers_has_about_350_moves():
    hands = (random.Random(seed).sample(PACK, 36) + ["JK"] * 3 for seed in range(20))
    counts = [len(legal_moves(holding(" ".join(hand)), 0)) for hand in hands]
    assert 300 < sum(counts) / len(counts) < 400


@pytest.mark.parametrize(("hand", "card"), [("JK 5H 6H", "5H"), ("JK JK KS", "KS"), ("JK JK", "JK")])
def test_the_clock_keeps_a_joker_if_it_can(hand, card):
    assert clock_discard(parse_cards(hand), Rules(jokers=2)) == Discard(card)


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("jk Joker 🃏", ("JK", "JK", "JK")),
        ("JK=6H jk = 6♥️, joker=hjerter seks 2C", ("JK=6H", "JK=6H", "JK=6H", "2C")),
        ("JK=six of hearts jk=t 9H JK=dame", ("JK=6H", "JK=10", "9H", "JK=Q")),
        ("joker=6 hjerter seks ruter seks", ("JK=6", "6H", "6D")),
        ("joker=6 hjerter 7 hjerter 8 hjerter", ("JK=6H", "7H", "8H")),
    ],
)
def test_a_joker_may_be_written_in_many_ways(text, cards):
    assert parse_cards(text) == cards


@pytest.mark.parametrize("text", ["JK=", "JK=JK", "JK=1H", "6H=JK", "JK=6H=7H"])
def test_a_badly_named_joker_is_shown_how_to_name_one(text):
    with pytest.raises(NotationError, match="name a joker as in JK=6H"):
        parse_cards(text)

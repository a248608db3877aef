import random
from collections import Counter
from itertools import combinations, islice

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from femhundre_engine import (
    Discard,
    Draw,
    LayOff,
    Meld,
    Refusal,
    Take,
    TakePile,
    decide,
    legal_moves,
)
from femhundre_engine.cards import PACK, RANKS, SUITS, packs_for
from tests.engine.tables import after, all_cards, at_random, new_game, play, position
from tests.support.house_rules import random_rules

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
numbers = st.integers(0, 2**32)
rules = numbers.map(random.Random).map(random_rules)
games = st.builds(new_game, st.integers(2, 8), numbers, rules)
some_cards = st.lists(st.sampled_from(PACK) | st.sampled_from(["JK", "JK=6H", "JK=9"]), max_size=4).map(tuple)
any_move = st.one_of(
    st.sampled_from([Draw(), Take(), TakePile()]),
    st.builds(Meld, some_cards),
    st.builds(LayOff, some_cards, st.integers(-1, 5)),
    st.builds(Discard, st.sampled_from(PACK)),
)


@st.composite
def positions(draw):
    state = draw(games)
    steps = islice(play(state, at_random(random.Random(draw(numbers)))), draw(st.integers(0, 300)))
    return [state, *(state for _, state in steps)][-1]


# Every meld there is, written out from the rules without the engine's help.
LADDER = [*RANKS, "A"]
RUNS = {
    tuple(sorted(rank + suit for rank in LADDER[low : low + length]))
    for suit in SUITS
    for length in range(3, 14)
    for low in range(15 - length)
}
SETS = {
    tuple(sorted(rank + suit for suit in suits))
    for rank in RANKS
    for size in (3, 4)
    for suits in combinations(SUITS * 2, size)
}
MELDS = RUNS | SETS
JOKERS = [f"JK={name}" for name in (*PACK, *RANKS)]
THREES_WITH_JOKERS = {
    tuple(
        sorted(
            f"JK={card if meld in RUNS else card[:-1]}" if n in swapped else card
            for n, card in enumerate(meld)
        )
    )
    for meld in MELDS
    if len(meld) == 3
    for size in (1, 2)
    for swapped in combinations(range(3), size)
}


def unordered(move):
    return Meld(tuple(sorted(move.cards))) if isinstance(move, Meld) else move


def assert_legal_moves_are_the_accepted_ones(state, seat):
    tries = [Draw(), Take(), TakePile(), *map(Discard, [*PACK, "JK"]), *map(Meld, MELDS | THREES_WITH_JOKERS)]
    tries += [
        LayOff((card,), meld) for card in (*PACK, *JOKERS) for meld in range(len(state.table.melds) + 2)
    ]
    decisions = {move: decide(state, seat, move) for move in tries}
    # A joker has several names for one place, and is listed by the one that it gets on the table.
    accepted = [
        move
        for move, events in decisions.items()
        if not isinstance(events, Refusal) and (not isinstance(move, LayOff) or events[0].cards == move.cards)
    ]
    assert Counter(map(unordered, legal_moves(state, seat))) == Counter(accepted)


@settings(seeded, max_examples=25)
@given(games, numbers)
def test_cards_are_conserved(state, number):
    pack = sorted([*PACK, *["JK"] * state.rules.jokers] * packs_for(state.seats))
    for _, later in islice(play(state, at_random(random.Random(number))), 600):
        assert all_cards(later) == pack


@settings(seeded, max_examples=50)
@given(positions(), st.lists(st.tuples(st.integers(0, 1), any_move), min_size=5, max_size=10))
def test_a_refusal_changes_nothing(state, attempts):
    before = repr(tuple(state)), legal_moves(state, state.turn)
    for away, move in attempts:
        seat = (state.turn + away) % state.seats
        first = decide(state, seat, move)
        assert isinstance(first, Refusal) or not away
        assert decide(state, seat, move) == first
    assert (repr(tuple(state)), legal_moves(state, state.turn)) == before


@settings(seeded, max_examples=50)
@given(positions())
def test_the_legal_moves_are_exactly_the_accepted_ones(state):
    assert_legal_moves_are_the_accepted_ones(state, state.turn)
    assert legal_moves(state, (state.turn + 1) % state.seats) == ()


@settings(seeded, max_examples=15)
@given(numbers, st.sampled_from([PACK, PACK[:26]]), st.sampled_from([0, 1, 3]))
def test_the_legal_moves_are_the_accepted_ones_with_40_cards_from_two_packs(number, cards, jokers):
    rng = random.Random(number)
    drawn, *hand = rng.sample(cards * 2, 40 - jokers) + ["JK"] * jokers
    state = after(position(" ".join(hand), "", "", "", "", stock=drawn, jokers=3), "draw")
    for _ in range(5):
        assert_legal_moves_are_the_accepted_ones(state, 0)
        laying = [move for move in legal_moves(state, 0) if not isinstance(move, Discard)]
        if laying:
            state = after(state, str(rng.choice(laying)))


near_misses = st.builds(
    lambda meld, drop, extra: (*meld[drop:], *extra),
    st.sampled_from(sorted(MELDS)),
    st.integers(0, 1),
    st.lists(st.sampled_from(PACK), max_size=1),
).filter(lambda cards: max(Counter(cards).values()) <= 2)


@settings(seeded, max_examples=200)
@given(near_misses.flatmap(st.permutations))
def test_cards_in_any_order_are_a_meld_just_when_they_are_a_set_or_a_run(cards):
    drawn = after(position(" ".join(cards[1:]), "", "", "", "", stock=cards[0]), "draw")
    refused = decide(drawn, 0, Meld(tuple(cards))) is Refusal.NOT_A_MELD
    assert refused == (tuple(sorted(cards)) not in MELDS)


@pytest.mark.parametrize("meld", ["AH 2H 3H", "2H 3H 4H", "6H 7H 8H", "JH QH KH", "QH KH AH", "7H 7D 7D"])
def test_a_lay_off_of_up_to_three_cards_fits_just_when_it_leaves_a_meld(meld):
    hand = [card for card in PACK if card[-1] == "H" or card in ("7C", "7S")]
    state = after(position(" ".join([meld, *hand]), "", "", "", "", stock="2C"), "draw", f"meld {meld}")
    for cards in (cards for size in (1, 2, 3) for cards in combinations(hand, size)):
        fits = decide(state, 0, LayOff(cards, 1)) is not Refusal.DOES_NOT_FIT
        assert fits == (tuple(sorted([*meld.split(), *cards])) in MELDS), cards


@settings(seeded, max_examples=6)
@given(games, numbers)
def test_there_is_always_a_legal_move_and_every_game_ends(state, number):
    most_moves = 100 * (400 * 2 + 110)
    *_, (_, last) = islice(play(state, at_random(random.Random(number))), most_moves)
    assert last.ended
    assert last.totals == tuple(
        sum(r.scores[seat].points for r in last.history) for seat in range(last.seats)
    )

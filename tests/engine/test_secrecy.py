import random
import re
from dataclasses import FrozenInstanceError, replace
from itertools import takewhile

import pytest

from femhundre_engine import Discarded, Drew, Rules, StockRefilled, TookPile, redact, start, view
from femhundre_engine.secrecy import reveal
from tests.engine.tables import after, at_random, new_game, play, position, seed
from tests.engine.twins import fold, twin
from tests.support.house_rules import random_rules


@pytest.mark.parametrize("open_pile", [False, True])
@pytest.mark.parametrize("seats", [2, 4, 5, 8])
def test_two_games_that_differ_only_in_hidden_cards_look_the_same(seats, open_pile):
    rng = random.Random(f"{seats} {open_pile}")
    rules = random_rules(rng, open_pile=open_pile, jokers=seats % 4)
    events = list(start(seats, seed(seats), rules))
    differed = 0
    for step, (more, state) in enumerate(
        takewhile(lambda step: not step[1].history, play(fold(events), at_random(rng)))
    ):
        events += more
        for viewer in (None, state.turn, (state.turn + 1) % seats) if step % 7 == 0 else ():
            other = twin(events, viewer, rng)
            differed += reveal(fold(other)) != reveal(state)
            assert view(fold(other), viewer) == view(state, viewer)
            assert [redact(e, viewer, rules) for e in other] == [redact(e, viewer, rules) for e in events]
    assert differed >= 10


def test_a_seat_is_dealt_its_own_hand_and_only_counts_of_the_rest():
    started, dealt, _ = start(3, seed(0))
    seen = redact(dealt, 1, Rules())
    assert (seen.hands, seen.hand_counts) == (((), dealt.hands[1], ()), (7, 7, 7))
    assert (seen.stock, seen.stock_count) == ((), 30)
    assert redact(started, 1, Rules()).seed == b""


def test_a_refilled_stock_is_hidden_from_everyone():
    assert redact(StockRefilled(("2C", "3C"), 2), 0, Rules(open_pile=True)) == StockRefilled((), 2)


def test_the_whole_pile_is_shown_only_to_its_taker_unless_it_is_open():
    took = TookPile(0, ("2C", "3C"), 2, must_meld=True)
    assert redact(took, 1, Rules()) == redact(took, None, Rules()) == TookPile(0, (), 2, must_meld=True)
    assert redact(took, 0, Rules()) is redact(took, None, Rules(open_pile=True)) is took


@pytest.mark.parametrize("event", [Drew(0, "2C"), Discarded(1, "2C")])
def test_an_event_that_hides_nothing_is_passed_on_as_it_is(event):
    assert redact(event, 0, Rules()) is event


@pytest.mark.parametrize(("open_pile", "shown"), [(False, ("9H",)), (True, ("KD", "9H"))])
def test_the_table_shows_the_top_of_the_pile_and_its_count(open_pile, shown):
    state = after(position("2C", "3C", pile="KD", stock="9H", open_pile=open_pile), "draw", "discard 9H")
    assert (view(state, 1).pile, view(state, 1).pile_count) == (shown, 2)


@pytest.mark.parametrize("seat", [-1, 2])
def test_a_seat_that_does_not_exist_has_no_view(seat):
    with pytest.raises(ValueError, match="no seat"):
        view(new_game(2), seat)


def test_a_states_repr_names_no_card():
    assert re.fullmatch(r"<State: round 1, seat \d to move, totals \(0, 0\)>", repr(new_game(2)))


def test_a_view_is_frozen_and_equal_to_one_made_by_its_constructor():
    seen = view(new_game(2), 0)
    assert replace(seen) == seen
    with pytest.raises(FrozenInstanceError):
        seen.hand = ()

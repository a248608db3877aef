import random
from collections import deque

import pytest

from femhundre_engine import (
    Discard,
    Draw,
    GameEnd,
    Resigned,
    RoundDealt,
    RoundEnd,
    Rules,
    Take,
    TurnBegan,
    evolve,
    legal_moves,
    start,
)
from femhundre_engine.game import abandon, resign
from tests.engine.tables import after, at_random, attempt, new_game, play, position, seed

GOING_OUT = ("draw", "meld 2S 3S 4S")


def last_round(totals, number=1):
    """Seat 0 is about to score 65, and each of the others to lose 5."""
    state = position("2S 3S", *["5C", "6C", "7C"][: len(totals) - 1], stock="4S", totals=totals)
    return state._replace(table=state.table._replace(round=number))


@pytest.mark.parametrize(("seats", "cards"), [(2, 52), (4, 52), (5, 104), (8, 104)])
def test_each_seat_gets_seven_cards_and_five_players_need_two_packs(seats, cards):
    _, dealt, began = start(seats, seed(0))
    assert [len(hand) for hand in dealt.hands] == [7] * seats
    assert dealt.stock_count == len(dealt.stock) == cards - 7 * seats - 1
    assert began == TurnBegan((dealt.dealer + 1) % seats)


def test_the_deal_moves_one_seat_on():
    *_, dealt, began = attempt(after(last_round([0, 0, 0]), "draw"), "meld 2S 3S 4S")
    assert isinstance(dealt, RoundDealt)
    assert (dealt.round, dealt.dealer, began.seat) == (2, 0, 1)


@pytest.mark.parametrize(
    ("seats", "secret", "says"), [(1, seed(0), "2 to 8"), (9, seed(0), "2 to 8"), (2, b"x", "32")]
)
def test_a_game_needs_two_to_eight_seats_and_a_full_seed(seats, secret, says):
    with pytest.raises(ValueError, match=says):
        start(seats, secret)


@pytest.mark.parametrize(
    ("rule", "value", "says"),
    [
        ("target", 49, "50 to 2000"),
        ("target", 2001, "50 to 2000"),
        ("target", 500.0, "whole number"),
        ("pile_penalty", -1, "0 to 200"),
        ("pile_penalty", True, "0 to 200"),
        ("high_ace", 51, "5 to 50"),
        ("open_pile", 1, "true or false"),
    ],
)
def test_a_house_rule_out_of_range_is_named_with_its_range(rule, value, says):
    with pytest.raises(ValueError, match=f"{rule} must be .*{says}"):
        Rules(**{rule: value})


def test_equal_totals_share_a_place():
    ended = after(last_round([440, 100, 100, 50]), *GOING_OUT).ended
    assert (ended.reason, ended.places, ended.winners) == (GameEnd.TARGET_REACHED, (1, 2, 2, 4), (0,))


def test_after_round_100_the_highest_total_wins_and_a_tie_is_shared():
    assert after(last_round([0, 70, 0], number=99), *GOING_OUT).ended is None
    ended = after(last_round([0, 70, 0], number=100), *GOING_OUT).ended
    assert (ended.reason, ended.winners) == (GameEnd.ROUND_LIMIT, (0, 1))


def test_a_resigned_seat_ranks_last_whatever_its_total():
    ended = after(evolve(last_round([440, 100, 200]), Resigned(0)), *GOING_OUT).ended
    assert (ended.places, ended.winners) == ((3, 2, 1), (2,))


def test_a_seat_resigns_once():
    (resigned,) = resign(new_game(2), 1)
    assert resign(evolve(new_game(2), resigned), 1) == ()


def test_an_abandoned_game_has_no_winner_and_shows_its_seed():
    (ended,) = abandon(new_game(2), GameEnd.IDLE)
    assert (ended.winners, ended.seed) == ((), seed(0))
    over = evolve(new_game(2), ended)
    assert abandon(over, GameEnd.OPERATOR) == resign(over, 0) == legal_moves(over, over.turn) == ()


def test_a_win_is_no_reason_to_abandon():
    with pytest.raises(ValueError, match="TARGET_REACHED"):
        abandon(new_game(2), GameEnd.TARGET_REACHED)


def test_a_log_begins_with_its_one_game_started():
    started, dealt, _ = start(2, seed(0))
    with pytest.raises(ValueError, match="begins with GameStarted"):
        evolve(None, dealt)
    with pytest.raises(ValueError, match="already started"):
        evolve(new_game(2), started)


def stubborn(pickup):
    """Always the same pickup where it is allowed, and never a meld."""

    def policy(state):
        if state.phase != "picking up":
            return Discard(state.hands[state.turn][-1])
        return pickup if state.turns else Draw()

    return policy


def final_state(state, policy):
    ((_, state),) = deque(play(state, policy), maxlen=1)
    return state


@pytest.mark.parametrize(
    ("pickup", "reason"), [(Draw(), RoundEnd.STOCK_EXHAUSTED), (Take(), RoundEnd.TURN_LIMIT)]
)
def test_a_game_of_stubborn_players_ends(pickup, reason):
    state = final_state(new_game(4), stubborn(pickup))
    assert state.ended.reason is GameEnd.ROUND_LIMIT
    assert [ended.reason for ended in state.history] == [reason] * 100


@pytest.mark.parametrize("seats", [2, 8])
def test_a_game_of_random_players_ends(seats):
    assert final_state(new_game(seats), at_random(random.Random(seats))).ended.winners

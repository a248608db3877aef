"""Rules of a turn that the referee's cases in rules.jsonl leave out."""

import pickle

import pytest

from femhundre_engine import (
    Discarded,
    Draw,
    Drew,
    LaidCard,
    LaidOff,
    LayOff,
    Meld,
    Melded,
    Penalised,
    Refusal,
    RoundEnd,
    StockRefilled,
    Take,
    Took,
    TookPile,
    TurnBegan,
    decide,
    parse_move,
    view,
)
from femhundre_engine.moves import Refused
from femhundre_engine.turn import decide_all
from tests.engine.tables import after, attempt, position

DIAMONDS = "2D 3D 4D 5D 6D 7D 8D 9D 10D JD QD KD"


def facing_the_pile(**rules):
    """Seat 0 has melded, holds 9D and KC, and may take the pile 4H 2C 3C."""
    table = position("5S 6S 7S 9D KC", "JD QD", pile="4H", stock="2C 3C 10H", **rules)
    return after(table, "draw", "meld 5S 6S 7S", "discard 2C", "draw", "discard 3C")


def request(state, *moves, seat=0):
    return decide_all(state, seat, [parse_move(move) for move in moves])


def test_a_seat_may_not_move_out_of_turn():
    assert decide(position("2C", "3C", stock="4C"), 1, Draw()) is Refusal.NOT_YOUR_TURN


def test_game_over_comes_before_any_other_refusal():
    over = after(position("2S 3S", "KD", stock="4S", totals=[490, 0]), "draw", "meld 2S 3S 4S")
    assert decide(over, 1, Draw()) is Refusal.GAME_OVER


def test_a_discard_passes_the_turn_to_the_next_seat():
    drawn = after(position("2C", "3C", "4C", stock="5C"), "draw")
    assert attempt(drawn, "discard 2C") == (Discarded(0, "2C"), TurnBegan(1))


def test_the_card_just_taken_may_be_discarded():
    assert after(facing_the_pile(), "take", "discard 3C").pile == ("4H", "2C", "3C")


def test_the_upcard_rule_does_not_open_the_whole_pile():
    table = position("2C", "3C", pile="4C", first_turn_upcard=True)
    assert attempt(table, "take-pile") is Refusal.MUST_MELD_FIRST


def test_a_hopeless_pickup_is_accepted():
    assert attempt(facing_the_pile(), "take-pile") == (TookPile(0, ("4H", "2C", "3C"), 3, must_meld=True),)


@pytest.mark.parametrize(("penalty", "events"), [(100, (Penalised(0, 100),)), (0, ())])
def test_the_house_sets_the_pile_penalty(penalty, events):
    holding = after(facing_the_pile(pile_penalty=penalty), "take-pile")
    assert attempt(holding, "discard KC") == (Discarded(0, "KC"), *events, TurnBegan(1))


def test_the_pile_penalty_falls_each_time_it_is_earned():
    twice = after(
        facing_the_pile(), "take-pile", "discard KC", "draw", "discard 10H", "take-pile", "discard KC"
    )
    assert view(twice, None).penalties == (100, 0)


def test_a_new_meld_lies_in_order_with_each_cards_points():
    drawn = after(position("3H AH 2H", "KD", stock="9C"), "draw")
    assert attempt(drawn, "meld 3H AH 2H") == (Melded(0, 1, ("AH", "2H", "3H"), (5, 5, 5)),)


def test_a_lay_off_may_reach_both_ends_of_a_run():
    melded = after(position("5H 6H 7H 3H 4H 8H", "KD", stock="9C"), "draw", "meld 5H 6H 7H")
    assert attempt(melded, "layoff 8H 4H 3H on 1") == (LaidOff(0, 1, ("3H", "4H", "8H"), (5, 5, 5), below=2),)


@pytest.mark.parametrize(
    "moves",
    [
        [f"meld AD {DIAMONDS}"],
        [f"meld {DIAMONDS[3:]}", "layoff AD 2D on 1"],
        [f"meld {DIAMONDS[:-3]}", "layoff AD KD on 1"],
    ],
)
def test_an_ace_laid_in_the_move_that_completes_thirteen_goes_high(moves):
    done = after(position(f"AD {DIAMONDS}", "2C", stock="9C"), "draw", *moves)
    assert done.table.melds[0][-1] == LaidCard("AD", 0, 15)


def test_an_ace_laid_low_stays_low_when_the_run_reaches_thirteen():
    table = position(f"AD {DIAMONDS}", "2C", stock="9C")
    done = after(table, "draw", f"meld AD {DIAMONDS[:-3]}", "layoff KD on 1")
    assert done.table.melds[0][0] == LaidCard("AD", 0, 5)


def test_a_run_never_has_an_ace_at_both_ends():
    drawn = after(position(f"AD AD {DIAMONDS}", "2C", "3C", "4C", "5C", stock="9C"), "draw")
    assert attempt(drawn, f"meld AD AD {DIAMONDS}") is Refusal.NOT_A_MELD
    assert attempt(after(drawn, f"meld {DIAMONDS}"), "layoff AD AD on 1") is Refusal.DOES_NOT_FIT
    assert attempt(after(drawn, f"meld AD {DIAMONDS[:-3]}", "layoff KD on 1"), "layoff AD on 1") is (
        Refusal.DOES_NOT_FIT
    )


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Meld(()), Refusal.NOT_A_MELD),
        (Meld(("ZZ", "", "9D")), Refusal.CARD_NOT_IN_HAND),
        (LayOff((), 1), Refusal.DOES_NOT_FIT),
        (LayOff(("9D",), 0), Refusal.NO_SUCH_MELD),
        (LayOff(("8S",), -1), Refusal.NO_SUCH_MELD),
        (LayOff(("AH",), 1), Refusal.CARD_NOT_IN_HAND),
    ],
)
def test_a_senseless_move_is_refused_with_the_first_reason_that_applies(move, reason):
    assert decide(after(facing_the_pile(), "draw"), 0, move) is reason


def test_the_draw_that_would_be_the_third_refill_ends_the_round():
    state = after(position("2C", "3C", pile="KD", stock="9H"), "draw", "discard 9H")
    for card in ("KD", "9H"):
        assert attempt(state, "draw") == (StockRefilled((card,), 1), Drew(state.turn, card))
        state = after(state, "draw", f"discard {card}")
    assert attempt(state, "draw")[0].reason is RoundEnd.STOCK_EXHAUSTED


def test_a_round_ends_after_its_400th_turn_with_no_bonus():
    state = after(position("2C", "3C", pile="KD", first_turn_upcard=True), *["take", "discard KD"] * 399)
    assert not state.history
    (ended,) = after(state, "take", "discard KD").history
    assert (ended.reason, [score.points for score in ended.scores]) == (RoundEnd.TURN_LIMIT, [-5, -5])


def test_going_out_on_the_400th_turn_earns_the_bonus():
    state = position("2C 3C 4C", "9H", stock="KD")._replace(turns=399)
    (ended,) = after(state, "draw", "meld 2C 3C 4C", "discard KD").history
    assert (ended.reason, ended.scores[0].bonus) == (RoundEnd.WENT_OUT, 50)


def test_a_request_of_several_moves_equals_making_them_one_by_one():
    drawn = after(position("5S 6S 7S 8S 9D", "KD", stock="2C"), "draw")
    moves = ("meld 5S 6S 7S", "layoff 8S on 1", "discard 2C")
    events, state = request(drawn, *moves)
    assert [type(event) for event in events] == [Melded, LaidOff, Discarded, TurnBegan]
    assert state == after(drawn, *moves)


def test_a_request_is_refused_whole_at_its_first_bad_move():
    drawn = after(position("5S 6S 7S 9D", "KD", stock="2C"), "draw")
    assert request(drawn, "meld 5S 6S 7S", "discard 5S") == Refused(Refusal.CARD_NOT_IN_HAND, 1)


@pytest.mark.parametrize("guess", ["10H", "AS"])
def test_a_pickup_stands_alone_so_that_a_guess_at_the_stock_learns_nothing(guess):
    assert request(facing_the_pile(), "draw", f"discard {guess}") == Refused(Refusal.PICKUP_NOT_ALONE, 0)


def test_a_request_out_of_turn_is_told_so_first():
    assert request(facing_the_pile(), "draw", "discard JD", seat=1) == Refused(Refusal.NOT_YOUR_TURN, 0)


@pytest.mark.parametrize("totals", [[0, 0], [490, 0]])
@pytest.mark.parametrize("last", ["discard 8S", "meld 5S 6S 7S 8S"])
def test_a_move_after_the_turns_end_has_one_reason_whatever_the_score(totals, last):
    drawn = after(position("5S 6S 7S", "KD", stock="8S", totals=totals), "draw")
    assert request(drawn, last, "discard 5S") == Refused(Refusal.MOVE_AFTER_TURN_END, 1)


def test_different_kinds_of_move_or_event_are_never_equal():
    assert len({Draw(), Take(), Drew(0, "2C"), Took(0, "2C"), Discarded(0, "2C")}) == 5


def test_states_views_and_events_pickle():
    state = facing_the_pile()
    values = (state, view(state, 0), attempt(state, "take-pile"), request(state, "discard 9D"))
    assert pickle.loads(pickle.dumps(values)) == values

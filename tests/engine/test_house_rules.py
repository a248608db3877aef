"""The house rules of version 3, where the referee's cases in house-rules.jsonl leave them out."""

import re
from pathlib import Path

import pytest

from femhundre_engine import BOTS, PRESETS, GameEnd, Refusal, Rules, legal_moves, view
from femhundre_engine.referee import read_case, settle
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.files.rule_words import WORDS
from tests.engine.tables import after, attempt, new_game, play, position

PAGE = (Path(__file__).parents[2] / "docs/playing/rules.md").read_text(encoding="utf-8")


def test_the_manual_has_each_rule_with_its_default_and_range():
    for name, default, limits, _ in HOUSE_RULES:
        span = f"{limits[0]:,} to {limits[1]:,} " if limits else ""
        assert f"| `{name}` | {str(default).lower()} | {span}|" in PAGE


def test_the_manual_has_each_preset():
    for name, rules in PRESETS.items():
        row = re.search(rf"^\| `{name}` \|(.*)", PAGE, re.MULTILINE)[1]
        assert {
            rule: int(value or 1) for rule, value in re.findall(r"`(\w+)` ?(\d*)", row)
        } == rules.changes()


def test_each_rule_has_words():
    assert {*WORDS, "target", "rounds"} == {rule.name for rule in HOUSE_RULES}


@pytest.mark.parametrize(("seats", "size", "stock"), [(4, 10, 14), (2, 5, 44), (8, 10, 29)])
def test_hand_size_and_jokers_decide_the_deal(seats, size, stock):
    state = new_game(seats, rules=Rules(hand_size=size, jokers=3))
    assert (set(map(len, state.hands)), len(state.stock)) == ({size}, stock)


def test_a_game_of_three_rounds_has_three_whatever_the_target():
    game = new_game(2, rules=Rules(rounds=3, target=50))
    *_, (_, last) = play(game, lambda state: BOTS["steady"](view(state, state.turn), ()))
    assert max(score.total for score in last.history[1].scores) >= 50
    assert (len(last.history), last.ended.reason) == (3, GameEnd.ROUND_LIMIT)


def test_a_tie_after_the_last_round_is_shared_and_the_referee_names_no_winner():
    case = {
        "name": "",
        "hands": ["2C", "3C"],
        "pile": "4C",
        "stock": "",
        "moves": ["draw"],
        "rules": {"rounds": 1},
    }
    assert after(read_case(case).position, "draw").ended.winners == (0, 1)
    assert settle(read_case(case))["winner"] is None


def test_the_first_lap_lasts_until_every_seat_has_had_a_turn():
    rules = {"no_melds_in_first_lap": True, "pile_before_meld": True, "first_turn_upcard": True}
    state = position("2C 3C 4C", "2D 3D 4D", "2H 3H 4H", pile="9C", **rules)
    for suit in "CDH":
        assert attempt(state, "take-pile") is Refusal.NOT_IN_FIRST_LAP
        state = after(state, "take")
        assert attempt(state, f"meld 2{suit} 3{suit} 4{suit}") is Refusal.NOT_IN_FIRST_LAP
        state = after(state, "discard 9C")
    assert after(state, "take-pile", "meld 2C 3C 4C").table.has_melded == (True, False, False)


@pytest.mark.parametrize(
    ("rule", "moves", "reason"),
    [
        ("whole_pile_only", ["take"], Refusal.FIRST_DRAW_FROM_STOCK),
        ("no_melds_in_first_lap", ["take-pile"], Refusal.FIRST_DRAW_FROM_STOCK),
        ("no_melds_in_first_lap", ["draw", "discard KS", "take-pile"], Refusal.NOT_IN_FIRST_LAP),
        ("no_melds_in_first_lap", ["draw", "meld AS 2S 3S"], Refusal.NOT_IN_FIRST_LAP),
        ("no_melds_in_first_lap", ["draw", "layoff KS on 1"], Refusal.MUST_MELD_FIRST),
        ("discard_to_go_out", ["draw", "meld 2C QS KS"], Refusal.CARD_NOT_IN_HAND),
        ("discard_to_go_out", ["draw", "meld JK QS KS"], Refusal.JOKER_UNCLEAR),
    ],
)
def test_of_two_reasons_the_earlier_is_given(rule, moves, reason):
    state = position("QS JK", "2D", pile="9C", stock="KS", jokers=1, **{rule: True})
    assert attempt(after(state, *moves[:-1]), moves[-1]) is reason


def test_a_last_card_that_must_be_kept_can_only_be_discarded():
    state = after(position("2C 3C 4C", "2D", stock="5C", discard_to_go_out=True), "draw", "meld 2C 3C 4C")
    assert list(map(str, legal_moves(state, 0))) == ["discard 5C"]

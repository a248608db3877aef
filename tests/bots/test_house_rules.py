"""Every level under house rules, and with jokers."""

from random import Random

import pytest

from femhundre_engine import BOTS, Discard, Draw, Penalised, Take, TakePile, decide, start, view
from femhundre_engine.rules import MAX_TURNS, PRESETS
from femhundre_engine.state import evolve_all
from femhundre_services.operations.arena.game import play_game
from tests.bots.test_every_bot import ask
from tests.bots.test_sharp import FILLER, sharp_after, wins_at_least
from tests.bots.test_simple_bots import turn_of
from tests.engine.tables import after, position, seed
from tests.engine.twins import fold
from tests.support.house_rules import random_rules


@pytest.mark.parametrize("bot", BOTS)
def test_under_any_rules_a_table_of_bots_keeps_its_jokers_pays_for_its_piles_and_does_not_stall(bot):
    for number in range(12):
        random = Random(number)
        events = list(start(random.choice([2, 2, 3, 5]), seed(number), random_rules(random)))
        state = fold(events)
        while not state.history:
            assert state.turns < MAX_TURNS / 2
            move, hand = ask(bot, state, events), state.hands[state.turn]
            assert move in view(state, state.turn).legal_moves
            assert move != Discard("JK") or set(hand) == {"JK"}
            happened = decide(state, state.turn, move)
            if any(isinstance(event, Penalised) for event in happened):
                assert bot == "sharp"  # which may find that a pile is worth the penalty
            state, events = evolve_all(state, happened), [*events, *happened]


@pytest.mark.parametrize("bot", BOTS)
@pytest.mark.parametrize("first_lap", [False, True])
def test_a_bot_takes_a_joker_from_the_pile_and_keeps_it(bot, first_lap):
    rules = {"jokers": 3, "first_turn_upcard": True, "no_melds_in_first_lap": first_lap}
    moves = turn_of(bot, position("2S 5H 9D QC KH", "3S 4D 8S JH AD", pile="JK", stock="7C", **rules))
    assert moves[0] == "take"
    assert moves[-1] != "discard JK"


@pytest.mark.parametrize("bot", BOTS)
def test_a_bot_that_must_keep_a_card_to_discard_does_not_keep_the_joker(bot):
    rules = {"jokers": 1, "discard_to_go_out": True}
    state = after(position("5H 6H JK", "2D", pile="9C", stock="7H 2C", totals=[480, 0], **rules), "draw")
    meld, discard = turn_of(bot, state)
    assert "JK" in meld
    assert discard != "discard JK"


def test_steady_spends_no_joker_where_its_own_cards_will_do():
    state = after(position("5H 6H 7H 9C 9D JK 2S", "2D", pile="9S", stock="QC", jokers=1), "draw")
    assert turn_of("steady", state)[:2] == ["meld 5H 6H 7H", "meld 9C 9D JK=9"]


@pytest.mark.parametrize(("top", "move"), [("9S", TakePile()), ("4S", Draw())])
def test_where_no_single_card_may_be_taken_steady_takes_the_pile_for_a_top_card_that_makes_a_meld(top, move):
    state = position("9C 9D 2S KH", "2D", pile=f"JC {top}", stock="QC", **PRESETS["swedish"].changes())
    assert BOTS["steady"](view(state, 0), ()) == move


@pytest.mark.parametrize(("must_keep", "move"), [(False, Take()), (True, Draw())])
def test_steady_takes_no_card_for_a_meld_that_it_may_not_lay(must_keep, move):
    state = position(
        "9C 9D", "2D", pile="9S", stock="QC", first_turn_upcard=True, discard_to_go_out=must_keep
    )
    assert BOTS["steady"](view(state, 0), ()) == move


@pytest.mark.parametrize(("rounds", "goes_out"), [(1, False), (2, True)])
def test_sharp_does_not_go_out_to_lose_the_last_round_and_ignores_the_target_before_it(rounds, goes_out):
    stock = f"KD 3H 4S {FILLER}"
    table = position("2S 3S 9D", "AH AD AC 5H 7H", pile="JH", stock=stock, totals=[200, 490], rounds=rounds)
    move = sharp_after(table, "draw", "discard KD", "draw", "meld AH AD AC", "discard 3H", "draw")
    assert (str(move) == "meld 2S 3S 4S") == goes_out


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize(("preset", "count", "least"), [("swedish", 40, 26), ("danish", 120, 78)])
def test_sharp_beats_steady_under_each_preset(preset, count, least):
    """Danish games leave more to luck, so it takes more of them to tell."""
    games = (play_game(["sharp", "steady"], seed(number), PRESETS[preset]) for number in range(count))
    assert wins_at_least(least, games)

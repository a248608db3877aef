import os
import random
import subprocess
import sys

import pytest

from femhundre_engine import BOTS, RoundDealt, Rules, redact, start, view
from femhundre_engine.secrecy import reveal
from tests.engine.tables import at_random, play, seed
from tests.engine.twins import fold, twin
from tests.support.house_rules import random_rules


def ask(bot, state, events):
    dealt = max(index for index, event in enumerate(events) if isinstance(event, RoundDealt))
    return BOTS[bot](view(state, state.turn), [redact(e, state.turn, state.rules) for e in events[dealt:]])


@pytest.mark.parametrize(("seats", "rules"), [(2, Rules()), (6, Rules()), (2, Rules(jokers=3))])
@pytest.mark.parametrize("bot", BOTS)
def test_changing_hidden_cards_changes_no_decision(bot, seats, rules):
    rng, differed = random.Random(0), 0
    for number in range(3):
        events = list(start(seats, seed(number), rules))
        for more, state in play(fold(events), lambda state, events=events: ask(bot, state, events)):
            if state.history:
                break
            events += more
            other = twin(events, state.turn, rng)
            differed += reveal(fold(other)) != reveal(state)
            assert ask(bot, fold(other), other) == ask(bot, state, events)
    assert differed > 30


@pytest.mark.parametrize("bot", BOTS)
def test_a_bot_has_a_legal_move_wherever_it_takes_over_with_or_without_the_events(bot):
    tables = [(2 + number % 7, random_rules(random.Random(number))) for number in range(8)]
    for seats, rules in [(2, Rules(target=50)), (8, Rules(target=50)), *tables]:
        events = list(start(seats, seed(seats), rules))
        for step, (more, state) in enumerate(play(fold(events), at_random(random.Random(0)))):
            if state.ended or step == 200:
                break
            events += more
            if step % 5 == 0:
                table = view(state, state.turn)
                assert ask(bot, state, events) in table.legal_moves
                assert BOTS[bot](table, ()) in table.legal_moves


@pytest.mark.slow
def test_any_process_plays_the_same_moves():
    script = (
        "from femhundre_services.operations.arena.game import play_game;"
        "print(play_game(['easy', 'steady', 'sharp'], bytes(32)).ended)"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": salt})
        for salt in "12"
    )
    assert first == second
    assert first.startswith(b"GameEnded")

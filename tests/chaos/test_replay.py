"""The checker's own rules agree with the engine's, so that a fault run does not fail on a sound game."""

import random

import pytest

from femhundre_log.table.game import fold
from femhundre_log.wire.codec import encode_rules
from femhundre_log.wire.public import view_of
from tests.chaos.replay import Replay, named
from tests.support.games import GameBuilder
from tests.support.house_rules import random_rules


@pytest.mark.parametrize("seed", range(12))
def test_the_checker_works_out_the_same_views_under_any_house_rules(seed):
    dice = random.Random(seed)
    built = GameBuilder(dice.randint(2, 6), seed, rules=encode_rules(random_rules(dice, jokers=seed % 4)))
    replay, game = Replay(), None
    for commit in built.play(200, lambda view: dice.choice(view.legal_moves)).commits:
        replay.apply(commit)
        game = fold([commit], game)
        view = view_of(game, game.state.turn)
        assert sorted(map(named, view.legal_moves)) == replay.legal_moves(view.seat)
        view.ClearField("legal_moves")
        assert view == replay.view(view.seat)

"""Whoever reads a stored game that a newer program wrote is told to upgrade."""

import pytest

from femhundre_services.game.play.commits import append_of
from femhundre_services.game.stored import UnreadableGame, stored_game
from femhundre_services.store.shared.games import GameLogs
from tests.support.callers import refused
from tests.support.games import GameBuilder
from tests.table.test_versions import FROM_A_NEWER_PROGRAM


@pytest.mark.parametrize(("alter", "words"), FROM_A_NEWER_PROGRAM)
async def test_callers_and_operators_are_told_to_upgrade(store, replica, alter, words):
    built, logs, stub = GameBuilder(), GameLogs(store), await replica()
    alter(built.commits)
    assert await logs.append(append_of(built.id, built.commits, None, built.game, None))
    for call in (stub.GetView, stub.ListEvents):
        with refused("GAME_UNREADABLE", words):
            await call(game_id=built.id)
    for stream in (stub.WatchGame, stub.DownloadLog):
        with refused("GAME_UNREADABLE", words):
            await stream(game_id=built.id).read()
    with pytest.raises(UnreadableGame, match=words):
        await stored_game(logs, built.id)

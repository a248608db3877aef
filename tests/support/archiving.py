"""Moves games to the archive, and looks at where they lie."""

import pytest

from femhundre.v1.setup_pb2 import Rules
from femhundre_services.game.archiving.archiver import Archiver
from femhundre_services.store.redis.keys import stream_key
from tests.support.games import GameBuilder, store_ended_game


async def move_all(store):
    """Move every game that has a result. Gives each game's error, or None if it moved."""
    outcomes = {}
    await Archiver(store, store.archive, outcomes.__setitem__).move_all()
    return outcomes


async def is_in_redis(store, game_id):
    return bool(await store.call("EXISTS", stream_key(game_id, store.partitions)))


async def ended_games(store, count, seats=2, target=50):
    """Store short games with their results. Gives the commits of each by its id."""
    games = [GameBuilder(seats, seed, rules=Rules(target=target)).play() for seed in range(count)]
    for game in games:
        await store_ended_game(store, game.commits)
    return {game.id: game.commits for game in games}


on_both = pytest.mark.parametrize("archive_url", ["sqlite", "postgresql"], indirect=True)
on_postgresql = pytest.mark.parametrize("archive_url", ["postgresql"], indirect=True)

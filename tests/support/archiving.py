"""Moves games to the archive, and looks at where they lie."""

import sqlite3
from contextlib import closing

import pytest
from redis import Redis

from femhundre.v1.setup_pb2 import Rules
from femhundre_services.store.archive.database import parsed_url, sqlite_file
from femhundre_services.store.archive.finding import URL_KEY
from femhundre_services.store.archive.schema import ARCHIVE, METADATA
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import GameBuilder, store_ended_game


async def move_all(store):
    """Move every game that has a result. Gives each game's error, or None if it moved."""
    outcomes = {}
    await Archiver(store, outcomes.__setitem__).move_all()
    return outcomes


def sql(store, statement):
    """Run a statement on the archive. Gives its rows, if it has any."""

    def run(connection):
        return result.all() if (result := connection.execute(statement)).returns_rows else None

    return store.archive.run(run)


def wipe(redis_url):
    """Empty a store, and its SQLite archive too."""
    with Redis.from_url(redis_url) as redis:
        url = redis.get(URL_KEY)
        redis.flushall()
    if url and (file := sqlite_file(parsed_url(url.decode()))).exists():
        with closing(sqlite3.connect(file)) as database, database:
            for table in METADATA.tables.keys() - {ARCHIVE.name}:
                database.execute(f"DELETE FROM {table}")


def reopen_archive(store):
    """For a store that was open while a restore replaced its SQLite file."""
    store.archive.close()
    store.archive.id = store.archive.expected_id = ""


async def count_archived(store):
    return await ResultLog(store).count_moved()


async def count_waiting(store):
    return await ResultLog(store).count_waiting()


async def is_in_redis(store, game_id):
    return bool(await store.call("EXISTS", stream_key(game_id, store.partitions)))


async def ended_games(store, count, seats=2, target=50, **setup):
    """Store short games with their results. Gives the commits of each by its id."""
    games = [GameBuilder(seats, seed, rules=Rules(target=target), **setup).play() for seed in range(count)]
    for game in games:
        await store_ended_game(store, game.commits)
    return {game.id: game.commits for game in games}


on_both = pytest.mark.parametrize(
    "archive_url", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True
)
on_postgresql = pytest.mark.parametrize("archive_url", ["postgresql"], indirect=True)

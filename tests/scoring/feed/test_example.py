"""The example projection counts each game once, however it is killed."""

import sqlite3
import sys
from collections import Counter
from contextlib import closing

import pytest

from tests.client.seating import ROOT, running
from tests.scoring.club import game, id_of, members
from tests.support.games import store_ended_game


@pytest.mark.slow
async def test_the_projection_survives_kills(store, stack, tmp_path):
    players, file = await members(store, 3), tmp_path / "piles.db"
    command = sys.executable, ROOT / "clients/examples/projection.py", stack.target, file
    games = [game(players, seed % 4) for seed in range(40)]
    for batch in games[:20], games[20:-1]:
        for commits in batch:
            await store_ended_game(store, commits)
        async with running(*command) as projection:
            assert await projection.stdout.readline()
    await store_ended_game(store, games[-1])
    async with running(*command) as projection:
        while id_of(games[-1]) not in (line := (await projection.stdout.readline()).decode()):
            assert line
    events = [event for commits in games for commit in commits for event in commit.events]
    expected = Counter(players[e.took_pile.seat].player_id for e in events if e.HasField("took_pile"))
    assert expected
    with closing(sqlite3.connect(file)) as database:
        assert dict(database.execute("SELECT * FROM piles")) == expected

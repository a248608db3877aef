"""A lock on the archive is named, and no write can meet a checkpoint of SQLite's."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import partial

import psycopg
import pytest
from sqlalchemy import event

from femhundre_services.game.review import rows as reviews
from femhundre_services.store.archive import database
from femhundre_services.store.shared.archive_status import archive_status
from tests.support.archiving import ended_games, move_all, on_both

WRITER = """
import sys
from femhundre_services.game.review import rows as reviews
from femhundre_services.store.archive import database
database.WAIT_SECONDS = 0.1
with database.make_engine(database.parsed_url(sys.argv[1])).connect() as connection:
    reviews.put(connection, "other", 0, "stamp", b"review")
"""


@contextmanager
def locked(url):
    """As by someone at the database's own prompt."""
    is_sqlite = url.startswith("sqlite")
    with closing(
        sqlite3.connect(url.removeprefix("sqlite:///")) if is_sqlite else psycopg.connect(url)
    ) as db:
        db.execute("BEGIN IMMEDIATE" if is_sqlite else "LOCK logs IN EXCLUSIVE MODE")
        yield


@on_both
@pytest.mark.slow
async def test_status_says_that_games_cannot_move_to_a_locked_archive(store, archive_url, host, femhundre):
    await host()
    await store.archive.open()
    stored = await ended_games(store, 1)
    with locked(archive_url):
        report = await femhundre("status", status=1)
    assert "Games cannot move" in report
    assert "it is locked" in report
    assert "cannot move" not in await femhundre("status")
    assert await move_all(store) == dict.fromkeys(stored)


@on_both
async def test_the_short_locks_of_our_own_writers_are_not_reported(store):
    await store.archive.open()
    await ended_games(store, 3)
    write = partial(reviews.put, game_id="game", seat=0, stamp="stamp", review=b"review")
    writing = asyncio.gather(move_all(store), *(store.archive.run(write, 60) for _ in range(2)))
    while not writing.done():
        assert (await archive_status(store, 0)).problem == ""
    await writing


@pytest.mark.slow
async def test_no_other_process_writes_until_a_commit_and_its_checkpoint_have_ended(store, archive_url):
    def write_in_another_process():
        return subprocess.run([sys.executable, "-c", WRITER, archive_url], capture_output=True, text=True)

    def write(connection):
        # At this point SQLite's own lock is free, just as it is during the commit's checkpoint.
        @event.listens_for(connection, "after_cursor_execute")
        def _(_connection, _cursor, statement, *_):
            if statement == "COMMIT":
                meanwhile.append(write_in_another_process())

        with database.writing(connection):
            pass

    meanwhile = []
    await store.archive.run(write, 60)
    assert "another femhundre keeps it locked" in meanwhile[0].stderr
    assert write_in_another_process().returncode == 0

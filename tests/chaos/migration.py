"""Crashes the migration of the released stores. It must end as one that nothing interrupted.

tests/formats/ checks that such a store answers as the release did.
"""

import asyncio
import random
import shutil
import signal
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.archive.finding import ARCHIVE_KEY, local_archive
from femhundre_services.store.archive.schema import ARCHIVE, METADATA
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.connection import Store
from tests.chaos.history import Fault, History
from tests.support.archiving import sql
from tests.support.children import Child
from tests.support.operating import process_on
from tests.support.traces import redis_contents
from tests.support.waiting import eventually

RELEASES = ("release-55addbf", "release-ed4de94")
_FORMATS = Path(__file__).parents[1] / "formats"
_DIFFER_BY_NATURE = (ARCHIVE_KEY, "fh:{meta}:clock", "fh:{results}:departures")
"""A random id, a time, and a counter that only has to rise."""


async def migrate(url, archive):
    async with open_store(url, archive=archive, timeout=20) as store:
        await process_on(store).upgrade_store()


async def migrate_watched(url, archive, after_write=lambda number: None):
    """Calls `after_write` after each command that changes Redis, and each SQL statement but reads.

    Gives the number of those.
    """
    call, writes, one_at_a_time = Store.call, 0, asyncio.Lock()

    def wrote():
        nonlocal writes
        after_write(writes := writes + 1)

    async def changes_in(store):
        return (await call(store, "INFO", "persistence"))["rdb_changes_since_last_save"]

    async def watched_call(store, *command):
        async with one_at_a_time:
            before, reply = await changes_in(store), await call(store, *command)
            if await changes_in(store) != before:
                wrote()
        return reply

    def after_statement(connection, cursor, statement, *_):
        if not statement.lstrip().startswith(("SELECT", "PRAGMA")):
            wrote()

    event.listen(Engine, "after_cursor_execute", after_statement)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Store, "call", watched_call)
            await migrate(url, archive)
    finally:
        event.remove(Engine, "after_cursor_execute", after_statement)
    return writes


@asynccontextmanager
async def released_store(release, folder):
    """Gives the URLs of a copy's Redis and archive."""
    with local_redis(shutil.copytree(_FORMATS / release / "data", folder), create=False) as url:
        yield url, local_archive(folder)


async def contents_of(url, archive):
    """By key or table, in no order."""
    async with open_store(url, archive=archive, timeout=20) as store:
        contents = {
            key: sorted(map(repr, value.items() if isinstance(value, dict) else value))
            if isinstance(value, dict | set | list)
            else value
            for key, value in (await redis_contents(store)).items()
            if not key.startswith(_DIFFER_BY_NATURE)
        }
        for name in METADATA.tables.keys() - {ARCHIVE.name}:
            rows = await sql(store, METADATA.tables[name].select())
            contents[name] = sorted(repr(tuple(row)) for row in rows)
    return contents


def differences(found, expected):
    return sorted(name for name in found.keys() | expected.keys() if found.get(name) != expected.get(name))


async def crash_migrations(folder, seed, crashes):
    """Each store's migration gets SIGKILL so many times in a row, and is then left to finish."""
    history, dice = History(shown_is_durable=True), random.Random(seed)
    for release in RELEASES:
        async with released_store(release, folder / f"{release}-whole") as urls:
            writes, expected = await migrate_watched(*urls), await contents_of(*urls)
        async with released_store(release, folder / release) as urls:
            ends = sorted(dice.sample(range(1, writes), crashes))
            steps = [end - start for start, end in zip([0, *ends], ends, strict=False)]
            for step in steps:
                child = Child([sys.executable, "-m", __name__, *urls, step], folder / f"{release}.log")
                began = time.monotonic()
                child.spawn()
                try:
                    await eventually(lambda child=child: not child.running, 120)
                finally:
                    child.kill()
                if child.process.returncode == -signal.SIGKILL:
                    history.faults.append(Fault("crash_migration", began, time.monotonic()))
                elif child.process.returncode:
                    history.surprises.append(
                        f"the migration of {release} failed: {child.log.read_text()[-600:]}"
                    )
            await migrate(*urls)
            if differing := differences(await contents_of(*urls), expected):
                history.leftovers.append(f"{release}, killed after {steps} writes, differs in {differing}")
    return history


if __name__ == "__main__":
    redis, archive, last = sys.argv[1:]
    asyncio.run(
        migrate_watched(redis, archive, lambda n: n == int(last) and signal.raise_signal(signal.SIGKILL))
    )

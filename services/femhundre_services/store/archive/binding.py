"""Ties a store to one archive, so that neither is ever used with another's other half."""

import os
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection

from femhundre_services.store.archive.connection import WRITE_SECONDS, Result
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.archive.finding import ARCHIVE_KEY, URL_KEY
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.opening import FORMAT_VERSION
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.transaction import SET_WHEN_FULL


async def check_archive(store: Store) -> None:
    """Open the archive, and refuse one that holds another store's history."""
    await (archive := store.archive).open()
    # The record is read last, since it is written before the first row.
    if await archive.holds_history() and await store.call("GET", ARCHIVE_KEY) != archive.id.encode():
        raise OperatorError(
            f"The archive in {archive.place} holds the games of another store: "
            "use it with that store's Redis, or name an empty database with --archive or FEMHUNDRE_ARCHIVE"
        )


async def record_url(store: Store) -> None:
    """For the commands and services that are given only the Redis."""
    url = os.fsencode(store.archive.public_url)
    if await store.call("GET", URL_KEY) != url:
        with suppress(StoreUnavailable):  # The services must start on a full disk too.
            await store.run(SET_WHEN_FULL, [URL_KEY], [url])


async def bind(store: Store) -> None:
    """Record the archive's id in the store, which needs that archive from then on."""
    # It is read each time, so that a Redis that is emptied under a replica cannot overwrite history.
    (archive := store.archive).expected_id = (await store.call("GET", ARCHIVE_KEY) or b"").decode()
    archive_id = await archive.open()
    if archive.expected_id:
        return
    replicas = [
        each for each in await live_replicas(store) if each.services and each.format == FORMAT_VERSION
    ]
    if others := {replica.host for replica in replicas if replica.archive_id != archive_id}:
        raise OperatorError(
            f"Nothing can move to {archive.place} until every replica has it as its archive. "
            f"It is missing on {', '.join(sorted(others))}"
        )
    await check_archive(store)
    # This puts the id in SQLite's main file, so a copy that lacks the -wal file is still recognised.
    await archive.run(drop_old_pages, WRITE_SECONDS)
    await record_url(store)
    archive.expected_id = (await store.run(SET_WHEN_FULL, [ARCHIVE_KEY], [archive_id, "NX"])).decode()


async def write_archive(store: Store, work: Callable[[Connection], Result]) -> Result:
    """The one way to put history in the archive."""
    try:
        await bind(store)
    except OperatorError as error:
        raise ArchiveUnavailable(str(error)) from error
    return await store.archive.run(work, WRITE_SECONDS)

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
from femhundre_services.store.redis.clients import address_of
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.transaction import SET_WHEN_FULL

_REDIS_KEY = f"{ARCHIVE_KEY}:redis"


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
    values = {URL_KEY: store.archive.public_url, _REDIS_KEY: "\n".join(await _names_of_redis(store))}
    for key, value in values.items():
        if await store.call("GET", key) != os.fsencode(value):
            with suppress(StoreUnavailable):  # The services must start on a full disk too.
                await store.run(SET_WHEN_FULL, [key], [os.fsencode(value)])


async def _names_of_redis(store: Store) -> list[str]:
    """Its address, which outlasts a restart, and its servers' ids, which are the same by any address."""
    return [
        address_of(store.url),
        *sorted(str(info["run_id"]) for info in await store.ask_primaries("INFO", "server")),
    ]


async def refuse_if_copy(store: Store) -> None:
    """A copy of a Redis remembers the original's archive, and must not change it."""
    if not store.archive.is_confirmed:
        recorded = os.fsdecode(await store.call("GET", _REDIS_KEY) or b"").splitlines()
        if recorded and set(recorded).isdisjoint(await _names_of_redis(store)):
            raise OperatorError(
                f"The archive in {store.archive.place} was last used with Redis at {recorded[0]}, of which "
                "this may be a copy. Name it, or a copy of it, with --archive or FEMHUNDRE_ARCHIVE"
            )
        store.archive.is_confirmed = True


async def bind(store: Store) -> None:
    """Record the archive's id in the store, which needs that archive from then on."""
    await refuse_if_copy(store)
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

"""Moves idle logs to the archive. A log is committed there before it leaves Redis, so it is never lost."""

from functools import partial

import structlog

from femhundre.v1.event_log_pb2 import EventLogRecord
from femhundre_log import LogError
from femhundre_services.store import clock
from femhundre_services.store.archive import event_log_rows as rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import SCAN_SECONDS, WRITE_SECONDS
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.archive.finding import ARCHIVE_KEY
from femhundre_services.store.event_logs.folded import Event, Folded, State
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.transaction import Transaction

_MOVED_KEY = f"{ARCHIVE_KEY}:events"
_EVICTIONS_REMEMBERED = 1000
_log = structlog.get_logger()


async def move_idle(logs: EventLogs[State, Event], before: float) -> None:
    """Those that have been idle since a Unix time, and have nothing due."""
    store, keys = logs.store, logs.keys
    await save_scrubbed(logs)
    for log_id in await store.call("ZRANGE", keys.idle, "-inf", before * 1000, "BYSCORE"):
        if await store.call("ZSCORE", keys.due, log_id) is None and (
            log := await _sound(logs, log_id.decode())
        ):
            await logs.derive(log.state)  # Nothing will ask for that again.
            await _copy(logs, log)
            (writing := _eviction(logs, log)).expect_score(keys.due, log.id, None)
            await writing.commit()


def _eviction(logs: EventLogs[State, Event], log: Folded[State, Event]) -> Transaction:
    keys, writing = logs.keys, logs.unchanged(log, frees_memory=True)
    writing.write("UNLINK", keys.log(log.id))
    writing.write("ZREM", keys.idle, log.id)
    for entry in logs.index_entries(log):
        writing.write("ZREM", keys.index, entry)
    writing.write("HINCRBY", keys.counters, "evictions", 1)
    writing.write("ZADD", keys.evicted, clock.now(), log.id)
    writing.write("ZREMRANGEBYRANK", keys.evicted, 0, -1 - _EVICTIONS_REMEMBERED)
    return writing


async def catch_up_with_archive(logs: EventLogs[State, Event]) -> None:
    """Keep a Redis that is older than the archive from hiding a log, or undoing its later events."""
    if archived := await logs.store.archive.run(partial(rows.versions, kind=logs.name), SCAN_SECONDS):
        await logs.store.call("HSETNX", logs.keys.counters, "evictions", 1)
    for log_id in archived.keys() & await logs.ids_in_redis():
        if (log := await _sound(logs, log_id)) and log.version < archived[log_id]:
            await _eviction(logs, log).commit()


async def count_lost(store: Store) -> int:
    """How many events have moved to the archive, and are not there."""
    moved = int(await store.call("GET", _MOVED_KEY) or 0)
    return moved and max(moved - await store.archive.run(rows.count_entries, SCAN_SECONDS), 0)


async def save_scrubbed(logs: EventLogs[State, Event]) -> bool:
    """Replace the archive's copies of the logs that have lost a text. Says whether there were any."""
    store, keys = logs.store, logs.keys
    for log_id in (log_ids := await store.members(keys.scrubbed)):
        writing = Transaction(store, keys.scrubbed, frees_memory=True)
        if log := await _sound(logs, log_id):
            await _copy(logs, log)
            await store.archive.run(drop_old_pages, WRITE_SECONDS)
            writing.expect(keys.log(log_id), str(log.version + 1), None)
        writing.write("SREM", keys.scrubbed, log_id)
        await writing.commit()
    return bool(log_ids)


async def put_in_archive(logs: EventLogs[State, Event], log: Folded[State, Event]) -> None:
    """For an import. What it fills in may have been counted, so `count_imported` must follow instead."""
    await _put(logs, log)
    await logs.store.call("HINCRBY", logs.keys.counters, "evictions", 1)


async def remove_from_archive(logs: EventLogs[State, Event], log_id: str, version: int) -> None:
    """It is counted down first, so that the archive never seems to have lost it."""
    await logs.store.call("INCRBY", _MOVED_KEY, -version)
    await write_archive(logs.store, partial(rows.remove, kind=logs.name, log_id=log_id))
    await logs.store.archive.run(drop_old_pages, WRITE_SECONDS)


async def count_imported(store: Store) -> None:
    held = await store.archive.run(rows.count_entries, SCAN_SECONDS)
    if held > int(await store.call("GET", _MOVED_KEY) or 0):
        await store.call("SET", _MOVED_KEY, held)


async def _sound(logs: EventLogs[State, Event], log_id: str) -> Folded[State, Event] | None:
    try:
        return (await logs.find(log_id)).log
    except LogError:
        _log.error("a damaged log stays in Redis", kind=logs.name, log_id=log_id)
        await logs.store.call("ZADD", logs.keys.idle, "XX", 2**53, log_id)
        return None


async def _copy(logs: EventLogs[State, Event], log: Folded[State, Event]) -> None:
    counting = Transaction(logs.store, _MOVED_KEY, frees_memory=True)
    counting.write("INCRBY", _MOVED_KEY, await _put(logs, log))
    await counting.commit()


async def _put(logs: EventLogs[State, Event], log: Folded[State, Event]) -> int:
    record = EventLogRecord(kind=logs.name, log_id=log.id, entries=log.entries())
    return await write_archive(
        logs.store, partial(rows.put, record=record, groups=logs.listed_under(log.state))
    )

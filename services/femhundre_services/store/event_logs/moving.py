"""Moves idle logs to the archive. A log is committed there before it leaves Redis, so it is never lost."""

from collections.abc import Sequence
from functools import partial

import structlog

from femhundre.v1.event_log_pb2 import EventLogEntry, EventLogRecord
from femhundre_log import LogError
from femhundre_services.store.archive import event_log_rows as rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.connection import WRITE_SECONDS
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.event_logs.folded import Event, Folded, State
from femhundre_services.store.event_logs.logs import EventLogs
from femhundre_services.store.transaction import Transaction

_log = structlog.get_logger()


async def move_idle(logs: EventLogs[State, Event], before: float) -> None:
    """Those that have been idle since a Unix time, and have nothing due."""
    store, keys = logs.store, logs.keys
    await save_scrubbed(logs)
    for log_id in await store.call("ZRANGE", keys.idle, "-inf", before * 1000, "BYSCORE"):
        if await store.call("ZSCORE", keys.due, log_id) is None and (
            log := await _sound(logs, log_id.decode())
        ):
            await _copy(logs, log)
            writing = logs.unchanged(log, frees_memory=True)
            writing.expect_score(keys.due, log.id, None)
            writing.write("UNLINK", keys.log(log.id))
            writing.write("ZREM", keys.idle, log.id)
            for entry in logs.index_entries(log):
                writing.write("ZREM", keys.index, entry)
            writing.write("HINCRBY", keys.counters, "evictions", 1)
            await writing.commit()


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


async def put_in_archive(
    logs: EventLogs[State, Event], log_id: str, entries: Sequence[EventLogEntry]
) -> None:
    """For an import, so that history never passes through Redis."""
    if log := logs.extended(log_id, None, entries):
        await _copy(logs, log)
        await logs.store.call("HINCRBY", logs.keys.counters, "evictions", 1)


async def _sound(logs: EventLogs[State, Event], log_id: str) -> Folded[State, Event] | None:
    try:
        return (await logs.find(log_id)).log
    except LogError:
        _log.error("a damaged log stays in Redis", kind=logs.name, log_id=log_id)
        await logs.store.call("ZADD", logs.keys.idle, "XX", 2**53, log_id)
        return None


async def _copy(logs: EventLogs[State, Event], log: Folded[State, Event]) -> None:
    record = EventLogRecord(kind=logs.name, log_id=log.id, entries=log.entries())
    await write_archive(logs.store, partial(rows.put, record=record, groups=logs.listed_under(log.state)))

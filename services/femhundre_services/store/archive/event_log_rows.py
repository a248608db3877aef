"""The logs of score pads and tournaments. These functions block, so they are called through `Archive.run`."""

import zlib
from collections.abc import Collection

from sqlalchemy import Connection, func, literal, select, tuple_

from femhundre.v1.event_log_pb2 import EventLogEntry, EventLogRecord
from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.schema import EVENT_LOG_GROUPS, EVENT_LOGS


def put(connection: Connection, record: EventLogRecord, groups: Collection[str]) -> int:
    """Gives the number of new entries. A longer copy stays, so a late writer brings back no removed text."""
    key = {"log_id": record.log_id, "kind": record.kind}
    version, packed = len(record.entries), zlib.compress(record.SerializeToString())
    listing = key | {"start_time": record.entries[0].time.ToMilliseconds()}
    with writing(connection):
        before: int = connection.scalar(select(EVENT_LOGS.c.version).filter_by(**key)) or 0
        if before <= version:
            for table in (EVENT_LOGS, EVENT_LOG_GROUPS):
                connection.execute(table.delete().filter_by(**key))
            connection.execute(EVENT_LOGS.insert(), key | {"version": version, "entries": packed})
            if groups:
                rows = [listing | {"listed_under": group} for group in set(groups)]
                connection.execute(EVENT_LOG_GROUPS.insert(), rows)
    return max(version - before, 0)


def count_entries(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(EVENT_LOGS.c.version))) or 0)


def versions(connection: Connection, kind: str) -> dict[str, int]:
    query = select(EVENT_LOGS.c.log_id, EVENT_LOGS.c.version).filter_by(kind=kind)
    return {row.log_id: row.version for row in connection.execute(query)}


def entries_of(connection: Connection, kind: str, log_id: str) -> list[EventLogEntry]:
    packed = connection.scalar(select(EVENT_LOGS.c.entries).filter_by(kind=kind, log_id=log_id))
    return list(EventLogRecord.FromString(zlib.decompress(packed)).entries) if packed else []


def listed(connection: Connection, kind: str, group: str, count: int, after: str) -> list[str]:
    """The positions of a group's logs, the newest first."""
    start, log_id = EVENT_LOG_GROUPS.c.start_time, EVENT_LOG_GROUPS.c.log_id
    query = select(start, log_id).filter_by(kind=kind, listed_under=group)
    if after:
        time, _, last_id = after.partition(":")
        query = query.where(tuple_(start, log_id) < tuple_(literal(int(time), start.type), literal(last_id)))
    found = connection.execute(query.order_by(start.desc(), log_id.desc()).limit(count))
    return [f"{time:013}:{each}" for time, each in found]


def as_stored(connection: Connection, kind: str, log_id: str) -> tuple[int, bytes, list[str]]:
    """A log's version, its bytes however damaged, and its groups."""
    key = {"log_id": log_id, "kind": kind}
    row = connection.execute(select(EVENT_LOGS.c.version, EVENT_LOGS.c.entries).filter_by(**key)).first()
    groups = list(connection.scalars(select(EVENT_LOG_GROUPS.c.listed_under).filter_by(**key)))
    return (row.version, row.entries, groups) if row else (0, b"", groups)


def remove(connection: Connection, kind: str, log_id: str) -> None:
    with writing(connection):
        for table in (EVENT_LOGS, EVENT_LOG_GROUPS):
            connection.execute(table.delete().filter_by(kind=kind, log_id=log_id))

"""The activity streams: for each partition, the latest starts, turns and endings of its games.

The script that appends a commit also writes its entries, so they are never ahead of the log or behind it.
Entries are numbered from 1 with no gap, and the oldest are dropped.
"""

import asyncio
import heapq
import zlib
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from google.protobuf.message import DecodeError

from femhundre.v1.activity_records_pb2 import ActivityCursor, ActivityRecord
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import (
    ACTIVITY,
    ACTIVITY_CHANNEL,
    LATEST_ACTIVITY,
    partition_key,
    partition_of,
)
from femhundre_services.store.redis.script import Script
from femhundre_services.store.wakeups import Wakeups

_READ = Script(__package__, "read_activity")
_CHECKSUM_BITS = 16
_CHECKSUM = (1 << _CHECKSUM_BITS) - 1
_POLL_SECONDS = 5

_Stored = list[tuple[int, bytes]]


class CursorLost(Exception):
    """Entries after the cursor have been dropped, or a restore or a failover has undone its history."""


class Activity(NamedTuple):
    partition: int
    position: int
    record: ActivityRecord


@dataclass(frozen=True)
class Cursor:
    """A position is an entry's number with its checksum, which tells one history from another."""

    positions: tuple[int, ...]

    def after(self, entry: Activity) -> "Cursor":
        at = entry.partition
        return Cursor((*self.positions[:at], entry.position, *self.positions[at + 1 :]))

    def __str__(self) -> str:
        stored = ActivityCursor(positions=self.positions).SerializeToString()
        return urlsafe_b64encode(stored).decode().rstrip("=")

    @staticmethod
    def parse(text: str, partitions: int) -> "Cursor":
        """Raises ValueError if it is no cursor, and CursorLost if it is one for other partitions."""
        with suppress(ValueError, DecodeError):
            stored = b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)
            if positions := ActivityCursor.FromString(stored).positions:
                if len(positions) != partitions:
                    raise CursorLost
                return Cursor(tuple(positions))
        raise ValueError("not a cursor")


class ActivityPage(NamedTuple):
    start: Cursor
    """Before the first entry."""
    entries: list[Activity]
    end: Cursor
    has_more: bool


def _position(number: int, stored: bytes) -> int:
    return (number << _CHECKSUM_BITS) | (zlib.crc32(stored) & _CHECKSUM)


def _following(position: int, stored: _Stored) -> _Stored:
    """`stored` was read from the position's own entry on. A checksum of 0 is one that is not known."""
    number = position >> _CHECKSUM_BITS
    if not (stored or number) or (stored and stored[0][0] == number + 1):
        return stored
    if stored and position in (_position(*stored[0]), stored[0][0] << _CHECKSUM_BITS):
        return stored[1:]
    raise CursorLost


def _parse(stored: bytes) -> ActivityRecord:
    """A damaged record is of no kind, so every reader passes it."""
    try:
        return ActivityRecord.FromString(stored)
    except DecodeError:
        return ActivityRecord()


def _parsed(partition: int, entries: _Stored) -> Iterator[Activity]:
    return (Activity(partition, _position(number, stored), _parse(stored)) for number, stored in entries)


class ActivityLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.wakeups = Wakeups(store, ACTIVITY_CHANNEL, poll_seconds=_POLL_SECONDS)
        """They name the partitions that have news."""

    async def newest(self, partitions: Collection[int] | None = None) -> Cursor:
        """The end of those partitions, or of all. The cursor is of no use for the others."""
        last = await self._stored(partitions, None, 1)
        everything = range(self._store.partitions)
        return Cursor(tuple(_position(*last[p][0]) if last.get(p) else 0 for p in everything))

    async def latest(self, game_id: str) -> ActivityRecord | None:
        """How a game in Redis stands. None if nothing has happened in it since an upgrade from format 2."""
        key = partition_key(partition_of(game_id, self._store.partitions), LATEST_ACTIVITY)
        record = _parse(await self._store.call("HGET", key, game_id) or b"")
        return record if record.kind else None

    async def read(
        self, after: Cursor | None, count: int, partitions: Collection[int] | None = None
    ) -> ActivityPage:
        """Up to `count` entries of those partitions, or of all, by time. With no cursor, the oldest kept."""
        positions = list(after.positions if after else [0] * self._store.partitions)
        found = await self._stored(partitions, positions, count + 2)
        for partition, stored in found.items():
            if stored and not after:
                positions[partition] = (stored[0][0] - 1) << _CHECKSUM_BITS
            found[partition] = _following(positions[partition], stored)
        start = Cursor(tuple(positions))
        each = [_parsed(partition, stored) for partition, stored in found.items() if stored]
        merged = heapq.merge(*each, key=lambda entry: entry.record.time)
        entries = [entry for _, entry in zip(range(count), merged, strict=False)]
        for entry in entries:
            positions[entry.partition] = entry.position
        return ActivityPage(start, entries, Cursor(tuple(positions)), sum(map(len, found.values())) > count)

    async def _stored(
        self, partitions: Collection[int] | None, positions: Sequence[int] | None, count: int
    ) -> dict[int, _Stored]:
        """Each partition's entries from its position on or, with no positions, its last."""

        async def read(group: list[int]) -> dict[int, _Stored]:
            keys = [partition_key(partition, ACTIVITY) for partition in group]
            starts = [f"0-{positions[p] >> _CHECKSUM_BITS}" for p in group] if positions else []
            replies = await self._store.run(_READ, keys, [count, *starts])
            return {
                partition: [(int(entry_id[2:]), fields[1]) for entry_id, fields in entries]
                for partition, entries in zip(group, replies, strict=True)
            }

        groups = [[p for p in g if partitions is None or p in partitions] for g in self._store.slot_groups()]
        reads = [read(group) for group in groups if group]
        found = [await reads[0]] if len(reads) == 1 else await asyncio.gather(*reads)
        return {partition: stored for each in found for partition, stored in each.items()}

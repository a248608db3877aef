"""A shared log that grows for ever. Redis keeps its tail, and the archive the rest."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from sqlalchemy import Connection, Table, select

from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.log import START, Entry, Log
from femhundre_services.store.redis.script import Script

_READ = Script(__package__, "read_tail")
_TRIM = Script(__package__, "trim")
_MOVED_AT_ONCE = 200


class Trimmed(NamedTuple):
    """What has left Redis. Rows past `position` may be from before a failover, and do not count yet."""

    position: str
    entries: int
    first: str
    """The `name_of` the log's first entry."""


class LongLog(Log, ABC):
    table: ClassVar[Table]
    """It has the columns `position` and `value`."""
    sequence_bits: ClassVar[int] = 0
    """A row's position is one number, with the second part of the entry's id in so many bits."""

    @property
    def trimmed_key(self) -> str:
        return f"{self.key}:trimmed"

    @abstractmethod
    def put(self, connection: Connection, after: int, entries: dict[int, bytes]) -> None:
        """Store the entries that follow a position. It runs in a thread, and must be safe to repeat."""

    def name_of(self, value: bytes) -> str:
        return ""

    def number(self, position: str | int) -> int:
        first, _, second = str(position).partition("-")
        return int(first) << self.sequence_bits | int(second or 0)

    async def trimmed(self) -> Trimmed:
        position, entries, first = await self.store.call("HMGET", self.trimmed_key, *Trimmed._fields)
        return Trimmed((position or b"").decode() or START, int(entries or 0), (first or b"").decode())

    async def tail(
        self, after: str | int, count: int, until: str | int = "+", *, replicated: bool = False
    ) -> tuple[str, list[Entry]]:
        """The position up to which entries have left Redis, and a page of those that are there."""
        keys, arguments = [self.key, self.trimmed_key], [f"({after}", until, count]
        trimmed, entries = await self.store.run(_READ, keys, arguments, replicated=replicated)
        return trimmed.decode(), [Entry(position.decode(), fields[1]) for position, fields in entries]

    async def page(
        self, after: str | int, count: int, until: str | int = "+", *, replicated: bool = False
    ) -> list[Entry]:
        """With `replicated`, it waits until they are on as many of Redis's replicas as writes wait for."""
        trimmed, tail = await self.tail(after, count, until, replicated=replicated)
        last = min(self.number(trimmed), self.number(trimmed if until == "+" else until))
        return [*await self.archived(self.number(after), last, count), *tail][:count]

    async def archived(self, after: int, until: int, count: int) -> list[Entry]:
        if after >= until:
            return []
        position, bits = self.table.c.position, self.sequence_bits
        query = select(position, self.table.c.value).where(position > after, position <= until)
        rows = await self.store.archive.run(
            lambda db: db.execute(query.order_by(position).limit(count)).all()
        )
        return [Entry(f"{at >> bits}-{at % (1 << bits)}", as_bytes(value)) for at, value in rows]

    async def last_position(self) -> str:
        last = await super().last_position()
        return (await self.trimmed()).position if last == START else last

    async def count(self) -> int:
        while True:
            trimmed, in_redis = await self.trimmed(), int(await self.store.call("XLEN", self.key))
            if trimmed == await self.trimmed():
                return trimmed.entries + in_redis

    async def count_lost(self) -> int:
        """The entries that have left Redis, and that the archive lacks because it is older."""
        if not (trimmed := await self.trimmed()).entries:
            return 0
        is_moved = self.table.c.position <= self.number(trimmed.position)
        return max(trimmed.entries - await self.store.archive.count(self.table, is_moved), 0)

    async def move(self, until: str | int = "+") -> None:
        """Put the tail in the archive, up to a position, and then take it out of Redis."""
        until = await self.last_position() if until == "+" else until
        while True:
            after, entries = await self.tail(START, _MOVED_AT_ONCE, until, replicated=True)
            if not entries:
                return
            await self.copy(after, entries)
            arguments: list[str | bytes | int] = [
                after,
                *entries[-1],
                len(entries),
                self.name_of(entries[0].value),
            ]
            await self.store.run(_TRIM, [self.key, self.trimmed_key], arguments, replicated=False)

    async def copy(self, after: str, entries: Sequence[Entry]) -> None:
        numbered = {self.number(position): value for position, value in entries}
        await write_archive(self.store, partial(self.put, after=self.number(after), entries=numbered))


def as_bytes(value: object) -> bytes:
    """In SQLite, a damaged column can hold a value of any type."""
    return value if isinstance(value, bytes) else b"\xff"

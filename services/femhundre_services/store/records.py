"""The one record store: messages by id, with an index and unique claims, changed by compare-and-set.

A kind of record has the same few keys however many there are, so that a Cluster moves their slot quickly.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from femhundre_services.store.redis.connection import Store
from femhundre_services.store.transaction import Transaction

Record = TypeVar("Record", bound=Message)
Guard = Callable[[Transaction, Record | None], Awaitable[bool]]
"""Sees the record before each attempt at a change, and may add to its transaction. False calls it off."""

_SCAN_PAGE = 250


class Limit(NamedTuple):
    """The most entries that may share a group of the index. A limit of 1 makes the group a unique claim."""

    most: int
    refusal: Exception | None = None
    """With none, the change is decided again."""


class Records(Generic[Record]):
    kind: type[Record]
    key: str
    index_key = ""

    def __init__(self, store: Store) -> None:
        self.store = store

    def index_entries(self, record: Record) -> Mapping[str, Limit | None]:
        """Entries sort as text. One with a limit has the form `GROUP:ID`."""
        return {}

    def on_write(self, writing: Transaction, record_id: str, old: Record | None, new: Record | None) -> None:
        """Add whatever else must be written in the same step as a record."""

    async def mended(self, ids: Sequence[str], stored: list[bytes | None]) -> list[bytes | None]:
        """What is read passes through here, for records that can be made again if they are damaged."""
        return stored

    def _parse(self, stored: bytes | None) -> Record | None:
        return self.kind.FromString(stored) if stored else None

    async def _read(self, ids: Sequence[str]) -> list[bytes | None]:
        return await self.mended(ids, await self.store.call("HMGET", self.key, *ids)) if ids else []

    async def get_many(self, ids: Sequence[str]) -> list[Record | None]:
        return list(map(self._parse, await self._read(ids)))

    async def get(self, record_id: str) -> Record | None:
        return (await self.get_many([record_id]))[0]

    async def _pages(self) -> AsyncIterator[dict[str, bytes]]:
        cursor = b""
        while cursor != b"0":
            cursor, fields = await self.store.call("HSCAN", self.key, cursor or 0, "COUNT", _SCAN_PAGE)
            ids = [record_id.decode() for record_id in fields[::2]]
            found = zip(ids, await self.mended(ids, fields[1::2]), strict=True)
            yield {record_id: stored for record_id, stored in found if stored}

    async def scan(self) -> AsyncIterator[Record]:
        """Every record, in no order. One may come twice."""
        async for page in self._pages():
            for stored in page.values():
                yield self.kind.FromString(stored)

    async def all(self) -> list[Record]:
        """In one step, so only for kinds of which there are few."""
        return list(map(self.kind.FromString, await self.store.call("HVALS", self.key)))

    async def look_up(self, group: str, count: int = 1, after: str = "") -> list[str]:
        """What follows `GROUP:` in the group's first index entries past `after`."""
        bounds = (f"({group}:{after}", f"({group};")
        found = await self.store.call("ZRANGE", self.index_key, *bounds, "BYLEX", "LIMIT", 0, count)
        return [entry.decode()[len(group) + 1 :] for entry in found]

    def transaction(self) -> Transaction:
        return Transaction(self.store, self.key)

    def hold(self, writing: Transaction, record_id: str, record: Record) -> None:
        """Make a transaction depend on a record being as it was read."""
        writing.expect(self.key, record_id, record.SerializeToString())

    def put(
        self,
        writing: Transaction,
        record_id: str,
        stored: bytes | None,
        new: Record | None,
        *,
        limits: bool = True,
    ) -> None:
        """Have a transaction replace the stored bytes by a record, or with None delete them."""
        old = self._parse(stored)
        writing.expect(self.key, record_id, stored)
        if new is None:
            writing.write("HDEL", self.key, record_id)
        else:
            writing.write("HSET", self.key, record_id, new.SerializeToString())
        before, after = (self.index_entries(record) if record else {} for record in (old, new))
        if gone := before.keys() - after.keys():
            writing.write("ZREM", self.index_key, *gone)
        if added := after.keys() - before.keys():
            writing.write("ZADD", self.index_key, *(word for entry in added for word in ("0", entry)))
        for entry in added:
            if limits and (limit := after[entry]):
                group = entry.rpartition(":")[0]
                writing.expect_below(*limit, "ZLEXCOUNT", self.index_key, f"[{group}:", f"({group};")
        self.on_write(writing, record_id, old, new)

    async def change(
        self,
        record_id: str,
        decide: Callable[[Record | None], Record | None],
        guard: Guard[Record] | None = None,
        *,
        limits: bool = True,
    ) -> Record | None:
        """Store what `decide` makes of its own copy of the record, deciding again after each conflict."""
        while True:
            (stored,), writing = await self._read([record_id]), self.transaction()
            if guard and not await guard(writing, self._parse(stored)):
                await self.transaction().commit()
                return await self.get(record_id)
            if (new := decide(self._parse(stored))) != self._parse(stored):
                self.put(writing, record_id, stored, new, limits=limits)
            if await writing.commit():
                return new

    async def fill_index(self) -> None:
        """For records that were stored before they had one. Nothing else may be changing them."""
        async for page in self._pages():
            records = map(self.kind.FromString, page.values())
            if scored := [
                word for each in records for entry in self.index_entries(each) for word in ("0", entry)
            ]:
                await self.store.call("ZADD", self.index_key, *scored)

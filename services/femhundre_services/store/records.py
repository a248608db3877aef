"""Tables and tickets in Redis: records that change only by compare-and-set.

Each kind has three keys, however many records there are, so that a Cluster moves the slot in a moment.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from google.protobuf.message import Message

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.clock import StepWatch, node_time
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.matches import MATCHES_KEY
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.wakeups import Wakeups

Record = TypeVar("Record", bound=Message)
NextChange = Callable[[Record | None, float], Awaitable[Record | None]]
"""Gives the record once it differs from the one passed in, or that same object after so many seconds."""

_COMPARE_AND_SET = Script(__package__, "compare_and_set")
_DUE = Script(__package__, "due")
_EXPIRY_PAGE = 100


class IndexFull(Exception):
    """Nothing was written, since the group of the index entry in the message is at its limit."""


class Records(ABC, Generic[Record]):
    def __init__(self, store: Store, name: str, kind: type[Record]) -> None:
        self.store = store
        self._keys = [f"fh:{{lobby}}:{name}{end}" for end in ("", ":index", ":due")]
        self._channel = f"fh:{name}"
        self._kind = kind
        self._batched_reads = Batcher(self.get_many)
        self._wakeups = Wakeups(store, self._channel, poll_seconds=2)
        self._steps = StepWatch(store, self._keys[2], self._start_lifetimes_afresh)

    @abstractmethod
    def _index_entries(self, record: Record) -> Mapping[str, int | None]:
        """Entries of the form `GROUP:ID`, each with the most entries that its group may have."""

    @abstractmethod
    def _lifetime(self, record: Record) -> float | None:
        """The seconds after which the record expires unless it changes. None is never."""

    async def _is_still_needed(self, record: Record) -> bool:
        """Whether a record whose lifetime is over gets another."""
        return False

    def _is_leased(self, record: Record) -> bool:
        """Whether the record's lifetime is a lease, which only its holder may extend."""
        return False

    def _parse(self, stored: bytes | None) -> Record | None:
        return self._kind.FromString(stored) if stored else None

    async def get_many(self, ids: Sequence[str]) -> list[Record | None]:
        return list(map(self._parse, await self.store.call("HMGET", self._keys[0], *ids))) if ids else []

    async def get(self, record_id: str) -> Record | None:
        return await self._batched_reads.submit(record_id)

    async def scan(self) -> AsyncIterator[Record]:
        """Every record, in no order."""
        cursor = b""
        while cursor != b"0":
            cursor, fields = await self.store.call("HSCAN", self._keys[0], cursor or 0, "COUNT", 500)
            for stored in fields[1::2]:
                yield self._kind.FromString(stored)

    async def _look_up(self, group: str, count: int = 1, after: str = "") -> list[str]:
        """What follows `GROUP:` in the group's first index entries past `after`."""
        bounds = (f"({group}:{after}", f"({group};")
        found = await self.store.call("ZRANGE", self._keys[1], *bounds, "BYLEX", "LIMIT", 0, count)
        return [entry.decode()[len(group) + 1 :] for entry in found]

    @contextmanager
    def watch(self, record_id: str) -> Iterator[NextChange[Record]]:
        """Follow one record. All watches share one subscription, and their reads go in batches."""

        async def next_change(known: Record | None, seconds: float) -> Record | None:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    async for _ in waiter:
                        try:
                            if (latest := await self.get(record_id)) != known:
                                return latest
                        except StoreUnavailable:
                            continue  # The next poll reads again.
                        except asyncio.CancelledError:
                            waiter.wake()  # The read was cut short, so the next call must repeat it.
                            raise
            return known

        with self._wakeups.waiter(record_id) as waiter:
            yield next_change

    async def compare_and_set(
        self, changes: Mapping[str, tuple[bytes | None, Record | None]], match: Match | None = None
    ) -> bool:
        """Replace each id's stored bytes with a record, and add the match. False if any has changed."""
        arguments: list[Argument] = [self._channel, match.SerializeToString() if match else b""]
        for record_id, (stored, after) in changes.items():
            old, new = (self._index_entries(each) if each else {} for each in (self._parse(stored), after))
            edits = [f"-{entry}" for entry in old if entry not in new]
            edits += [f"{most or ''}+{entry}" for entry, most in new.items() if entry not in old]
            seconds = self._lifetime(after) if after else None
            arguments += (record_id, stored or b"", after.SerializeToString() if after else b"")
            arguments += ("" if seconds is None else round(seconds * 1000), " ".join(edits))
        keys = [*self._keys, MATCHES_KEY] if match else self._keys
        outcome: bytes = await self.store.run(_COMPARE_AND_SET, keys, arguments)
        if outcome not in (b"SWAPPED", b"STALE"):
            raise IndexFull(outcome.decode())
        return outcome == b"SWAPPED"

    async def change(
        self,
        record_id: str,
        decide: Callable[[Record | None], Record | None],
        match_of: Callable[[Record | None, Record], Match | None] = lambda before, after: None,
    ) -> Record | None:
        """Store what `decide` makes of its own copy of the record, deciding again after each conflict."""
        while True:
            stored = await self.store.call("HGET", self._keys[0], record_id)
            before, after = self._parse(stored), decide(self._parse(stored))
            if after == before:
                if self.store.wait_replicas:
                    # This may be the retry of a write that has yet to reach the replicas.
                    await self.compare_and_set({})
                return after
            match = match_of(before, after) if after else None
            if await self.compare_and_set({record_id: (stored, after)}, match):
                return after

    async def _start_lifetimes_afresh(self, step: int) -> None:
        """After a step of the clock, the due times no longer say how long a record has stood still."""
        cursor = b""
        while cursor != b"0":
            cursor, fields = await self.store.call("HSCAN", self._keys[0], cursor or 0, "COUNT", _EXPIRY_PAGE)
            # One at a time, since a record that has changed meanwhile must not fail the others.
            await asyncio.gather(
                *(
                    self.compare_and_set({record_id.decode(): (stored, record)})
                    for record_id, stored in zip(fields[::2], fields[1::2], strict=True)
                    if (record := self._parse(stored)) and (step < 0 or not self._is_leased(record))
                )
            )

    async def keep_expiring(self, expire: Callable[[Record], Record | None]) -> None:
        """Replace each record whose lifetime is over with what `expire` makes of it."""

        async def next_record(record: Record | None) -> Record | None:
            return record if record is None or await self._is_still_needed(record) else expire(record)

        while True:
            await self._steps.look(now := await node_time(self.store, self._keys[2]))
            due = await self.store.run(_DUE, [self._keys[0], self._keys[2]], [_EXPIRY_PAGE, now])
            records = await asyncio.gather(*(next_record(self._parse(old)) for _, old in due))
            if changes := {key.decode(): (old, new) for (key, old), new in zip(due, records, strict=True)}:
                await self.compare_and_set(changes)
            if len(due) < _EXPIRY_PAGE:
                await sleep_to_tick(0.5)

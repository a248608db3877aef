"""Records that expire unless they change, and that can be watched."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from femhundre_services.store.clock import StepWatch, node_time
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.records import Record, Records
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.transaction import Transaction
from femhundre_services.store.wakeups import Wakeups

NextChange = Callable[[Record | None, float], Awaitable[Record | None]]
"""Gives the record once it differs from the one passed in, or that same object after so many seconds."""

_DUE = Script(__package__, "due")
_EXPIRY_PAGE = 100
_DAY_SECONDS = 24 * 3600


class ExpiringRecords(Records[Record], ABC):
    channel = ""
    """Where the id of each record that changes is announced, for `watch`."""
    poll_seconds = 0.5

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.due_key = f"{self.key}:due"
        self._batched_reads = Batcher(self.get_many)
        self._wakeups = Wakeups(store, self.channel, poll_seconds=2)
        self._steps = StepWatch(store, self.due_key, self._start_lifetimes_afresh)

    @abstractmethod
    def lifetime(self, record: Record) -> float | None:
        """The seconds after which the record expires unless it changes. None is never."""

    async def expired(self, record: Record) -> Record | None:
        """What takes the record's place when its lifetime is over."""
        return None

    def is_leased(self, record: Record) -> bool:
        """Whether the record's lifetime is a lease, which only its holder may extend."""
        return False

    def on_write(self, writing: Transaction, record_id: str, old: Record | None, new: Record | None) -> None:
        if new is not None and (seconds := self.lifetime(new)) is not None:
            writing.write_due_time(self.due_key, record_id, seconds)
        else:
            writing.write("ZREM", self.due_key, record_id)
        if self.channel:
            writing.announce(self.channel, record_id)

    async def get(self, record_id: str) -> Record | None:
        return await self._batched_reads.submit(record_id)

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

    async def _start_lifetimes_afresh(self, step: int) -> None:
        """After a step of the clock, the due times no longer say how long a record has stood still."""
        async for page in self._pages():
            # A transaction for each, since a record that has changed meanwhile must not fail the others.
            renewals = []
            for record_id, stored in page.items():
                record = self.kind.FromString(stored)
                # One that lasts for days would never expire on a server that is off at night.
                outlasts = step / 1000 < _DAY_SECONDS <= (self.lifetime(record) or 0)
                if step < 0 or not (outlasts or self.is_leased(record)):
                    renewals.append(self.transaction())
                    self.put(renewals[-1], record_id, stored, record)
            await asyncio.gather(*(renewal.commit() for renewal in renewals))

    async def keep_expiring(self) -> None:
        async def expire(record_id: bytes, stored: bytes | None) -> None:
            record = self._parse(stored)
            self.put(writing, record_id.decode(), stored, record and await self.expired(record))

        while True:
            await self._steps.look(now := await node_time(self.store, self.due_key))
            if due := await self.store.run(_DUE, [self.key, self.due_key], [_EXPIRY_PAGE, now]):
                writing = self.transaction()
                await asyncio.gather(*(expire(*each) for each in due))
                await writing.commit()
            if len(due) < _EXPIRY_PAGE:
                await sleep_to_tick(self.poll_seconds)

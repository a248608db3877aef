"""The one clock, which is Redis's. Times are Unix milliseconds.

A process keeps the difference between that clock and its own monotonic one, so reading it costs no call, and
the machine's own wall clock decides nothing.
"""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime

import structlog

from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.transaction import SET_WHEN_FULL

STEP = 1000
"""A change by more than this is a step. Anything less is drift, or the time that a reply took."""
SYNC_SECONDS = 1
"""Every running process has noticed a step after this long."""

_TIME = Script(__package__, "time")
_KEY = "fh:{meta}:clock"
_MARK_EVERY = 5000
_LONGEST_PAUSE = 60_000
_log = structlog.get_logger()


def _monotonic() -> int:
    return time.monotonic_ns() // 1_000_000


_offset = (time.time_ns() - time.monotonic_ns()) // 1_000_000
_stepped_at = 0


def now() -> int:
    return time.monotonic_ns() // 1_000_000 + _offset


def seconds() -> float:
    """`now` in seconds."""
    return now() / 1000


def moment() -> datetime:
    """`now` as a date, to the microsecond."""
    return datetime.fromtimestamp(time.monotonic() + _offset / 1000, UTC)


def skew() -> float:
    """By how many seconds this machine's own clock is fast."""
    return round(time.time() - seconds(), 1) + 0.0  # the sum turns -0.0 into 0.0


def stepped_at() -> int:
    """The time just after the last step that this process saw, or 0."""
    return _stepped_at


async def node_time(store: Store, key: str) -> int:
    """The clock by which scripts on this key go. In a Cluster, each node has its own."""
    return int(await store.run(_TIME, [key]))


async def adopt(store: Store) -> int:
    """Go by this store's clock. Gives the correction that it took."""
    global _offset
    asked = _monotonic()
    answer = await node_time(store, _KEY)
    # Redis read its clock at some moment of the round trip. An offset that fits one is kept, so a slow
    # reply does not disturb it.
    before, _offset = _offset, min(max(_offset, answer - _monotonic()), answer - asked + 1)
    return _offset - before


async def sync(store: Store) -> None:
    """Like `adopt`, for a process that is running: a large correction is noted as a step."""
    global _stepped_at
    if abs(correction := await adopt(store)) > STEP:
        _stepped_at = now()
        _log.warning("Redis's clock has stepped", seconds=round(correction / 1000))


async def keep_in_sync(store: Store) -> None:
    while True:
        await sleep_to_tick(SYNC_SECONDS)
        await sync(store)


class StepWatch:
    """Tells the keeper of some due times when the clock has stepped, also while no replica ran.

    Every replica may be told of the same step, so `on_step` must be safe to repeat. It gets the step's
    size, which is negative for a step back. A pause of over a minute counts as a step forwards.
    """

    def __init__(self, store: Store, due_key: str, on_step: Callable[[int], Awaitable[None]]) -> None:
        self._store = store
        self._key = f"{due_key}:clock"
        self._on_step = on_step
        self._last: int | None = None
        self._marked = 0

    async def look(self, at: int) -> None:
        if self._last is None:
            mark = await self._store.call("GET", self._key)
            self._last = self._marked = int(mark or 0)
        if self._last and not -STEP <= at - self._last <= _LONGEST_PAUSE:
            await self._on_step(at - self._last - (_MARK_EVERY if at < self._last else 0))
        self._last = at
        if not 0 <= at - self._marked < _MARK_EVERY:
            with suppress(StoreUnavailable):  # The next look tries again.
                await self._store.run(SET_WHEN_FULL, [self._key], [at], replicated=False)
                self._marked = at

"""Costly reads are charged for the time that they take, and give way to moves.

A read works in short turns, and a turn's cost is the time on the clock: so it includes Redis, the archive's
threads and other tasks. A read with credit takes its turn at once. The others queue for one turn at a time,
and while games are being played a rest follows each.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from time import perf_counter, process_time
from typing import TYPE_CHECKING, TypeVar

from cachetools import LRUCache

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.fair_queue import FairQueue

if TYPE_CHECKING:
    from femhundre_services.runtime.serving.call import Call

_Item = TypeVar("_Item")

_TURN_SECONDS = 0.001
# A turn that waits for a stuck database must not keep the queue waiting with it.
_LONGEST_TURN = 0.1
_REST_PER_SECOND_OF_WORK = 9
_MOST_QUEUED = 64
_LONGEST_WAIT = 10
_ADDRESSES_REMEMBERED = 50_000


class Credit:
    """A token bucket of seconds. It can be overdrawn by its size, since a cost is known only afterwards."""

    def __init__(self, seconds: float, per_second: float, at_once: int) -> None:
        self._size, self._per_second, self._at_once = seconds, per_second, at_once
        self._left, self._as_of = seconds, perf_counter()
        self.turns = 0

    def allows_turn(self) -> bool:
        self.charge(0)
        return self._left > 0 and self.turns < self._at_once

    def charge(self, seconds: float) -> None:
        now = perf_counter()
        left = min(self._left + (now - self._as_of) * self._per_second, self._size)
        self._left, self._as_of = max(left - seconds, -self._size), now


class CostlyReads:
    """One for each process."""

    def __init__(self, is_played: Callable[[], bool]) -> None:
        self.is_played = is_played
        self.queue = FairQueue(1)
        self.waiting_calls = 0
        """The unary calls in the queue."""
        self._shared = Credit(seconds=0.2, per_second=0.5, at_once=32)
        self._shared_until = 0.0
        self._credits: LRUCache[str, Credit] = LRUCache(_ADDRESSES_REMEMBERED)
        self._holders: set[asyncio.Task[None]] = set()

    def credit_of(self, address: str) -> Credit:
        """By address, since anyone can have many tokens."""
        if address not in self._credits:
            self._credits[address] = Credit(seconds=0.1, per_second=0.02, at_once=4)
        return self._credits[address]

    def take_turn_on(self, credit: Credit) -> bool:
        """Many addresses together must not fill the process either, so there is a shared credit too."""
        if allowed := credit.allows_turn() and self._shared.allows_turn():
            self.count_turns(credit, 1)
        return allowed

    def count_turns(self, credit: Credit, more: int) -> None:
        """These turns overlap, so the shared credit pays for the processor's time while there is any."""
        now = process_time()
        self._shared.charge(now - self._shared_until if self._shared.turns else 0)
        self._shared_until = now
        self._shared.turns += more
        credit.turns += more

    async def queued_turn(self, caller: str, *, first: bool) -> Callable[[], None]:
        """Wait for a turn, and give the function that ends it. A task holds it, so only others rest."""
        granted, ended = asyncio.Event(), asyncio.Event()

        async def hold() -> None:
            async with self.queue.worker_for(caller, first=first):
                granted.set()
                began = perf_counter()
                timer = asyncio.get_running_loop().call_later(_LONGEST_TURN, ended.set)
                await ended.wait()
                timer.cancel()
                if self.is_played():
                    await asyncio.sleep(_REST_PER_SECOND_OF_WORK * min(perf_counter() - began, _LONGEST_TURN))

        self._holders.add(holder := asyncio.create_task(hold()))
        holder.add_done_callback(self._holders.discard)
        try:
            await granted.wait()
        except asyncio.CancelledError:
            holder.cancel()
            raise
        return ended.set


def _too_much() -> ApiError:
    return ApiError(ErrorReason.RATE_LIMITED, "Too many costly reads: make fewer at a time", retry_after=1)


class _Read:
    def __init__(self, reads: CostlyReads, call: "Call", *, patient: bool) -> None:
        self.task = asyncio.current_task()
        self._reads, self._is_unary = reads, not call.is_stream
        self._credit, self._caller = reads.credit_of(address := call.address), call.player_id or address
        self.has_begun = self._is_unary and call.read_deadline is not None
        """Whether its call has made another read, whose place and deadline it keeps."""
        if not (patient or self.has_begun):
            # Before the call's own time runs out, which would be blamed on the store.
            call.read_deadline = perf_counter() + 0.8 * call.seconds_to_answer(_LONGEST_WAIT)
        self._deadline = None if patient else call.read_deadline
        self._began: float | None = None
        self._end_queued: Callable[[], None] | None = None

    async def begin_turn(self, *, first: bool) -> None:
        reads = self._reads
        reads.is_played()  # Asked early, so that the answer is known when the credit has run out.
        if not reads.take_turn_on(self._credit):
            if self._deadline and not first and reads.queue.length(self._caller) >= _MOST_QUEUED:
                raise _too_much()
            reads.waiting_calls += self._is_unary
            try:
                async with asyncio.timeout(self._deadline and self._deadline - perf_counter()):
                    self._end_queued = await reads.queued_turn(self._caller, first=first)
            except TimeoutError:
                raise _too_much() from None
            finally:
                reads.waiting_calls -= self._is_unary
        self._began = perf_counter()

    def end_turn(self) -> None:
        if self._began is None:
            return
        self._credit.charge(perf_counter() - self._began)
        if self._end_queued:
            self._end_queued()
        else:
            self._reads.count_turns(self._credit, -1)
        self._began = self._end_queued = None

    async def give_way(self) -> None:
        if self._began is None or perf_counter() - self._began >= _TURN_SECONDS:
            self.end_turn()
            # A move needs several rounds of the event loop.
            await asyncio.sleep(_TURN_SECONDS if self._reads.is_played() else 0)
            # Of one caller's reads, the one that has begun goes on. Otherwise all could time out half done.
            await self.begin_turn(first=self._deadline is not None)


_current: ContextVar[_Read | None] = ContextVar("read", default=None)


def _own_read() -> _Read | None:
    """A task inherits the variable from the one that started it, but not the read."""
    read = _current.get()
    return read if read and read.task is asyncio.current_task() else None


@asynccontextmanager
async def costly(call: "Call", *, when: bool = True, patient: bool = False) -> AsyncIterator[None]:
    """Make the block a costly read. Unless it is `patient`, it may be refused rather than kept waiting."""
    if not when or call.reads is None or _own_read():
        yield
        return
    read = _Read(call.reads, call, patient=patient)
    await read.begin_turn(first=read.has_begun)
    token = _current.set(read)
    try:
        yield
    finally:
        read.end_turn()
        _current.reset(token)


async def give_way() -> None:
    """Call it after about a millisecond of work, holding no lock. Outside a costly read it does nothing."""
    if read := _own_read():
        await read.give_way()


async def giving_way(items: Iterable[_Item]) -> AsyncIterator[_Item]:
    for item in items:
        yield item
        await give_way()


@asynccontextmanager
async def off_turn(after: float = 0) -> AsyncIterator[None]:
    """For a wait that costs nothing beyond its first seconds, such as for news or for a slow client."""
    if (read := _own_read()) is None:
        yield
        return
    timer = asyncio.get_running_loop().call_later(after, read.end_turn)
    try:
        yield
    finally:
        timer.cancel()
    await read.give_way()


async def charged_send(send: Awaitable[None]) -> None:
    """Sending is part of a read's work, but waiting for the client to read is not."""
    async with off_turn(after=2 * _TURN_SECONDS):
        await send

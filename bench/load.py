"""Drives many tables, and measures what their moves cost."""

import asyncio
import gc
import random
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle, islice
from time import perf_counter
from typing import NamedTuple

import grpc

from bench.games import SEATS
from bench.servers import Servers
from bench.table import Table
from femhundre.v1.game_pb2_grpc import GameServiceStub

STANDARD_TABLES = 50


class Measured(NamedTuple):
    cpu: dict[str, float]
    """Microseconds a move, by process."""
    times: list[float]
    """Each move's time until all four had it, in milliseconds, in rising order."""

    @property
    def total(self) -> float:
        return sum(self.cpu.values())

    def percentile(self, percent: int) -> float:
        return self.times[len(self.times) * percent // 100]


class Load:
    def __init__(self, servers: Servers, stubs: list[GameServiceStub], table: type[Table]) -> None:
        self.servers = servers
        self.tables: list[Table] = []
        self._stubs = cycle(stubs)
        self._table = table
        self._idle: deque[Table] = deque()

    def _new_table(self) -> Table:
        return self._table(self.servers, list(islice(self._stubs, SEATS)))

    async def grow(self, tables: int) -> None:
        """Open more tables, until there are that many."""

        async def open_next() -> None:
            while len(self.tables) < tables:
                self.tables.append(table := self._new_table())
                await table.open()
                self._idle.append(table)

        await asyncio.gather(*(open_next() for _ in range(STANDARD_TABLES)))

    async def spare_table(self) -> Table:
        """An open table that makes no moves. The caller closes it."""
        await (table := self._new_table()).open()
        return table

    async def flat_out(self, moves: int) -> Measured:
        """Make that many moves, at up to 50 tables at a time and at each table in turn."""
        times: list[float] = []
        tickets = iter(range(moves))

        async def drive() -> None:
            for _ in tickets:
                table = self._idle.popleft()
                times.append(await _timed_move(table))
                self._idle.append(table)

        before = self.servers.cpu_seconds()
        await asyncio.gather(*(drive() for _ in self.tables[:STANDARD_TABLES]))
        return await self._measured(before, times)

    async def paced(self, every: float, seconds: float) -> Measured:
        """Move at each table on a fixed schedule. A late start counts towards the move's time."""
        times: list[float] = []
        gc.collect()
        start = perf_counter() + 0.5

        async def drive(table: Table, due: float) -> None:
            while due < start + seconds:
                await asyncio.sleep(max(0, due - perf_counter()))
                late = max(0, perf_counter() - due)
                times.append(await _timed_move(table) + 1000 * late)
                due += every

        before, offsets = self.servers.cpu_seconds(), random.Random(0)
        gc.disable()  # a collection among the clients would count as the server's delay
        try:
            await asyncio.gather(*(drive(table, start + offsets.random() * every) for table in self.tables))
        finally:
            gc.enable()
        return await self._measured(before, times)

    async def _measured(self, before: dict[str, float], times: list[float]) -> Measured:
        await self.servers.settle()
        after = self.servers.cpu_seconds()
        return Measured(
            {name: (after[name] - before[name]) * 1e6 / len(times) for name in after}, sorted(times)
        )


async def _timed_move(table: Table) -> float:
    seat, request = await table.prepare()
    started = perf_counter()
    await table.move(seat, request)
    return 1000 * (perf_counter() - started)


@asynccontextmanager
async def load_on(
    servers: Servers, tables: int = STANDARD_TABLES, *, table: type[Table] = Table
) -> AsyncIterator[Load]:
    """The first 200 players have a connection each, and later ones share those, as behind a proxy."""
    async with AsyncExitStack() as stack:
        channels = [
            await stack.enter_async_context(
                grpc.aio.insecure_channel(servers.targets["game"], [("grpc.use_local_subchannel_pool", 1)])
            )
            for _ in range(min(tables, STANDARD_TABLES) * SEATS)
        ]
        load = Load(servers, [GameServiceStub(channel) for channel in channels], table)
        try:
            await load.grow(tables)
            yield load
        finally:
            for each in load.tables:
                each.close()

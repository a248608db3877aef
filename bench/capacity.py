"""How many players one core holds, and for how long it ever keeps them waiting."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

import psutil

from bench.figures import Figure, Samples
from bench.games import SEATS
from bench.load import Load, load_on
from bench.servers import servers
from bench.table import Table
from bench.web import BrowserTable
from femhundre_services.runtime.open_files import most_web_connections

# All the players come from one address.
_ROOM = {"max_streams": 50_000, "streams_per_address": 50_000, "calls_per_address": 10**6}
_HUMAN_PACE = 2.0
_P99_MS = 50
_PLAYERS = (2_500, 5_000, 7_500, 10_000, 12_500, 15_000, 20_000)
_STALL_PLAYERS, _STALL_SECONDS = 7_500, 20
_TABLES_REPLACED_A_SECOND = 10


@asynccontextmanager
async def _on_one_core(table: type[Table], game: str = "game") -> AsyncIterator[Load]:
    """The game service and its gateway have one core. All else, clients too, shares the rest."""
    own = psutil.Process()
    cores = own.cpu_affinity()
    async with (
        servers("lobby", "scoring", game, gateway=table is BrowserTable, **_ROOM) as started,
        load_on(started, table=table) as load,
    ):
        for name, process in {**started.processes, "clients": own}.items():
            _pin(process, cores[:1] if name == "game" else cores[1:])
        try:
            yield load
        finally:
            _pin(own, cores)


def _pin(process: psutil.Process, cores: list[int]) -> None:
    for thread in process.threads():
        psutil.Process(thread.id).cpu_affinity(cores)


async def capacity(turns: int) -> list[Figure]:
    return [
        await most_players(turns, "page_players_on_one_core", BrowserTable),
        await most_players(turns, "players_on_one_core", Table),
    ]


async def most_players(turns: int, key: str, table: type[Table], steps: tuple[int, ...] = _PLAYERS) -> Figure:
    held = Figure(key, 0, "")
    async with _on_one_core(table) as load:
        for players in steps:
            if table is BrowserTable and players > most_web_connections():
                return held._replace(detail=f"{held.detail}; too few open files allowed for {players:,}")
            await load.grow(players // SEATS)
            await load.paced(_HUMAN_PACE, _HUMAN_PACE)
            samples = Samples()
            for _ in range(turns):
                measured = await load.paced(_HUMAN_PACE, 2 * _HUMAN_PACE)
                samples.add(f"p99 at {players}", measured.percentile(99))
                samples.add("busy", measured.cpu["game"] * players / SEATS / _HUMAN_PACE / 1e4)
            p99 = samples.median(f"p99 at {players}")
            if p99 >= _P99_MS:
                return held._replace(detail=f"{held.detail}; p99 {p99:.0f} ms at {players:,}")
            memory = load.servers.processes["game"].memory_info().rss / 2**20
            detail = f"p99 {p99:.1f} ms, core {samples.median('busy'):.0f}% busy, {memory:.0f} MB"
            held = held._replace(value=players, detail=detail)
    return held


async def stalls(turns: int) -> list[Figure]:
    """Players also come and go, since that is what leaves garbage."""
    longest = []
    async with _on_one_core(BrowserTable, "game noting pauses") as load:
        await load.grow(_STALL_PLAYERS // SEATS)
        replaced = [await load.spare_table() for _ in range(_TABLES_REPLACED_A_SECOND)]

        async def come_and_go() -> None:
            while True:
                replaced.pop(0).close()
                spare, _ = await asyncio.gather(
                    load.spare_table(), asyncio.sleep(1 / _TABLES_REPLACED_A_SECOND)
                )
                replaced.append(spare)

        coming = asyncio.create_task(come_and_go())
        for _ in range(turns):
            began = monotonic()
            await load.paced(_HUMAN_PACE, _STALL_SECONDS)
            lines = map(json.loads, load.servers.logs["game"].read_text().splitlines())
            longest.append(max(line["ms"] for line in lines if "ms" in line and line["at"] > began))
        if not coming.cancel():
            coming.result()
        for table in replaced:
            table.close()
    detail = f"{_STALL_PLAYERS:,} players; each run's longest: {', '.join(f'{ms:.0f}' for ms in longest)}"
    return [Figure("longest_stall_ms", max(longest), detail)]

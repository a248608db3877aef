"""The room that a game takes in Redis, and how fast games are rebuilt."""

import asyncio
from time import perf_counter

from bench.figures import Figure, Samples
from bench.games import store_ended_games
from bench.load import load_on
from bench.servers import Servers, servers
from bench.table import Table
from tests.support.operating import rebuild


async def storage(turns: int) -> list[Figure]:
    """Whole games through the API, with clocks and request ids; then how fast such games are rebuilt."""
    async with servers("game", "scoring") as started:
        async with load_on(started) as load:
            await load.flat_out(200)
            counts = await asyncio.gather(*map(_play_out, load.tables))
        await asyncio.sleep(1)
        await started.settle()
        kilobytes = await memory_of_keys(started) / 1024 / len(counts)
        moves = sum(counts) / len(counts) + 200 / len(counts)
        await store_ended_games(started.store, 500)
        await started.settle()
        samples = Samples()
        for _ in range(turns):
            began = perf_counter()
            outcome = await rebuild(started.store)
            samples.add("rebuilt", outcome.games / (perf_counter() - began))
    return [
        Figure(
            "kb_per_game", kilobytes, f"every key, over {len(counts)} games of {moves:.0f} moves on average"
        ),
        Figure(
            "rebuilt_games_per_s",
            samples.median("rebuilt"),
            f"{outcome.games} whole games of four, one process",
        ),
    ]


async def _play_out(table: Table) -> int:
    moves = 0
    while not table.state.ended:
        await table.move(*await table.prepare())
        moves += 1
    return moves


async def memory_of_keys(started: Servers) -> int:
    keys = await started.store.call("KEYS", "*")
    return sum([await started.store.call("MEMORY", "USAGE", key, "SAMPLES", 0) for key in keys])

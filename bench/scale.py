"""What happens as there are more games, more players and more bots."""

import asyncio
from contextlib import AsyncExitStack
from time import perf_counter

import psutil

from bench.figures import Figure, Samples
from bench.games import SEATS, new_game, store_ended_games
from bench.load import load_on
from bench.servers import Servers, servers
from bench.table import Table
from bench.web import PageTable
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP, Occupant
from femhundre_services.store.shared.games import GameLogs
from tests.support.operating import rebuild

# All the players come from one address.
_ROOM = {"max_streams": 25_000, "streams_per_address": 25_000}
_HUMAN_PACE = 2.0
_P99_MS = 50
_BOT_SECONDS = 3
_PLAYERS = (2_500, 5_000, 7_500, 10_000, 12_500, 15_000, 20_000)


async def growth(turns: int) -> list[Figure]:
    """Moves go to every live game in turn. The stored games are played to 50, to spare the disk."""
    samples, loads = Samples(), {}
    async with AsyncExitStack() as stack:
        for name, live in (("small", 500), ("large", 5_000)):
            started = await stack.enter_async_context(servers("game", "scoring", **_ROOM))
            await store_ended_games(started.store, 10 * live, target=50)
            loads[name] = await stack.enter_async_context(load_on(started, live))
            await loads[name].flat_out(5 * live)
        for _ in range(turns):
            for name, load in loads.items():
                samples.add(name, (await load.flat_out(10_000)).total)
    return [samples.ratio("growth", "large", "small", "µs")]


async def page_capacity(turns: int, steps: tuple[int, ...] = _PLAYERS) -> list[Figure]:
    """Each player has a socket. The game service and its gateway share the one core."""
    return await capacity(turns, "page_players_on_one_core", PageTable, steps)


async def capacity(
    turns: int,
    key: str = "players_on_one_core",
    table: type[Table] = Table,
    steps: tuple[int, ...] = _PLAYERS,
) -> list[Figure]:
    """The game service has one core. Redis, scoring and all the clients share the rest."""
    own, held = psutil.Process(), Figure(key, 0, "")
    cores = own.cpu_affinity()
    async with (
        servers("game", "scoring", gateway=table is PageTable, **_ROOM) as started,
        load_on(started, table=table) as load,
    ):
        for name, process in {**started.processes, "clients": own}.items():
            _pin(process, cores[:1] if name == "game" else cores[1:])
        try:
            for players in steps:
                await load.grow(players // SEATS)
                await load.paced(_HUMAN_PACE, _HUMAN_PACE)
                samples = Samples()
                for _ in range(turns):
                    measured = await load.paced(_HUMAN_PACE, 2 * _HUMAN_PACE)
                    samples.add(f"p99 at {players}", measured.percentile(99))
                    samples.add("busy", measured.cpu["game"] * players / SEATS / _HUMAN_PACE / 1e4)
                p99 = samples.median(f"p99 at {players}")
                if p99 >= _P99_MS:
                    return [held._replace(detail=f"{held.detail}; p99 {p99:.0f} ms at {players:,}")]
                memory = started.processes["game"].memory_info().rss / 2**20
                detail = f"p99 {p99:.1f} ms, core {samples.median('busy'):.0f}% busy, {memory:.0f} MB"
                held = held._replace(value=players, detail=detail)
        finally:
            _pin(own, cores)
    return [held]


def _pin(process: psutil.Process, cores: list[int]) -> None:
    for thread in process.threads():
        psutil.Process(thread.id).cpu_affinity(cores)


async def bots(turns: int) -> list[Figure]:
    """50 tables at 10 moves a second, beside 20 games of sharp bots: at their usual pace, and hurried."""
    figures = []
    for key, settings in (("p99_beside_sharp_bots", {}), ("p99_beside_hurried_bots", {"bot_pause": 0.05})):
        samples = Samples()
        for _ in range(turns):
            async with (
                servers("game", "scoring", round_pause=0, **settings) as started,
                load_on(started) as load,
            ):
                await load.flat_out(1000)
                samples.add("alone", (await load.paced(0.1, _BOT_SECONDS)).percentile(99))
                logs, sharps = GameLogs(started.store), [Occupant(name="Sharp", bot=BOT_LEVEL_SHARP)] * 2
                games = [await new_game(started.store, sharps, target=2000) for _ in range(20)]
                await asyncio.sleep(3)
                before, began = sum([len(await logs.read(game_id)) for game_id in games]), perf_counter()
                samples.add("beside bots", (await load.paced(0.1, _BOT_SECONDS)).percentile(99))
                moves = sum([len(await logs.read(game_id)) for game_id in games]) - before
                samples.add("bot moves", moves / (perf_counter() - began))
        ratio = samples.ratio(key, "beside bots", "alone", "ms")
        figures.append(
            ratio._replace(detail=f"{ratio.detail}; {samples.median('bot moves'):.0f} bot moves a second")
        )
    return figures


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

"""What the archiver leaves in Redis, and whether it keeps up with play."""

import asyncio
import sys
from collections.abc import Coroutine, Sequence
from statistics import mean
from time import perf_counter

from bench.archived_games import Original, real_games, store_logs
from bench.databases import NewArchive, on_both
from bench.figures import Figure, Samples
from bench.load import Measured, load_on
from bench.servers import Servers, servers
from bench.storage import memory_of_keys
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.results import ResultLog

_AT_ONCE = 500
_SHORTEST_OF = 4
_BACKLOG, _MOVES = 300, 12_000


def _moves_in(originals: Sequence[Original]) -> float:
    return mean(len(each.commits) - 1 for each in originals)


async def leftovers(turns: int, games: int) -> list[Figure]:
    """From a tenth of the games to all. They are short and rated, and the same people play them."""

    async def measure(new_archive: NewArchive) -> list[Figure]:
        async with servers("scoring", archive=new_archive()) as started:
            played = await real_games(started.store, target=50)
            originals = sorted(played, key=lambda each: len(each.commits))[:_SHORTEST_OF]
            first = games // 10
            before, after = [await _memory_after(started, originals, n) for n in (first, games - first)]
            assert await ResultLog(started.store).count_moved() == games
        detail = (
            f"every key: {before / 1024:,.1f} kB at {first:,} games, {after / 1024:,.1f} kB at {games:,}; "
            f"games of {_moves_in(originals):.0f} moves"
        )
        return [Figure("redis_kb_per_archived_game", (after - before) / (games - first) / 1024, detail)]

    return await on_both(measure)


async def _memory_after(started: Servers, originals: Sequence[Original], games: int) -> int:
    """Each game is appended, gets its result, is scored, and then moves while the next are scored."""
    store, began = started.store, perf_counter()
    archiver, scored = Archiver(store), []
    for start in range(0, games, _AT_ONCE):
        results = await store_logs(store, originals, min(_AT_ONCE, games - start))
        await ResultLog(store).add_all(results, are_live=True)
        await archiver.move(scored)
        await started.settle()
        scored = [result.setup.game_id for result in results]
    await archiver.move(scored)
    print(f"  {games:,} games archived in {perf_counter() - began:.0f} s", file=sys.stderr)
    return await memory_of_keys(started)


async def _count_moved(results: ResultLog) -> int:
    """Unlike the store's own count, it is exact while games end and move."""
    while True:
        ended, waiting = await results.last_position(), await results.count_waiting()
        if ended == await results.last_position():
            return ended - waiting


async def with_archivers_pace(store: Store, play: Coroutine[None, None, Measured]) -> tuple[Measured, float]:
    """Also gives the games moved a second meanwhile, for as long as there is a backlog.

    They move in batches, so it is timed from the end of the first to the end of the last.
    """
    results, playing = ResultLog(store), asyncio.create_task(play)
    before, times = await _count_moved(results), dict[int, float]()
    goal = before + await results.count_waiting()
    while not (await asyncio.wait([playing], timeout=0.05))[0]:
        if before < (moved := await _count_moved(results)) < goal:
            times.setdefault(moved, perf_counter())
    if len(times) < 2:
        return await playing, 0
    return await playing, (max(times) - min(times)) / (times[max(times)] - times[min(times)])


async def pace(turns: int) -> list[Figure]:
    """One replica plays flat out, and has a backlog of whole games to archive.

    Its tables began together, so they end together. The games that it ends a second are therefore taken
    as its moves a second, over the moves in such a game.
    """

    async def measure(new_archive: NewArchive) -> list[Figure]:
        samples = Samples()
        async with (
            servers("game", "scoring", archive=new_archive(), archive_after=0) as started,
            load_on(started) as load,
        ):
            originals, results = await real_games(store := started.store), ResultLog(store)
            await load.flat_out(1000)
            for _ in range(turns):
                backlog = await store_logs(store, originals, _BACKLOG - await results.count_waiting())
                await started.settle()
                await results.add_all(backlog, are_live=True)
                began = perf_counter()
                played, archived = await with_archivers_pace(store, load.flat_out(_MOVES))
                moves_a_second = _MOVES / (perf_counter() - began)
                samples.add("archived", archived)
                samples.add("ended", moves_a_second / _moves_in(originals))
                samples.add("busy", played.cpu["game"] * moves_a_second / 1e4)
        ratio = samples.ratio("archived_vs_ended", "archived", "ended", "games a second")
        busy = f"games of {_moves_in(originals):.0f} moves, the replica {samples.median('busy'):.0f}% busy"
        return [ratio._replace(detail=f"{ratio.detail}; {busy}")]

    return await on_both(measure)

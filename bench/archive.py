"""The room that games take in the archive, and whether feeding them to a program delays play."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from time import perf_counter

from bench.archived_games import Original, fill_archive, real_games, store_logs
from bench.archiver import with_archivers_pace
from bench.figures import Figure, Samples
from bench.load import load_on
from bench.servers import Servers, servers
from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.results import ResultLog

_BACKLOG = 250
_PLAY_SECONDS = 6  # several of the archiver's batches


@dataclass
class Filled:
    servers: Servers
    originals: list[Original]

    async def whole_games_in_redis(self, count: int) -> list[GameResult]:
        results = await store_logs(self.servers.store, self.originals, count)
        await self.servers.settle()
        return results


async def archive(turns: int, games: int) -> list[Figure]:
    async with servers("scoring", archive_after=0) as started:
        originals = await real_games(store := started.store)
        await fill_archive(store, originals, games)
        filled = Filled(started, originals)
        await started.settle()
        await store.archive.run(drop_old_pages, 60)
        assert store.archive.file
        kilobytes = store.archive.file.stat().st_size / games / 1024
        await started.start("game")
        return [
            Figure("archive_kb_per_game", kilobytes, f"{games:,} games in SQLite, with indexes"),
            await _play_beside_feed(filled, turns),
        ]


@asynccontextmanager
async def _feed_reader(target: str) -> AsyncIterator[Callable[[], int]]:
    """Gives a function that counts the games read so far."""
    with tempfile.TemporaryFile() as dots:
        reader = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "bench.feed_reader", target, stdout=dots
        )
        try:
            while not os.fstat(dots.fileno()).st_size and reader.returncode is None:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            yield lambda: os.fstat(dots.fileno()).st_size
        finally:
            reader.kill()  # raises if it has stopped by itself, which would spoil the figure
            await reader.wait()


async def _play_beside_feed(filled: Filled, turns: int) -> Figure:
    """50 tables at 10 moves a second: alone, and while a client catches up and a backlog is archived."""
    samples, store = Samples(), filled.servers.store
    results = ResultLog(store)
    async with load_on(filled.servers) as load:
        await load.flat_out(1000)
        for _ in range(turns):
            backlog = await filled.whole_games_in_redis(_BACKLOG)
            samples.add("alone", (await load.paced(0.1, _PLAY_SECONDS)).percentile(99))
            async with _feed_reader(filled.servers.targets["scoring"]) as games_read:
                await results.add_all(backlog, are_live=True)
                began, read = perf_counter(), games_read()
                played, moved = await with_archivers_pace(store, load.paced(0.1, _PLAY_SECONDS))
                samples.add("games read", (games_read() - read) / (perf_counter() - began))
            samples.add("beside", played.percentile(99))
            samples.add("games moved", moved)
            await Archiver(store).move_all()
    ratio = samples.ratio("p99_beside_feed", "beside", "alone", "ms")
    read, moved = samples.median("games read"), samples.median("games moved")
    return ratio._replace(detail=f"{ratio.detail}; {read:.0f} games read and {moved:.0f} moved a second")

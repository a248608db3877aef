"""What archived games cost, and how fast they are viewed, listed and fed to other programs."""

import asyncio
import os
import random
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import grpc
from eventsourcing.application import Application
from femhundre_services.store.archive.marks import archived_position

from bench.archived_games import SECONDS_APART, Original, add_results, fill_archive, real_games
from bench.figures import Figure, Samples
from bench.libraries import _saved
from bench.load import load_on
from bench.scale import memory_of_keys
from bench.servers import Servers, servers
from femhundre.v1.feed_pb2 import ListGamesRequest
from femhundre.v1.game_pb2 import GetViewRequest
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub
from femhundre_client import Client
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog

GAMES = 100_000
_VIEWS = 40
_PAGES = 50
_FEED_GAMES = 2000
_NOTIFICATION_PAGE = 1000
_BACKLOG = 150
_PLAY_SECONDS = 3


@dataclass
class Filled:
    servers: Servers
    originals: list[Original]
    game_ids: list[str]
    redis_bytes: int
    archive_bytes: int

    async def whole_games_in_redis(self, count: int) -> list[GameResult]:
        logs = GameLogs(self.servers.store)
        results = [await self.originals[n % len(self.originals)].store_log(logs) for n in range(count)]
        await self.servers.settle()
        return results


@asynccontextmanager
async def _filled(games: int, originals: list[Original] | None = None) -> AsyncIterator[Filled]:
    with tempfile.TemporaryDirectory(prefix="femhundre-bench-") as folder:
        file = Path(folder, "archive.db")
        async with servers(archive=f"sqlite:///{file}", archive_after=0) as started:
            originals = originals or await real_games(started.store)
            began, before = perf_counter(), await memory_of_keys(started)
            results = await fill_archive(started.store, originals, games)
            game_ids = [result.setup.game_id for result in results]
            await started.start("scoring")
            await add_results(started.store, results)
            del results
            await started.settle()
            print(f"  {games:,} games archived and scored in {perf_counter() - began:.0f} s", file=sys.stderr)
            in_redis = await memory_of_keys(started) - before
            await started.store.archive.run(lambda db: db.exec_driver_sql("PRAGMA wal_checkpoint").all(), 60)
            yield Filled(started, originals, game_ids, in_redis, file.stat().st_size)  # noqa: ASYNC240


async def archive(turns: int, games: int = GAMES) -> list[Figure]:
    async with _filled(games) as large:
        await large.servers.start("game")
        figures = [
            Figure("redis_kb_per_archived_game", large.redis_bytes / games / 1024, f"{games:,} games"),
            Figure("archive_kb_per_game", large.archive_bytes / games / 1024, "SQLite, with indexes"),
            await _views(large, turns),
        ]
        async with _filled(games // 10, originals=large.originals) as small:
            figures.append(await _listing(large, small, turns))
        return [*figures, await _feed(large, turns), await _play_beside_feed(large, turns)]


async def _median_ms(call: Callable[[Any], Awaitable[object]], requests: list[Any]) -> float:
    times = []
    for request in requests:
        began = perf_counter()
        await call(request)
        times.append(1000 * (perf_counter() - began))
    return median(times)


async def _views(filled: Filled, turns: int) -> Figure:
    """No game is asked for twice, so none is cached. Both sides have the same logs."""
    samples, chance = Samples(), random.Random(0)
    starts = chance.sample(range(0, len(filled.game_ids) - _VIEWS + 1, _VIEWS), turns)
    async with grpc.aio.insecure_channel(filled.servers.targets["game"]) as channel:
        for start in starts:
            in_redis = [result.setup.game_id for result in await filled.whole_games_in_redis(_VIEWS)]
            for name, ids in ("archived", filled.game_ids[start : start + _VIEWS]), ("in Redis", in_redis):
                requests = [GetViewRequest(game_id=game_id) for game_id in ids]
                samples.add(name, await _median_ms(GameServiceStub(channel).GetView, requests))
    return samples.ratio("archived_view_vs_redis", "archived", "in Redis", "ms")


async def _listing(large: Filled, small: Filled, turns: int) -> Figure:
    """The sum of the median times of four kinds of page."""
    samples = Samples()
    for _ in range(turns):
        for name, filled in ("large", large), ("small", small):
            halfway = {"seconds": int(time.time()) - len(filled.game_ids) * SECONDS_APART // 2}
            player = filled.originals[0].commits[0].events[0].game_started.setup.seats[0].player_id
            kinds = [{}, {"before": halfway}, {"seats": 4, "rated": True}, {"player_id": player}]
            async with grpc.aio.insecure_channel(filled.servers.targets["scoring"]) as channel:
                ask = ScoringServiceStub(channel).ListGames
                times = [await _median_ms(ask, [ListGamesRequest(**kind)] * _PAGES) for kind in kinds]
            samples.add(name, sum(times) / len(times))
    return samples.ratio("listing_growth", "large", "small", "ms")


async def _feed(filled: Filled, turns: int) -> Figure:
    """Ours cross gRPC and are decoded. Theirs are read in the reader's own process, and left as bytes."""
    samples = Samples()
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/events.db"}
        application: Any = Application(env=settings)
        stack.callback(application.close)
        application.notification_log.section_size = _NOTIFICATION_PAGE
        for original in filled.originals * 2:
            _saved(application, original.commits[-1].version)
        client = await stack.enter_async_context(Client(filled.servers.targets["scoring"]))
        for _ in range(turns):
            samples.add("ours", await _our_events_a_second(client))
            began, events = perf_counter(), 0
            while page := application.notification_log.select(events + 1, _NOTIFICATION_PAGE):
                events += len(page)
            samples.add("eventsourcing", events / (perf_counter() - began))
    return samples.ratio("feed_vs_eventsourcing", "ours", "eventsourcing", "events a second")


async def _our_events_a_second(client: Client) -> float:
    began, games, events = perf_counter(), 0, 0
    async with aclosing(client.feed(logs=True, follow=False)) as entries:
        async for entry in entries:
            events += entry.commits[-1].version
            if (games := games + 1) == _FEED_GAMES:
                break
    return events / (perf_counter() - began)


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


async def _pace_during_play(store: Store, games_read: Callable[[], int]) -> tuple[float, float]:
    """The games read and moved in a second, leaving out the pause before the moves begin."""
    await asyncio.sleep(1)
    began, read, moved = perf_counter(), games_read(), await archived_position(store)
    await asyncio.sleep(_PLAY_SECONDS - 1)
    seconds = perf_counter() - began
    return (games_read() - read) / seconds, (await archived_position(store) - moved) / seconds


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
                await asyncio.gather(*map(results.add, backlog))
                played, (read, moved) = await asyncio.gather(
                    load.paced(0.1, _PLAY_SECONDS), _pace_during_play(store, games_read)
                )
            samples.add("beside", played.percentile(99))
            samples.add("games read", read)
            samples.add("games moved", moved)
            await Archiver(store, store.archive, lambda *_: None).move_all(await archived_position(store))
    ratio = samples.ratio("p99_beside_feed", "beside", "alone", "ms")
    read, moved = samples.median("games read"), samples.median("games moved")
    return ratio._replace(detail=f"{ratio.detail}; {read:.0f} games read and {moved:.0f} moved a second")

"""The room that games take in the archive, and how fast they are viewed and fed to other programs."""

import asyncio
import os
import random
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import grpc
from eventsourcing.application import Application

from bench.archived_games import Original, fill_archive, real_games, store_logs
from bench.archiver import with_archivers_pace
from bench.figures import Figure, Samples, median_ms
from bench.libraries import _saved
from bench.load import load_on
from bench.servers import Servers, servers
from femhundre.v1.game_pb2 import GetViewRequest
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.result_pb2 import GameResult
from femhundre_client import Client
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.results import ResultLog

_VIEWS = 40
# Storing games looks like play to the server, and reads give way to that for some seconds.
_UNTIL_IDLE_SECONDS = 6
_FEED_GAMES = 2000
_NOTIFICATION_PAGE = 1000
_BACKLOG = 250
_PLAY_SECONDS = 6  # several of the archiver's batches


@dataclass
class Filled:
    servers: Servers
    originals: list[Original]
    game_ids: list[str]

    async def whole_games_in_redis(self, count: int) -> list[GameResult]:
        results = await store_logs(self.servers.store, self.originals, count)
        await self.servers.settle()
        return results


async def archive(turns: int, games: int) -> list[Figure]:
    async with servers("scoring", archive_after=0) as started:
        originals = await real_games(store := started.store)
        results = await fill_archive(store, originals, games)
        filled = Filled(started, originals, [result.setup.game_id for result in results])
        await started.settle()
        await store.archive.run(drop_old_pages, 60)
        assert store.archive.file
        kilobytes = store.archive.file.stat().st_size / games / 1024
        await started.start("game")
        return [
            Figure("archive_kb_per_game", kilobytes, f"{games:,} games in SQLite, with indexes"),
            await _views(filled, turns),
            await _feed(filled, turns),
            await _play_beside_feed(filled, turns),
        ]


async def _views(filled: Filled, turns: int) -> Figure:
    """No game is asked for twice, so none is cached. Both sides have the same logs."""
    samples, chance = Samples(), random.Random(0)
    starts = chance.sample(range(0, len(filled.game_ids) - _VIEWS + 1, _VIEWS), turns)
    async with grpc.aio.insecure_channel(filled.servers.targets["game"]) as channel:
        for start in starts:
            in_redis = [result.setup.game_id for result in await filled.whole_games_in_redis(_VIEWS)]
            await asyncio.sleep(_UNTIL_IDLE_SECONDS)
            for name, ids in ("archived", filled.game_ids[start : start + _VIEWS]), ("in Redis", in_redis):
                requests = [GetViewRequest(game_id=game_id) for game_id in ids]
                samples.add(name, await median_ms(GameServiceStub(channel).GetView, requests))
    return samples.ratio("archived_view_vs_redis", "archived", "in Redis", "ms")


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

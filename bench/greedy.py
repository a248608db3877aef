"""How much one greedy reader delays others' moves, where all share the one process of `femhundre up`."""

import asyncio
import json
import os
import random
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import product
from typing import Any

from bench.figures import Figure, Samples
from bench.games import SEATS, new_player, store_ended_games
from bench.greedy_reader import TRANSPORTS
from bench.load import Load, load_on
from bench.servers import Servers, servers
from femhundre_services.operations.in_process import operator_client
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.store.redis.connection import Store
from tests.scoring.seasons.results import add_result
from tests.support.archiving import move_all
from tests.support.operating import process_on

# The one setting that is not the default: a small cache makes a small archive cost as a large one does.
_ARCHIVED, _CACHED = 400, {"FEMHUNDRE_CACHED_GAMES": "20"}
_IN_SEASON = 5000
# A light load, since a heavy one would hide the reader's part in its own delays.
_TABLES, _SECONDS_BETWEEN_MOVES = 10, 0.1
_SURVEY_SECONDS, _SECONDS = 2, 5

Reads = dict[str, list[dict[str, Any]]]


async def _filled(store: Store) -> Reads:
    """Gives the requests that cost most, by method."""
    game_ids = await store_ended_games(store, _ARCHIVED)
    await move_all(store)
    people = [who for who, _ in await asyncio.gather(*(new_player(store) for _ in range(_IN_SEASON)))]
    now = datetime.now(UTC)
    for first in range(0, _IN_SEASON, SEATS):
        seats = [(who, random.randrange(600)) for who in people[first : first + SEATS]]
        await add_result(store, *seats, at=now.isoformat())  # too recent for the archiver
    season = await operator_client(process_on(store)).admin.create_season(
        "Today", now.date(), now.date(), time_zone="UTC"
    )
    games = [{"gameId": game_id} for game_id in game_ids]
    return {
        "ScoringService/DownloadSeason": [{"seasonId": season.season_id}],
        "ScoringService/ListGames": [{"pageSize": 200}],
        "ScoringService/WatchFeed": [{"logs": True}],
        "ScoringService/ListFeed": [{"logs": True}],
        "ScoringService/ListActivity": [{"pageSize": 200}],
        "ScoringService/GetScoreboard": games,
        "GameService/DownloadLog": games,
        "GameService/ListEvents": [game | {"pageSize": 200} for game in games],
        "GameService/GetView": [game | {"version": 400} for game in games],
        "GameService/WatchGame": games,
    }


@asynccontextmanager
async def _running(*command: str, **streams: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FEMHUNDRE_")}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", *command, env=clean | _CACHED, **streams
    )
    try:
        yield process
    finally:
        process.kill()  # raises if it has stopped by itself, which would spoil the figure
        await process.wait()


@asynccontextmanager
async def _up(started: Servers, archive: str) -> AsyncIterator[None]:
    options = ("--redis", started.url, "--archive", archive, "--port", "0", "--web-port", "0")
    async with _running("femhundre_services", "up", *options, stdout=asyncio.subprocess.PIPE) as process:
        assert process.stdout
        web_port, port = re.findall(r"127\.0\.0\.1:(\d+)", (await process.stdout.readline()).decode())
        started.gateway_port, started.targets["game"] = int(web_port), f"127.0.0.1:{port}"
        while await projection_lag(process_on(started.store)):  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        yield


@asynccontextmanager
async def _reader(order: dict[str, Any]) -> AsyncIterator[Callable[[], bytes]]:
    """Begins once it has had an answer. Gives a function that reads its dots."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as dots:
        given.write(json.dumps(order).encode())
        given.seek(0)

        def printed() -> bytes:
            return os.pread(dots.fileno(), 2**24, 0)

        async with _running("bench.greedy_reader", stdin=given, stdout=dots), asyncio.timeout(120):
            while b"." not in printed():  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            yield printed


async def _p99(load: Load, seconds: float) -> float:
    return (await load.paced(_SECONDS_BETWEEN_MOVES, seconds)).percentile(99)


async def _p99_beside(load: Load, reads: Reads, method: str, transport: str, seconds: float) -> float:
    order = {"transport": transport, "method": f"femhundre.v1.{method}"}
    order |= {"requests": random.sample(reads[method], len(reads[method]))}
    order |= {"target": load.servers.targets["game"], "web_port": load.servers.gateway_port}
    await load.flat_out(_TABLES)
    async with _reader(order) as printed:
        before, p99 = len(printed()), await _p99(load, seconds)
        answers, refusals = (printed().count(mark, before) for mark in (b".", b"x"))
    print(f"  {method} by {transport}: {p99:.1f} ms, {answers} answers, {refusals} refusals", file=sys.stderr)
    return p99


async def greedy(turns: int) -> list[Figure]:
    """Tries each read on each transport, and then measures the worst afresh."""
    samples = Samples()
    with tempfile.TemporaryDirectory(prefix="femhundre-bench-") as folder:
        async with servers(archive=(archive := f"sqlite:///{folder}/archive.db")) as started:
            reads = await _filled(started.store)
            async with _up(started, archive), load_on(started, _TABLES) as load:
                await load.flat_out(500)
                tried = product(reads, TRANSPORTS)
                _, worst = max(
                    [(await _p99_beside(load, reads, *each, _SURVEY_SECONDS), each) for each in tried]
                )
                for _ in range(turns):
                    samples.add("alone", await _p99(load, _SECONDS))
                    samples.add("beside", await _p99_beside(load, reads, *worst, _SECONDS))
    ratio = samples.ratio("p99_beside_greedy_reader", "beside", "alone", "ms")
    return [ratio._replace(detail=f"{ratio.detail}; {' by '.join(worst)}")]

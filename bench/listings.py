"""Whether a page of games, or of a player's history, takes longer as the results pile up."""

import asyncio
import random
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from statistics import mean
from time import perf_counter
from typing import NamedTuple

import grpc
from sqlalchemy import Connection, func, literal, select

from bench.archived_games import SECONDS_APART, real_games
from bench.databases import NewArchive, on_both
from bench.figures import Figure, Samples, median_ms
from bench.games import SEATS, new_player
from bench.servers import servers
from femhundre.v1.feed_pb2 import ListGamesRequest
from femhundre.v1.scoring_pb2 import ListPlayerGamesRequest
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub
from femhundre_engine.rules import MAX_SEATS
from femhundre_services.store.archive import schema
from femhundre_services.store.archive.database import writing
from femhundre_services.store.projections.projection import CHECKPOINT_FIELD
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog
from tests.support.operating import process_on

_BLOCK, _PLAYERS = 5000, 500
_PAGES, _PAGE_SIZE = 50, 50
_PATIENCE = 600


class _Filled(NamedTuple):
    stub: ScoringServiceStub
    player_ids: list[str]
    times: range
    """In which its games ended."""


async def listings(turns: int, results: int) -> list[Figure]:
    async def measure(new_archive: NewArchive) -> list[Figure]:
        samples, dice = Samples(), random.Random(0)
        async with _filled(new_archive(), results) as large, _filled(new_archive(), results // 10) as small:
            for _ in range(turns):
                for size, filled in ("large", large), ("small", small):
                    samples.add(f"{size} listing", await _listing_ms(filled, dice))
                    samples.add(f"{size} history", await _history_ms(filled, dice))
        return [
            samples.ratio(f"{page}_growth", f"large {page}", f"small {page}", "ms")
            for page in ("listing", "history")
        ]

    return await on_both(measure)


async def _listing_ms(filled: _Filled, dice: random.Random) -> float:
    """The mean over four filters: none, a time, a time with size and rating, and a size that no game has."""
    times = [{"before": {"seconds": dice.choice(filled.times)}} for _ in range(2 * _PAGES)]
    kinds = [
        [{}] * _PAGES,
        times[:_PAGES],
        [each | {"seats": SEATS, "rated": True} for each in times[_PAGES:]],
    ]
    kinds.append([{"seats": MAX_SEATS}] * _PAGES)
    requests = [[ListGamesRequest(page_size=_PAGE_SIZE, **each) for each in kind] for kind in kinds]
    return mean([await median_ms(filled.stub.ListGames, each) for each in requests])


async def _history_ms(filled: _Filled, dice: random.Random) -> float:
    async def ask(player_id: str) -> None:
        request = ListPlayerGamesRequest(player_id=player_id, page_size=_PAGE_SIZE)
        assert (await filled.stub.ListPlayerGames(request)).games  # type: ignore[misc]

    return await median_ms(ask, dice.sample(filled.player_ids, 2 * _PAGES))


@asynccontextmanager
async def _filled(archive: str, results: int) -> AsyncIterator[_Filled]:
    """One block of results is stored as usual, and the database copies its rows. The games have no logs."""
    async with servers(archive=archive) as started:
        store, began, now = started.store, perf_counter(), int(time.time())
        blocks = max(results // _BLOCK, 1)
        times = range(now - blocks * _BLOCK * SECONDS_APART, now, SECONDS_APART)
        player_ids = await _store_block(store, times[:_BLOCK])
        for block in range(1, blocks):
            await store.archive.run(partial(_copy_block, block), _PATIENCE)
        await store.archive.run(_finish_upkeep, _PATIENCE)
        await _count_as_read(store, len(times))
        print(f"  {len(times):,} results stored in {perf_counter() - began:.0f} s", file=sys.stderr)
        await started.start("scoring")
        async with grpc.aio.insecure_channel(started.targets["scoring"]) as channel:
            stub = ScoringServiceStub(channel)
            (newest,) = (await stub.ListGames(ListGamesRequest(since={"seconds": times[-1]}))).games  # type: ignore[misc]
            assert newest.result.seats
            yield _Filled(stub, player_ids, times)


async def _store_block(store: Store, times: range) -> list[str]:
    """Gives the ids of the players. A third of the games are unrated, and a tenth private."""
    people = [who for who, _ in await asyncio.gather(*(new_player(store) for _ in range(_PLAYERS)))]
    originals, log, dice = await real_games(store, target=50), ResultLog(store), random.Random(0)
    results = [dice.choice(originals).copy(end) for end in times]
    for number, result in enumerate(results):
        result.rated, result.setup.private = number % 3 > 0, number % 10 == 0
        for seat, who in zip(result.setup.seats, dice.sample(people, SEATS), strict=True):
            seat.CopyFrom(who)
    for start in range(0, len(results), 500):
        await log.add_all(some := results[start : start + 500])
        await log.log.move()
        await log.forget([result.setup.game_id for result in some])
    return [who.player_id for who in people]


def _copy_block(block: int, connection: Connection) -> None:
    shifts = dict.fromkeys(("start_time", "end_time"), block * _BLOCK * SECONDS_APART * 1000)
    shifts["position"] = block * _BLOCK
    with writing(connection):
        for table in (schema.RESULTS, schema.GAMES, schema.SEATS):
            columns = {c.name: c + shifts[c.name] if c.name in shifts else c for c in table.c}
            if "game_id" in columns:
                columns["game_id"] = literal(f"{block:06x}").concat(func.substr(table.c.game_id, 7))
            rows = select(*columns.values())
            if table is schema.SEATS:  # which has no index of positions
                first_block = select(schema.GAMES.c.game_id).where(schema.GAMES.c.position <= _BLOCK)
                rows = rows.where(table.c.game_id.in_(first_block))
            else:
                rows = rows.where(table.c.position <= _BLOCK)
            connection.execute(table.insert().from_select(list(columns), rows))


def _finish_upkeep(connection: Connection) -> None:
    """PostgreSQL would otherwise do this by itself during the measurement."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("VACUUM ANALYZE")
        connection.exec_driver_sql("CHECKPOINT")


async def _count_as_read(store: Store, position: int) -> None:
    """Tell Redis of the copies, and spare the scoring service from rating them meanwhile."""
    trimmed_key = ResultLog(store).log.trimmed_key
    await store.call("HSET", trimmed_key, "position", f"{position}-0", "entries", position)
    for feature in process_on(store).features:
        for each in await feature.projections():
            if each.source == RESULTS_KEY:
                checkpoint = (await each.checkpoint())._replace(position=position)
                await store.call("HSET", each.keys[0], CHECKPOINT_FIELD, str(checkpoint))

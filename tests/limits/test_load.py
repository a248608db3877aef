"""Overload, and memory use over many games and watches."""

import asyncio
import gc
from collections import Counter
from copy import copy
from time import monotonic

import grpc
import pytest

from femhundre.v1.game_pb2 import GetViewRequest, WatchGameRequest
from femhundre_services.game.play.live import LiveGame
from femhundre_services.store.shared.games import Append, GameLogs, Head
from tests.support.games import played, setup_of
from tests.support.tables import until_caught_up
from tests.support.waiting import eventually

UNLIMITED = {"calls_per_address": 1e9, "calls_per_player": 1e9, "streams_per_address": 10_000}


@pytest.mark.slow
async def test_at_three_times_its_capacity_a_service_sheds_load_and_recovers(deal, serve, connect):
    # A replay costs the service far more than its caller, so one process can offer three times too many.
    table, service = await deal(moves=None), await serve("game", **UNLIMITED)
    stub, request = await connect(service), GetViewRequest(game_id=table.game_id, version=200)

    async def outcome():
        asked = monotonic()
        try:
            await stub.GetView(request, timeout=20)
        except grpc.aio.AioRpcError as error:
            return error.trailing_metadata().get("femhundre-reason", error.code().name), monotonic() - asked
        return "OK", monotonic() - asked

    async def in_turn(calls):
        return [(await outcome())[0] for _ in range(calls)]

    await in_turn(1)
    began = monotonic()
    await asyncio.gather(*(in_turn(50) for _ in range(8)))
    capacity, level = 400 / (monotonic() - began), service.megabytes()
    began, calls, peak, seconds = monotonic(), [], level, 10
    while (elapsed := monotonic() - began) < seconds:
        calls += [asyncio.create_task(outcome()) for _ in range(int(3 * capacity * elapsed) - len(calls))]
        peak = max(peak, service.megabytes())
        await asyncio.sleep(0.02)
    outcomes = await asyncio.gather(*calls)
    counts, longest = Counter(reason for reason, _ in outcomes), max(wait for _, wait in outcomes)
    print(f"{capacity:.0f}/s, {counts}, longest wait {longest:.1f} s, {level:.0f} to {peak:.0f} MB")
    assert counts.keys() - {"RATE_LIMITED"} == {"OK", "OVERLOADED"}  # A replay is a costly read too.
    assert "OK" in {reason for reason, _ in outcomes[len(outcomes) // 2 : -len(outcomes) // 4]}  # no collapse
    assert longest < seconds  # with no shedding, the last call would wait twice as long as the load lasted
    assert peak < level + 100
    assert await in_turn(50) == ["OK"] * 50


@pytest.mark.long
@pytest.mark.slow
async def test_memory_stays_flat_over_ten_thousand_games(store, serve, connect):
    # A game's presence is kept for a third of `away_after`, which must be over long before the test is.
    service = await serve("game", cached_games=500, max_queue_seconds=60, away_after=6, **UNLIMITED)
    stub, logs, (commit,) = await connect(service), GameLogs(store), played(setup_of(), moves=0)

    async def visit(number):
        game_id = commit.events[0].game_started.setup.game_id = f"{number:08x}{'0' * 24}"
        await logs.append(Append(game_id, Head(), [copy(commit)], due=2**50))
        await until_caught_up(watch := stub.WatchGame(WatchGameRequest(game_id=game_id, include_view=True)))
        watch.cancel()

    levels = []
    for start in range(0, 10_000, 50):
        await asyncio.gather(*map(visit, range(start, start + 50)))
        levels.append(service.megabytes())
    print(f"{levels[39]:.0f} MB after 2,000 games, {levels[-1]:.0f} MB after 10,000")
    assert levels[-1] < levels[39] + 8  # a kilobyte a game


async def test_the_cache_holds_its_limit_and_the_games_being_watched(deal, replica):
    def in_memory():
        gc.collect()
        return {live.game_id for live in gc.get_objects() if type(live) is LiveGame} & {*ids}

    stub, tables = await replica(cached_games=2, heartbeat=0.05), [await deal() for _ in range(6)]
    ids = [table.game_id for table in tables]
    await until_caught_up(watch := tables[0].watch(stub))
    for table in tables[1:]:
        await table.view(stub)
    assert (await watch.read()).HasField("heartbeat")
    assert in_memory() == {ids[0], *ids[-2:]}
    watch.cancel()
    await eventually(lambda: in_memory() == {*ids[-2:]})


@pytest.mark.slow
async def test_five_thousand_abandoned_watches_leave_nothing_behind(deal, host, serve, connect, store):
    tables = [await deal() for _ in range(10)]

    async def open_and_abandon(replica, count):
        """Half are cancelled, and the rest go with their connection."""
        async with grpc.aio.insecure_channel(
            replica.target, [("grpc.use_local_subchannel_pool", 1)]
        ) as channel:
            watch = channel.unary_stream(
                "/femhundre.v1.GameService/WatchGame", WatchGameRequest.SerializeToString
            )
            streams = [watch(WatchGameRequest(game_id=tables[n % 10].game_id)) for n in range(count)]
            await asyncio.gather(*(stream.read() for stream in streams))
            for stream in streams[::2]:
                stream.cancel()

    async def connections():
        return (await store.call("INFO", "clients"))["connected_clients"]

    service, levels = await serve("game", **UNLIMITED), []
    for _ in range(12):
        await open_and_abandon(service, 500)
        levels.append((service.megabytes(), await connections()))
    print(f"after 1,000 watches {levels[1]}, after 5,000 more {levels[-1]}")
    assert levels[-1][0] < levels[1][0] + 15
    assert levels[-1][1] <= levels[1][1] + 8

    hosted = await host("game", **UNLIMITED)
    await open_and_abandon(hosted, 10)  # It goes on listening to these games' talk for some minutes.
    await eventually(lambda: hosted.process.admission.open_streams == 0)
    tasks = len(asyncio.all_tasks())
    await open_and_abandon(hosted, 500)
    await eventually(lambda: hosted.process.admission.open_streams == 0 and len(asyncio.all_tasks()) <= tasks)

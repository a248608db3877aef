"""The promise Ordered: watching from a cursor, and reading the past."""

import asyncio

import grpc

from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre.v1.view_pb2 import Cursor
from femhundre_log.table.game import fold
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store.redis.keys import stream_key
from tests.support.callers import refused, rest_of
from tests.support.games import played, setup_of, store_game
from tests.support.tables import kinds, until_caught_up, until_event, versions
from tests.support.waiting import eventually


async def test_a_watcher_on_another_replica_gets_every_event_once(deal, replica):
    table, mover, watched = await deal(rules={"target": 100}, moves=7), await replica(), await replica()
    stream = table.watch(watched)
    before, _ = await until_caught_up(stream)
    await table.play(mover)
    updates = before + await until_event(stream, "game_ended")
    assert versions(updates) == list(range(1, (await table.stored()).version + 1))
    assert await stream.read() is grpc.aio.EOF
    assert await stream.code() == grpc.StatusCode.OK


async def test_a_watch_resumes_after_any_version_even_inside_a_commit(deal, stub):
    table = await deal(moves=12)
    head = (await table.stored()).version
    for version in range(head + 1):
        stream = table.watch(stub, after=Cursor(version=version))
        updates, mark = await until_caught_up(stream)
        stream.cancel()
        assert versions(updates) == list(range(version + 1, head + 1))
        assert mark.caught_up.cursor.version == head
    with refused(Reason.VERSION_NOT_REACHED):
        await table.watch(stub, after=Cursor(version=head + 1)).read()


async def test_views_come_with_caught_up_and_each_later_update(deal, stub):
    table = await deal(moves=3)
    stream = table.watch(stub, 0, include_view=True)
    assert (await until_caught_up(stream))[1].view == await table.view(stub, 0)
    for _ in range(4):
        await table.play(stub, 1)
        assert (await stream.read()).view == await table.view(stub, 0)


async def test_an_idle_watch_gets_heartbeats_for_longer_than_any_redis_timeout(deal, replica):
    table = await deal()
    stream = table.watch(await replica(heartbeat=0.2, redis_timeout=0.5))
    _, mark = await until_caught_up(stream)
    for _ in range(6):
        assert (await stream.read()).heartbeat.cursor == mark.caught_up.cursor


async def test_watchers_are_told_when_history_has_changed(deal, replica, store):
    table, stub = await deal(moves=4), await replica()
    open_stream = table.watch(stub)
    lost = (await until_caught_up(open_stream))[1].caught_up.cursor
    kept = (await table.logs.read(table.game_id))[:-1]
    await store.call("DEL", stream_key(table.game_id, store.partitions))
    await store_game(store, kept)
    await table.play(await replica(), 3)
    with refused(Reason.HISTORY_CHANGED):
        await open_stream.read()
    with refused(Reason.HISTORY_CHANGED):
        await table.watch(stub, after=lost).read()
    assert (await table.view(stub)).cursor.marker == (await table.stored()).marker


async def test_a_watcher_that_stops_reading_holds_nobody_up_and_misses_nothing(deal, host, connect):
    table, hosted = await deal(rules={"target": 300}), await host("game")
    narrow = await connect(hosted, ("grpc.http2.lookahead_bytes", 1024), ("grpc.http2.bdp_probe", 0))
    stream = table.watch(narrow, 0, include_view=True)
    updates, _ = await until_caught_up(stream)
    await table.play(await connect(hosted))
    later = await rest_of(stream)
    updates += [message.update for message in later if message.HasField("update")]
    assert versions(updates) == list(range(1, (await table.stored()).version + 1))
    # It was served from Redis, which brings no views, rather than from a queue in memory.
    assert not all(message.HasField("view") for message in later)
    assert later[-1].view.HasField("ended")


async def test_abandoned_watches_leave_nothing_behind(deal, host, connect):
    table, hosted = await deal(), await host("game")
    stub = await connect(hosted)
    streams = [table.watch(stub) for _ in range(100)]
    await asyncio.gather(*map(until_caught_up, streams))
    assert hosted.process.admission.open_streams == 100
    for stream in streams:
        stream.cancel()
    await eventually(lambda: hosted.process.admission.open_streams == 0)


async def test_stopping_ends_streams_with_a_reason_to_resume_elsewhere(deal, settings, connect):
    table = await deal()
    async with hosting(settings(), ["game"]) as hosted:
        stream = table.watch(await connect(hosted))
        await until_caught_up(stream)
    with refused(Reason.DRAINING):
        await stream.read()


async def test_streams_that_open_during_a_stop_also_end_as_draining(deal, host, connect):
    table, hosted = await deal(), await host("game")
    stub = await connect(hosted)
    streams = [table.watch(stub) for _ in range(200)]
    await streams[100].read()
    hosted.process.admission.drain()
    for stream in streams:
        with refused(Reason.DRAINING):
            await rest_of(stream)


async def test_the_log_is_listed_in_pages(deal, stub):
    table, updates, token = await deal(moves=20), [], ""
    for _ in range(3):
        page = await table.act(stub, "ListEvents", None, page_size=7, page_token=token)
        updates += page.updates
        token = page.next_page_token
    assert not token
    assert versions(updates) == list(range(1, (await table.stored()).version + 1))
    assert kinds(updates[0]) == ["game_started", "round_dealt", "turn_began"]
    for fields in ({"page_token": "next"}, {"page_size": 201}):
        with refused(Reason.INVALID_REQUEST):
            await table.act(stub, "ListEvents", None, **fields)


async def test_the_view_at_a_past_version_is_the_view_that_was_shown_then(deal, stub):
    table = await deal()
    for answer in await table.play(stub, 15):
        assert await table.view(stub, answer.view.seat, version=answer.view.cursor.version) == answer.view
    assert (await table.view(stub, 0, version=1)).hand == []
    with refused(Reason.VERSION_NOT_REACHED):
        await table.view(stub, version=1000)


async def test_a_player_finds_their_open_games_from_the_token_alone(deal, stub, store):
    table = await deal()
    seats = list((await table.stored()).setup.seats)
    games = [await store_game(store, played(setup_of(seats), moves=2)) for _ in range(4)]
    await store_game(store, ended := played(setup_of(seats, rules={"target": 50})))
    assert fold(ended).state.ended
    await table.act(stub, "Resign", 0)

    async def listed(seat):
        first = await table.player(stub, seat).ListOpenGames(page_size=3)
        rest = await table.player(stub, seat).ListOpenGames(page_token=first.next_page_token)
        return [game.setup.game_id for game in (*first.games, *rest.games)]

    others = [game.setup.game_id for game in games]
    assert await listed(0) == sorted(others)
    assert await listed(1) == sorted([*others, table.game_id])

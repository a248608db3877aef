"""Whatever is killed, stopped or full, no game is lost and live play goes on."""

import asyncio
import io
import json
from contextlib import suppress

import pytest
from grpc.aio import AioRpcError

from femhundre_log import read_game
from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export
from femhundre_services.store import long_log, transaction
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.opening import open_store
from femhundre_services.store.projections import consumer
from femhundre_services.store.shared import games, indexes, results
from femhundre_services.store.shared.games import GameLogs
from tests.support.archiving import (
    count_archived,
    count_waiting,
    ended_games,
    is_in_redis,
    move_all,
    on_both,
    on_postgresql,
)
from tests.support.callers import refused
from tests.support.children import killed_at_the_end
from tests.support.games import GameBuilder
from tests.support.operating import process_on
from tests.support.relay import Relay
from tests.support.waiting import eventually

# With the database's own transactions between them, these are all of the archiver's writes.
_STEPS = {
    "bind": transaction.SET_WHEN_FULL,
    "record": consumer._SAVE_WHEN_FULL,
    "trim": long_log._TRIM,
    "evict": indexes._EVICT,
    "forget": results._FORGET,
}


async def assert_all_are_there(store, stored):
    assert {game_id: await GameLogs(store).read(game_id) for game_id in stored} == stored


@pytest.mark.slow
@pytest.mark.parametrize("after_commit", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("step", _STEPS)
async def test_a_kill_at_any_step_loses_nothing(store, redis_url, archive_url, step, after_commit):
    stored = await ended_games(store, 3)
    async with Relay(redis_url) as relay:
        lost = await relay.lose_script(store, _STEPS[step], after_commit=after_commit)
        async with killed_at_the_end("archive", "--redis", relay.url, "--archive", archive_url):
            await eventually(lost.done.is_set, 90)
    await assert_all_are_there(store, stored)
    await move_all(store)
    assert await count_archived(store) == 3
    await assert_all_are_there(store, stored)


@on_postgresql
@pytest.mark.parametrize("lose", [Relay.lose_request, Relay.lose_reply])
async def test_a_commit_that_is_not_confirmed_deletes_nothing(store, redis_url, archive_url, postgres, lose):
    stored = await ended_games(store, 2)
    await store.archive.open()
    server = f"127.0.0.1:{postgres.port}"
    async with (
        Relay(server) as relay,
        open_store(redis_url, archive=archive_url.replace(server, relay.target)) as relayed,
    ):
        lose(relay, b"COMMIT", cut=True)
        with pytest.raises(ArchiveUnavailable):
            await move_all(relayed)
        assert await count_waiting(store) == 2
        assert await move_all(relayed) == dict.fromkeys(stored)
    await assert_all_are_there(store, stored)


@on_postgresql
@pytest.mark.slow
async def test_live_play_goes_on_while_the_database_is_stopped(store, postgres, deal, replica, femhundre):
    (old,) = await ended_games(store, 1)
    await move_all(store)
    postgres.kill()
    stub, table = await replica("game", "scoring", "lobby", archive_after=0), await deal(2)
    await table.play(stub, 5)
    await femhundre("abandon", table.game_id)
    for read in (stub.GetView, stub.GetScoreboard):
        with refused("STORE_UNAVAILABLE", "archive"):
            await read(game_id=old)
    status = json.loads(await femhundre("status", "--json", status=1))["archive"]
    assert (status["healthy"], status["games"], status["backlog"]) == (False, 1, 1)
    assert "1 ended game yet to move" in await femhundre("status", status=1)
    assert "Cannot use the archive" in await femhundre("export", "--all", status=1)
    await postgres.start()

    async def has_moved():
        return not await is_in_redis(store, table.game_id)

    await eventually(has_moved)
    assert (await stub.GetView(game_id=old)).view.HasField("ended")
    assert "2 games in PostgreSQL at 127.0.0.1" in await femhundre("status")


@on_postgresql
@pytest.mark.slow
async def test_a_database_that_hangs_fails_a_read_and_holds_up_no_move(
    store, archive_url, postgres, deal, replica
):
    (old,), server = await ended_games(store, 1), f"127.0.0.1:{postgres.port}"
    await move_all(store)
    async with Relay(server) as relay:
        stub, table = await replica(archive=archive_url.replace(server, relay.target)), await deal(2)
        relay.freeze()
        reads = [stub.GetView(game_id=old) for _ in range(2)]
        await table.play(stub, 3)
        for read in reads:
            with refused("STORE_UNAVAILABLE", "archive"):
                await read
        relay.thaw()

        async def view():
            with suppress(AioRpcError):
                return (await stub.GetView(game_id=old)).view

        assert (await eventually(view)).HasField("ended")


async def test_the_command_makes_room_in_a_redis_that_is_full(own_redis, archive_url, femhundre):
    async with open_store(own_redis.url, archive=archive_url, timeout=10) as store:
        await ended_games(store, 3)
        await own_redis.nodes[0].ask("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", 1)
        with pytest.raises(StoreUnavailable):
            await GameBuilder().store(store)
        assert "Moved 3 games" in await femhundre("archive", redis=own_redis.url)
        assert not await store.call("KEYS", "*:game:*")


async def test_the_command_also_moves_a_game_whose_result_nobody_stored(store, femhundre):
    await GameBuilder().abandon().store(store)
    assert "Moved 1 game " in await femhundre("archive")


@on_both
async def test_a_backup_is_whole_while_games_move(store):
    stored, pieces = await ended_games(store, 6), []
    async for piece in backup(
        process_on(store), Export(on_game=lambda error: error and pytest.fail(str(error)))
    ):
        pieces.append(piece)
        if len(pieces) == 3:
            await move_all(store)
    for game_id, commits in stored.items():
        replay = read_game(io.BytesIO("".join(pieces).encode()), game_id=game_id, verify=True)
        assert replay.version == commits[-1].version


async def test_a_read_of_many_pages_survives_a_move_between_them(store, redis_url, archive_url, monkeypatch):
    monkeypatch.setattr(games, "_READ_PAGE", 2)
    ((game_id, commits),) = (await ended_games(store, 1)).items()
    async with Relay(redis_url) as relay, open_store(relay.url, archive=archive_url, timeout=60) as slow:
        await store.call("CONFIG", "RESETSTAT")

        async def has_begun():
            return "cmdstat_xrange" in await store.call("INFO", "commandstats")

        relay.delay = 0.1
        read = asyncio.create_task(GameLogs(slow).read(game_id))
        await eventually(has_begun)
        relay.freeze()
        await move_all(store)
        assert not read.done()
        relay.thaw()
        assert await read == commits


async def test_nothing_moves_while_a_replica_could_not_read_it(store, host, tmp_path):
    (game_id,) = await ended_games(store, 1)
    await host("lobby", archive=f"sqlite:///{tmp_path}/another.sqlite")
    with pytest.raises(ArchiveUnavailable, match="until every replica has it"):
        await move_all(store)
    assert await is_in_redis(store, game_id)

"""The shared helpers do what other tests count on."""

import asyncio
import io
import subprocess
import sys
import time
from time import monotonic
from types import SimpleNamespace

import pytest
from redis.asyncio import Redis
from redis.exceptions import ConnectionError as ConnectionLost

from femhundre_log import read_game
from femhundre_log.files.writing import game_lines
from femhundre_services.store.shared.games import GameLogs
from tests.support.callers import refused
from tests.support.games import GameBuilder
from tests.support.relay import Relay
from tests.support.tables import kinds
from tests.support.wall_clock import WallClock


@pytest.fixture
async def relay(redis_url):
    async with Relay(redis_url) as relay:
        yield relay


@pytest.fixture
async def redis(relay):
    async with Redis.from_url(relay.url, socket_timeout=60) as redis:
        await redis.ping()
        yield redis


async def test_a_built_game_is_stored_in_steps_and_verifies(store):
    built = GameBuilder(3, turn_seconds=30).move("draw", request_id="first").play(5)
    await built.store(store)
    await built.time_out().extend_turn().resign(1).play(6).abandon().store(store)
    assert await GameLogs(store).read(built.id) == built.commits
    assert kinds(built.commits[-1]) == ["game_ended"]
    read_game(io.BytesIO("".join(game_lines(built.commits)).encode()), verify=True)


async def test_a_caller_reaches_all_three_services_with_one_token(stack, connect):
    async with Relay(stack.target) as relay:
        visitor = await connect(relay)
        ase = await visitor.sign_up("Åse")
        game_id = (await ase.create_table(start=True)).game_id
        assert (await ase.GetView(game_id=game_id)).view.hand
        assert (await ase.GetPlayerStats()).stats.player_id == ase.id
        with refused("TOKEN_MISSING"):
            await visitor.GetPlayerStats()


@pytest.mark.parametrize(("lose", "stored"), [(Relay.lose_request, None), (Relay.lose_reply, b"1")])
@pytest.mark.parametrize("cut", [False, True])
async def test_a_lost_request_never_arrives_and_one_whose_reply_is_lost_does(
    relay, redis, store, lose, stored, cut
):
    loss = lose(relay, b"INCR", cut=cut)
    assert await redis.ping()
    call = asyncio.create_task(redis.incr("count"))
    await loss.done.wait()
    assert await store.call("GET", "count") == stored
    if not cut:
        assert not call.done()
        await relay.cut()
    with pytest.raises(ConnectionLost):
        await call
    assert await redis.incr("other") == 1


async def test_a_frozen_or_slow_relay_holds_data_up_and_loses_none(relay, redis):
    relay.freeze()
    call = asyncio.create_task(redis.incr("count"))
    await asyncio.wait([call], timeout=0.1)
    assert not call.done()
    relay.thaw()
    assert await call == 1
    relay.delay, began = 0.05, monotonic()
    assert await redis.incr("count") == 2
    assert monotonic() - began > 0.09


def test_a_child_under_a_wrong_clock_sees_it_and_can_sleep(tmp_path):
    child = WallClock(tmp_path, 7200).governs(SimpleNamespace(_environment=None))
    command = [sys.executable, "-c", "import time; time.sleep(0.01); print(time.time())"]
    assert float(subprocess.check_output(command, env=child._environment)) > time.time() + 3600

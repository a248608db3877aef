"""Who is there: seen from any replica, and never lost to an outage of ours."""

import asyncio
from contextlib import suppress

import grpc
import pytest

from femhundre.v1.view_pb2 import CONTROL_STAND_IN
from femhundre_services.operations.hosting.services import hosting
from tests.support.callers import refusal
from tests.support.waiting import eventually

AWAY_AFTER = 1.5


async def away(caller, game_id):
    return list((await caller.GetView(game_id=game_id)).presence.away_seats)


async def until_away(caller, game_id, seats):
    async def is_so():
        return await away(caller, game_id) == seats

    await eventually(is_so)


async def read_until_away(stream, seats):
    async with asyncio.timeout(30):
        while not (
            (message := await stream.read()).HasField("presence") and message.presence.away_seats == seats
        ):
            pass
    return message


async def watching(caller, game_id):
    stream = caller.WatchGame(game_id=game_id)
    while not (await stream.read()).HasField("caught_up"):
        pass
    return stream


def players(caller, table):
    return [caller.with_token(token) for token in table.tokens]


@pytest.mark.slow
async def test_a_stream_or_calls_keep_a_player_there_and_other_replicas_see_who_is_not(replica, deal):
    one, other = await replica(away_after=AWAY_AFTER), await replica(away_after=AWAY_AFTER)
    table = await deal(3)
    host, streams, calls = players(one, table)
    version = (await other.GetView(game_id=table.game_id)).view.cursor.version
    spectator, own = await watching(other, table.game_id), await watching(streams, table.game_id)

    await until_away(calls, table.game_id, [0])
    assert (await read_until_away(spectator, [0])).HasField("heartbeat")
    assert (await other.GetView(game_id=table.game_id)).view.host_seat == 1

    await host.ListEvents(game_id=table.game_id)
    await read_until_away(spectator, [])
    own.cancel()
    await read_until_away(spectator, [0, 1, 2])
    assert (await other.GetView(game_id=table.game_id)).view.cursor.version == version


async def test_anyone_may_hand_over_an_away_player_but_not_one_who_is_there(replica, deal):
    one, other = await replica(away_after=AWAY_AFTER), await replica(away_after=AWAY_AFTER)
    table = await deal(3)
    _, second, third = players(one, table)
    stream = await watching(second.at(other), table.game_id)
    await until_away(third, table.game_id, [0])

    assert await refusal(third.HandSeatToBot(game_id=table.game_id, seat=1)) == "PLAYER_IS_PRESENT"
    await third.HandSeatToBot(game_id=table.game_id, seat=0)
    assert (await other.GetView(game_id=table.game_id)).view.seats[0].control == CONTROL_STAND_IN
    stream.cancel()


@pytest.mark.slow
async def test_a_player_on_a_killed_replica_becomes_away(replica, serve, connect, deal):
    survivor, doomed = await replica(away_after=AWAY_AFTER), await serve("game", away_after=AWAY_AFTER)
    table = await deal(2)
    stream = await watching((await connect(doomed)).with_token(table.tokens[0]), table.game_id)
    await until_away(survivor, table.game_id, [1])
    doomed.kill()
    await until_away(survivor, table.game_id, [0, 1])
    stream.cancel()


@pytest.mark.slow
async def test_time_with_no_replica_serving_does_not_count(settings, replica, connect, deal):
    table = await deal(2)
    async with hosting(settings(away_after=4), ["game"]) as first:
        await until_away(await connect(first), table.game_id, [0, 1])
    await asyncio.sleep(1.1)  # the outage: longer than a quarter of away_after
    assert await away(await replica(away_after=4), table.game_id) == []


@pytest.mark.slow
async def test_a_redis_that_comes_back_calls_nobody_away(own_redis, replica):
    server = await replica("game", "lobby", redis=own_redis.url, away_after=3)
    player = await server.sign_up()
    game_id = (await player.create_table(seats=2, start=True)).game_id
    await until_away(server, game_id, [0])
    node = own_redis.nodes[0]
    node.kill()
    await node.start()

    async def first_answer():
        with suppress(grpc.aio.AioRpcError):
            return await server.GetView(game_id=game_id)

    await eventually(first_answer)
    await until_away(server, game_id, [])
    await until_away(server, game_id, [0])

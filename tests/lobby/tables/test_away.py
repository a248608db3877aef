"""A table whose host has gone away."""

import asyncio

import pytest

from tests.support.callers import refused


async def shown(stream, check):
    async with asyncio.timeout(30):
        while not ((message := await stream.read()).HasField("table") and check(message.table)):
            pass
    return message.table


@pytest.fixture
async def left(lobbies):
    """A table of four, whose host is away while two guests watch it on different replicas."""
    one, other = await lobbies(away_after=1.5)
    host, second, third = await one.sign_up("Åse"), await other.sign_up("Bjørn"), await one.sign_up("Kari")
    table = await host.create_table(seats=4, private=True)
    streams = []
    for guest in (second, third):
        await guest.JoinTable(code=table.code)
        streams.append(guest.WatchTable(table_id=table.table_id))
    table = await shown(streams[1], lambda table: [seat.away for seat in table.seats] == [1, 0, 0, 0])
    yield table, (host, second, third), streams[1]
    for stream in streams:
        stream.cancel()


async def test_the_next_player_is_host_until_the_host_returns(left):
    table, (host, second, third), stream = left
    assert table.host_player_id == second.id
    with refused("NOT_HOST"):
        await third.AddBot(table_id=table.table_id)
    assert (await second.AddBot(table_id=table.table_id)).table.seats[3].occupant.bot

    assert (await host.get_table(table)).host_player_id == host.id
    await shown(stream, lambda table: table.host_player_id == host.id and not table.seats[0].away)
    with refused("NOT_HOST"):
        await second.ClearSeat(table_id=table.table_id, seat=3)


async def test_the_next_player_may_remove_the_host_and_start(left):
    table, (_, second, _), _ = left
    with refused("INVALID_REQUEST", "your own"):
        await second.ClearSeat(table_id=table.table_id, seat=1)
    assert (await second.ClearSeat(table_id=table.table_id, seat=0)).table.host_player_id == second.id
    assert (await second.StartTable(table_id=table.table_id, fill_with="BOT_LEVEL_EASY")).table.game_id


async def test_a_repeated_start_gives_the_next_player_the_same_game(left):
    table, (_, second, _), _ = left
    first, again = [
        await second.StartTable(table_id=table.table_id, fill_with="BOT_LEVEL_EASY") for _ in "12"
    ]
    assert first.table.game_id == again.table.game_id != ""

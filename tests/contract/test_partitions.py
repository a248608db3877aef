"""A replica hears only of the partitions in which it has watchers, and not of its own appends."""

import asyncio

from femhundre_services.store.redis.keys import partition_of, wake_channel
from femhundre_services.store.shared.games import Append, GameLogs, Head, appended
from tests.support.games import played, setup_of
from tests.support.waiting import eventually


async def listening(store):
    channels = [wake_channel(partition) for partition in range(store.partitions)]
    replies = await store.ask_primaries("EVAL", "return redis.call('PUBSUB', 'SHARDCHANNELS')", 0)
    return {channels.index(channel.decode()) for reply in replies for channel in reply}


def new_game(number):
    setup = setup_of(game_id=f"{number:08x}{'0' * 24}")
    return Append(setup.game_id, Head(), played(setup, moves=0))


async def test_a_replica_listens_to_the_partition_that_it_watches_and_no_other(store, replica, deal):
    writer, watcher = await replica(), await replica()
    table = await deal(2)
    assert await listening(store) == set()
    stream = watcher.WatchGame(game_id=table.game_id)
    while not (await stream.read()).HasField("caught_up"):
        pass
    assert await eventually(lambda: listening(store)) == {partition_of(table.game_id, store.partitions)}
    await table.move(writer, await table.turn(), "draw")
    async with asyncio.timeout(4):  # less than a poll
        while not (await stream.read()).HasField("update"):
            pass
    stream.cancel()


async def test_a_writer_is_not_woken_by_its_own_appends(store):
    own, other = GameLogs(store), GameLogs(store)
    with own.wakeups[0].waiter() as waiter:
        await anext(waiter)  # at once
        await anext(waiter)  # subscribed
        assert await own.append(new_game(0))
        assert await other.append(theirs := new_game(store.partitions))
        assert [game_id for game_id, _ in appended(await anext(waiter))] == [theirs.game_id]


async def test_each_append_of_a_batch_over_many_partitions_gets_its_own_answer(store):
    logs, games = GameLogs(store), [new_game(number) for number in range(2 * store.partitions)]
    assert all(await asyncio.gather(*map(logs.append, games[::3])))
    assert await asyncio.gather(*map(logs.append, games)) == [n % 3 != 0 for n in range(len(games))]

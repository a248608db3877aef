"""A watcher's stream ends, and says why, when its game can no longer be followed."""

import pytest

from femhundre.v1.event_pb2 import Event
from femhundre.v1.log_pb2 import Commit
from femhundre_services.store.redis.keys import partition_of, stream_key, wake_channel
from femhundre_services.store.shared.games import Append, Head
from tests.support.callers import refused
from tests.support.tables import until_caught_up

FROM_A_NEWER_RELEASE = Event.FromString(b"\xba\x3e\x00")  # an empty message in field 999


@pytest.mark.parametrize("finder", ["wake-up", "another call"])
async def test_an_event_of_an_unknown_kind_ends_the_stream_and_is_never_sent(deal, replica, store, finder):
    table, stub = await deal(moves=4), await replica()
    stream = table.watch(stub)
    await until_caught_up(stream)
    head = Head.of(await table.stored())
    commit = Commit(version=head.version + 1, marker=1, events=[FROM_A_NEWER_RELEASE])
    if finder == "wake-up":
        assert await table.logs.append(Append(table.game_id, head, [commit]))
    else:
        key = stream_key(table.game_id, store.partitions)
        await store.call("XADD", key, Head.of(commit).entry_id(), "c", commit.SerializeToString())
        with refused("GAME_UNREADABLE"):
            await table.view(stub)
    with refused("GAME_UNREADABLE", "upgrade femhundre"):
        await stream.read()


@pytest.mark.parametrize(
    ("damage", "reason", "cause"),
    [
        (("DEL",), "HISTORY_CHANGED", "no longer in the store"),
        (("SET", "text"), "GAME_UNREADABLE", "damaged"),
        (("XADD", "999-1", "c", b"\xff"), "GAME_UNREADABLE", "damaged"),
    ],
)
async def test_a_lost_or_damaged_log_ends_the_stream(deal, replica, store, damage, reason, cause):
    table = await deal(moves=4)
    stream = table.watch(await replica())
    await until_caught_up(stream)
    await store.call(damage[0], stream_key(table.game_id, store.partitions), *damage[1:])
    channel = wake_channel(partition_of(table.game_id, store.partitions))
    await store.call("SPUBLISH", channel, f"{table.game_id}999-1")  # sooner than the next poll
    with refused(reason, cause):
        await stream.read()

"""The activity streams follow the games' logs, and a cursor that cannot go on is told so."""

import pytest

from femhundre.v1.activity_records_pb2 import Happening
from femhundre_services.store.redis.keys import ACTIVITY, partition_key, partition_of
from femhundre_services.store.shared.activity import ActivityLog, Cursor, CursorLost
from femhundre_services.store.shared.games import Append, GameLogs, Head
from femhundre_services.store.shared.happenings import record_of
from tests.support.games import GameBuilder


async def add(store, count, partition=0):
    """Entries whose times count up from 0."""
    built = GameBuilder(game_id=f"{partition:08x}{'0' * 24}")
    records = [record_of(built.game._replace(version=version)) for version in range(count)]
    for time, record in enumerate(records):
        record.time = time
    activity = [record.SerializeToString() for record in records]
    assert await GameLogs(store).append(Append(built.id, Head(), activity=activity))


async def test_the_commits_that_end_turns_and_games_have_entries_and_the_others_have_none(
    store, replica, deal
):
    caller, table = await replica(), await deal(2)
    seat = await table.turn()
    await table.move(caller, seat, "draw")
    assert not (await ActivityLog(store).read(None, 10)).entries
    await table.move(caller, seat, f"discard {(await table.stored()).state.hands[seat][0]}")
    for seat in (0, 1):
        await table.act(caller, "Resign", seat)
    records = [entry.record for entry in (await ActivityLog(store).read(None, 10)).entries]
    kinds = [Happening.Name(record.kind).removeprefix("HAPPENING_") for record in records]
    assert kinds[:2] + kinds[-1:] == ["TURN_BEGAN", "SEATS_CHANGED", "GAME_ENDED"]
    assert records[-1].version == (await table.stored()).version


async def test_pages_give_each_entry_once_in_the_order_of_time(store):
    log, cursor, times = ActivityLog(store), None, []
    for partition, count in enumerate((7, 3, 5)):
        await add(store, count, partition)
    for has_more in (True, True, False):
        page = await log.read(cursor and Cursor.parse(str(cursor), store.partitions), 5)
        assert page.has_more == has_more
        cursor, times = page.end, times + [entry.record.time for entry in page.entries]
    assert times == sorted([*range(7), *range(3), *range(5)])
    assert cursor == await log.newest()


async def test_a_stream_is_capped_and_a_cursor_that_has_fallen_off_is_told_so(store):
    log = ActivityLog(store)
    await add(store, 1)
    first = await log.read(None, 1)
    await add(store, 2500)
    assert 2000 <= await store.call("XLEN", partition_key(0, ACTIVITY)) < 2200
    for cursor in (first.start, first.end):
        with pytest.raises(CursorLost):
            await log.read(cursor, 1)
    oldest = await log.read(None, 1)
    assert (await log.read(oldest.start, 1)).entries == oldest.entries != []


async def test_a_cursor_from_a_history_that_was_undone_is_told_so(store):
    log, key = ActivityLog(store), partition_key(0, ACTIVITY)
    await add(store, 2)
    cursor = await log.newest()
    await store.call("DEL", key)
    for _ in range(3):
        with pytest.raises(CursorLost):
            await log.read(cursor, 1)
        await add(store, 1)


async def test_a_damaged_activity_stream_fails_no_move(store, replica, deal):
    caller, table = await replica(), await deal(2)
    await store.call("SET", partition_key(partition_of(table.game_id, store.partitions), ACTIVITY), "damage")
    await table.act(caller, "Resign", 0)
    assert (await table.stored()).state.resigned == {0}

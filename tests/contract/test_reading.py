"""The one reader of a game's commits, and the feed's positions."""

import pytest

from femhundre_log import LogError
from femhundre_services.store.redis.keys import MILESTONE_CHANNEL, partition_key, stream_key
from femhundre_services.store.shared import games
from femhundre_services.store.shared.games import GameLogs, Head
from femhundre_services.store.shared.indexes import milestone_pages
from femhundre_services.store.wakeups import Wakeups
from tests.support.games import played, setup_of, store_game


def events_of(commits):
    return [event for commit in commits for event in commit.events]


async def test_every_way_of_reading_gives_the_same_events_across_pages(store, monkeypatch):
    monkeypatch.setattr(games, "_READ_PAGE", 3)
    logs, commits = GameLogs(store), played(setup := setup_of(), moves=8)
    await store_game(store, commits)
    game_id, known = setup.game_id, Head.of(commits[1])
    assert await logs.read(game_id) == commits
    assert (await logs.read_joined(game_id, Head())).events == events_of(commits)
    joined = await logs.read_joined(game_id, known, until=commits[6].version)
    assert (joined.events, Head.of(joined)) == (events_of(commits[2:7]), Head.of(commits[6]))
    assert not (await logs.read_joined(game_id, Head.of(commits[-1]))).version
    assert await logs.read_joined(game_id, known._replace(marker=known.marker ^ 1)) is None
    assert await logs.read_joined("0" * 32, known) is None


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (("SET", "text"), "does not hold a log"),
        (("XADD", "1-1", "c", b"\xff"), "cannot be decoded"),
        (("XADD", "1-1", "c", b""), "out of order"),
    ],
)
async def test_a_damaged_key_is_an_unreadable_log_to_every_reader(store, damage, cause):
    logs, game_id = GameLogs(store), "0" * 32
    await store.call(damage[0], stream_key(game_id, store.partitions), *damage[1:])
    for read in (logs.read(game_id), logs.page(game_id), logs.read_joined(game_id, Head())):
        with pytest.raises(LogError, match=cause):
            await read


async def test_no_position_in_the_feed_is_given_out_twice(store):
    feed = partition_key(0, "feed")

    async def position_of_new_game(number):
        await store_game(store, played(setup_of(game_id=f"{number:032x}"), moves=0))
        return dict(await anext(milestone_pages(store, 0)))[f"{number:032x}"]

    await store.call("ZADD", feed, 7, "from a store with no counter")
    assert await position_of_new_game(1) == 8
    await store.call("ZADD", feed, 9, "from a replica with no counter")
    assert await position_of_new_game(2) == 10
    await store.call("DEL", feed)
    assert await position_of_new_game(3) == 11


async def test_a_milestone_is_announced_with_its_game(store):
    commits = played(setup := setup_of(), moves=0)
    with Wakeups(store, MILESTONE_CHANNEL, poll_seconds=3600).waiter(setup.game_id) as waiter:
        await anext(waiter)  # at once
        await anext(waiter)  # subscribed
        await store_game(store, commits)
        assert (await anext(waiter)).names == {setup.game_id}

"""The games being played are listed from an index that appends keep."""

import asyncio

import pytest

from femhundre_services.scoring.history import live_games
from femhundre_services.scoring.history.feature import History
from femhundre_services.scoring.sheets.scoreboards import ScoreboardCalls
from femhundre_services.store.redis.keys import partition_key
from femhundre_services.store.shared.indexes import all_open_game_ids
from femhundre_services.store.shared.set_aside import set_aside
from tests.support.games import GameBuilder, add_player
from tests.support.operating import process_on


@pytest.fixture
async def games(store):
    """Newest first. Every tenth has three seats. They crowd two partitions, as chance might."""
    built = [
        GameBuilder(2 + (n % 10 == 0), game_id=f"{n % 2:08x}{n:024x}").begun_ago(1 + n) for n in range(60)
    ]
    await asyncio.gather(*(game.store(store) for game in built))
    return built


async def listed(caller, **fields):
    ids, token = [], ""
    while True:
        page = await caller.ListGames(live=True, page_token=token, **fields)
        ids += [game.setup.game_id for game in page.games]
        if not (token := page.next_page_token):
            return ids


async def test_pages_and_filters_keep_the_order_of_the_starts(games, replica, monkeypatch):
    caller, ids = await replica("scoring"), [game.id for game in games]
    assert await listed(caller, page_size=25) == ids
    since, before = (games[n].commits[0].time for n in (40, 30))
    assert await listed(caller, since=since, before=before, page_size=4) == ids[31:41]
    assert await listed(caller, rated=True) == []
    monkeypatch.setattr(live_games, "_MOST_LOOKED_AT", 5)
    assert len((await caller.ListGames(live=True, seats=3)).games) < 6
    assert await listed(caller, seats=3) == ids[::10]


async def test_a_page_reads_only_its_own_games(games, replica, monkeypatch):
    caller, read, now = await replica("scoring"), [], ScoreboardCalls.now
    monkeypatch.setattr(ScoreboardCalls, "now", lambda self, game: read.append(game) or now(self, game))
    await caller.ListGames(live=True, page_size=2)
    assert read == [game.id for game in games[:3]]


async def test_a_player_s_list_has_what_the_caller_may_learn_of_and_games_resigned(store, replica):
    (ase, token), (bo, _), (kari, _) = [await add_player(store, name) for name in ("Åse", "Bo", "Kari")]
    hidden = GameBuilder([ase, bo], private=True).begun_ago(1)
    resigned = GameBuilder([ase, bo, kari]).begun_ago(2).resign(0)
    for game in hidden, resigned:
        await game.store(store)
    caller = await replica("scoring")
    assert await listed(caller.with_token(token), player_id=ase.player_id) == [hidden.id, resigned.id]
    page = await caller.ListGames(live=True, player_id=ase.player_id, page_size=1)
    assert ([game.setup.game_id for game in page.games], page.next_page_token) == ([resigned.id], "")


async def test_a_game_that_ends_or_is_set_aside_leaves_no_entry(store):
    ended, damaged = GameBuilder(), GameBuilder()
    await ended.store(store)
    await damaged.store(store)
    await ended.abandon().store(store)
    await set_aside(store, damaged.id)
    assert await all_open_game_ids(store) == set()


async def test_the_games_of_an_older_store_are_listed_after_its_upgrade(games, store, replica):
    for partition in range(2):
        assert await store.call("ZREMRANGEBYLEX", partition_key(partition, "open"), "[live:", "(live;")
    await process_on(store).one(History).upgrade()
    assert await listed(await replica("scoring")) == [game.id for game in games]

"""The stored standings: made late, changed, raced, checked and rebuilt."""

import asyncio

import pytest

from femhundre.v1.setup_pb2 import Rules
from femhundre_services.operations.in_process import operator_client
from femhundre_services.runtime import projector
from femhundre_services.scoring.seasons import calls as seasons
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.opening import open_store
from femhundre_services.store.projections.consumer import Consumer
from tests.scoring.seasons.results import add_result, create, standings
from tests.support import operating
from tests.support.archiving import is_in_redis, move_all
from tests.support.callers import refused
from tests.support.games import GameBuilder, store_ended_game
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def short_polls(monkeypatch):
    monkeypatch.setattr(projector, "_POLL_SECONDS", 0.05)


async def stored_keys(store):
    return {key.decode() for key in await store.call("KEYS", "*:season:*")}


async def test_a_season_counts_games_that_were_archived_before_it_was_made(redis_url, tmp_path, people):
    built = GameBuilder(people, rules=Rules(target=50)).play()
    async with open_store(redis_url, archive=f"sqlite:///{tmp_path}/archive.sqlite", timeout=10) as store:
        state = (await store_ended_game(store, built.commits)).state
        await move_all(store)
        assert not await is_in_redis(store, built.id)
        operator = operator_client(operating.process_on(store))
        season = await operator.admin.create_season("All", "2000-01-01", "2200-01-01")
        lines = [line async for line in operator.season_standings(season.season_id)]
    assert {line.name: (line.wins, line.points) for line in lines} == {
        who.name: (seat in state.ended.winners, state.totals[seat]) for seat, who in enumerate(people)
    }


async def test_the_projector_follows_a_season_unasked_and_stores_no_name(admin, store, people):
    season = await create(admin)
    await add_result(store, (people[0], 500), (people[1], 0))
    await eventually(Standings(store, season).lines)
    assert b"Kari" not in repr(await store.call("HGETALL", Standings(store, season).keys[0])).encode()
    await operating.rename(store, people[0].player_id, "Karianne")
    assert (await standings(admin, season))[0][1] == "Karianne"


async def test_readers_and_replicas_that_race_count_each_game_once(admin, store, people, replica):
    await asyncio.gather(*(add_result(store, (people[0], 3), (people[1], 1)) for _ in range(250)))
    callers = [admin, await replica("scoring")] * 2
    season = await create(admin)
    for lines in await asyncio.gather(*(standings(caller, season) for caller in callers)):
        assert lines == [(1, "Kari", 250, 750, 250), (2, "Ola", 0, 250, 250)]


async def test_standings_that_are_partly_counted_are_never_shown(admin, store, people, monkeypatch):
    await add_result(store, (people[0], 500), (people[1], 0))
    go_on, project = asyncio.Event(), Standings.project

    async def slowly(*arguments):
        await go_on.wait()
        return await project(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Standings, "project", slowly)
        patch.setattr(seasons, "_COUNTING_SECONDS", 0.05)
        season = await create(admin)
        for call in (admin.ListSeasonStandings, admin.DownloadSeason):
            with refused("SEASON_BEING_COUNTED"):
                await call(season_id=season.season_id)
    go_on.set()
    assert len(await standings(admin, season)) == 2


async def test_a_change_recounts_and_leaves_no_old_standings_behind(admin, store, people):
    await add_result(store, (people[0], 1), (people[1], 0))
    await add_result(store, (people[0], 10), (people[1], 0), at="2026-12-01T12:00Z")
    before = await create(admin)
    assert (await standings(admin, before))[0][3] == 1
    after = (await admin.UpdateSeason(season_id=before.season_id, last_day="2026-12-01")).season
    assert (await standings(admin, after))[0][3] == 11
    await Consumer(late := Standings(store, before)).catch_up()
    assert not await late.lines(), "a replica that was late"

    async def only_stored(keys):
        return await stored_keys(store) == keys

    await eventually(lambda: only_stored(set(Standings(store, after).keys)))
    await admin.DeleteSeason(season_id=after.season_id)
    await eventually(lambda: only_stored(set()))


@pytest.mark.parametrize("damage", ["tally", "rank", "missing line"])
async def test_a_check_finds_damaged_standings_and_a_rebuild_mends_them(admin, store, people, damage):
    await add_result(store, (people[0], 500), (people[1], 7))
    right = await standings(admin, season := await create(admin))
    assert not (await operating.check(store)).differences
    (tallies, ranking), ola = Standings(store, season).keys, people[1].player_id
    commands = {
        "tally": ("HSET", tallies, ola, b"\x08\x09"),
        "rank": ("ZADD", ranking, -(2**40), ola),
        "missing line": ("ZREM", ranking, ola),
    }
    await store.call(*commands[damage])
    assert await standings(admin, season) != right
    (found,) = (await operating.check(store)).differences.first
    assert (found.kind, found.id) == ("season", season.season_id)
    await operating.rebuild(store)
    assert await standings(admin, season) == right
    assert not (await operating.check(store)).differences


async def test_a_watcher_gets_heartbeats_while_a_season_is_counted_and_then_new_names(
    admin, store, people, replica, monkeypatch
):
    season = await create(admin)
    await add_result(store, (people[0], 500), (people[1], 0))
    monkeypatch.setattr(seasons, "_SECONDS_BETWEEN_READS", 0.01)
    monkeypatch.setattr(seasons, "_COUNTING_SECONDS", 0)
    watch = (await replica("scoring", heartbeat=0.05)).WatchSeasonStandings(
        season_id=season.season_id, page_size=1
    )
    assert not (await watch.read()).HasField("page")
    monkeypatch.setattr(seasons, "_COUNTING_SECONDS", 3)

    async def next_names():
        return [line.name for line in (await watch.read()).page.standings]

    assert await eventually(next_names) == ["Kari"]
    await operating.rename(store, people[0].player_id, "Karianne")
    assert await eventually(next_names) == ["Karianne"]
    watch.cancel()

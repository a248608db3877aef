import asyncio
import json
import sys
from asyncio.subprocess import PIPE

import pytest

from femhundre.v1.projection_pb2 import ScoreSheet, Tally
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.scoring.ratings.tallies import KEYS
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.archive.schema import GAMES, RESULTS, SEATS
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import open_store
from femhundre_services.store.projections import consumer
from femhundre_services.store.projections.projection import CHECKPOINT_FIELD
from femhundre_services.store.redis.keys import partition_of, stream_key
from femhundre_services.store.shared.games import Append, GameLogs, Head
from femhundre_services.store.shared.results import RECORDED_KEY
from tests.scoring.club import caught_up, everything, game, members, scoreboard, season, stats
from tests.support.archiving import sql
from tests.support.children import killed_at_the_end
from tests.support.games import GameBuilder, store_ended_game, store_game
from tests.support.operating import check, process_on, rebuild
from tests.support.relay import Relay

TALLIES, LEADERBOARD = KEYS


async def drafts(store):
    return await store.call("KEYS", "*:draft:*")


async def femhundre_rebuild(*arguments):
    command = (sys.executable, "-m", "femhundre_services", "rebuild", *arguments)
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


async def change(store, key, field, kind, doctor):
    message = kind.FromString(await store.call("HGET", key, field))
    doctor(message)
    await store.call("HSET", key, field, message.SerializeToString())


# Each is given the store, a game's hash and id, and a player's id.
DAMAGE = {
    "a total": lambda s, key, game_id, _: change(
        s, key, game_id, ScoreSheet, lambda m: m.scoreboard.totals.append(1)
    ),
    "a lost sheet": lambda s, key, game_id, _: s.call("HDEL", key, game_id),
    "a garbled sheet": lambda s, key, game_id, _: s.call("HSET", key, game_id, b"\xff"),
    "a feed's checkpoint": lambda s, key, *_: s.call("HSET", key, CHECKPOINT_FIELD, "999@"),
    "a tally": lambda s, _, __, player: change(s, TALLIES, player, Tally, lambda m: m.ClearField("rounds")),
    "a lost tally": lambda s, _, __, player: s.call("HDEL", TALLIES, player),
    "a rank": lambda s, _, __, player: s.call("ZINCRBY", LEADERBOARD, 1e-9, player),
    "a lost leaderboard": lambda s, *_: s.call("DEL", LEADERBOARD),
    "a history": lambda s, _, __, player: sql(s, SEATS.delete().where(SEATS.c.player_id == player)),
    "a place in the listing": lambda s, _, game_id, __: sql(s, GAMES.update().values(end_time=1)),
    "a lost row": lambda s, _, game_id, __: sql(s, GAMES.delete().where(GAMES.c.game_id == game_id)),
    "a result's copy": lambda s, *_: sql(s, RESULTS.update().values(value=b"oops")),
    "the archive's checkpoint": lambda s, *_: s.call("HSET", RECORDED_KEY, CHECKPOINT_FIELD, "999@"),
    "the results' checkpoint": lambda s, *_: s.call("HSET", TALLIES, CHECKPOINT_FIELD, "999@"),
}


async def test_a_rebuild_gives_what_the_service_did_bit_for_bit(store, scoring):
    players = await members(store)
    games = [*await season(store, players, 30), await store_game(store, game(players[:2])[:40])]
    await caught_up(store)
    before = await everything(scoring, players, games)
    outcome = await rebuild(store)
    assert (outcome.games, outcome.results, len(outcome.unreadable)) == (31, 30, 0)
    assert await everything(scoring, players, games) == before
    assert not await drafts(store)
    assert [await store.call("TTL", key) for key in KEYS] == [-1, -1]


async def test_games_that_ended_early_check_and_rebuild_alike(store, scoring):
    players, games = await members(store, 3), []
    for number in range(8):
        built = GameBuilder(players[: 2 + number % 2], number, rated=True, origin=ORIGIN_MATCH).play(
            3 * number
        )
        for seat in range(1, built.game.state.seats):
            built = built if built.game.state.ended else built.resign(seat)
        games.append(await store_ended_game(store, built.commits))
    assert {ended.state.ended.reason.name for ended in games} == {"CALLED_OFF", "OTHERS_RESIGNED"}
    await caught_up(store)
    before = await everything(scoring, players, games)
    assert len((await check(store)).differences) == 0
    await rebuild(store)
    assert await everything(scoring, players, games) == before


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.slow
async def test_a_check_finds_damage_and_a_rebuild_mends_it(store, stalled, damage):
    players = await members(store, 3)
    games = await season(store, players, 4)
    await rebuild(store)
    before = await everything(stalled, players, games)
    assert len((await check(store)).differences) == 0
    game_id = games[0].setup.game_id
    (key,) = Sheets(GameLogs(store), partition_of(game_id, store.partitions)).keys
    await DAMAGE[damage](store, key, game_id, players[0].player_id)
    assert (await check(store)).differences
    assert (await check(store)).differences, "a check must mend nothing"
    await rebuild(store)
    assert len((await check(store)).differences) == 0
    assert await everything(stalled, players, games) == before
    assert not await drafts(store)


@pytest.mark.parametrize("command", [("SET", TALLIES, "text"), ("HSET", TALLIES, CHECKPOINT_FIELD, "x")])
async def test_a_live_key_that_makes_no_sense_stops_a_check_clearly_and_not_a_rebuild(store, command):
    await season(store, await members(store), 2)
    await store.call(*command)
    with pytest.raises(OperatorError):
        await check(store)
    await rebuild(store)
    assert await projection_lag(process_on(store)) == 0


async def test_lag_is_no_difference(store):
    players, commits = await members(store), game()
    await season(store, players, 3)
    going = await store_game(store, commits[:20])
    await rebuild(store)
    await store_game(store, commits[20:], going)
    await season(store, players, 3, seed=1)
    assert len((await check(store)).differences) == 0
    assert await projection_lag(process_on(store)) == 7


@pytest.mark.slow
async def test_play_and_reads_go_on_through_two_rebuilds_and_a_check_at_once(store, scoring):
    players = await members(store, 2)
    games = [await store_ended_game(store, game(players, rated=True)) for _ in range(20)]
    await caught_up(store)
    first, counts = await scoreboard(scoring, games[0].setup.game_id), []
    running = asyncio.gather(rebuild(store), rebuild(store), check(store))
    while not running.done():
        games.append(await store_ended_game(store, game(players, rated=True)))
        counts.append((await stats(scoring, players[0])).games)
        assert await scoreboard(scoring, games[0].setup.game_id) == first
    assert not any(outcome.differences or outcome.unreadable for outcome in await running)
    assert counts == sorted(counts)
    assert counts[0] >= 20
    await caught_up(store)
    assert (await stats(scoring, players[0])).rating.games == len(games)
    assert len((await check(store)).differences) == 0
    assert not await drafts(store)


@pytest.mark.slow
async def test_a_killed_rebuild_changes_no_answer_and_its_draft_expires(store, redis_url, scoring):
    players = await members(store)
    games = [*await season(store, players, 5), await store_game(store, game(game_id="0" * 32))]
    await caught_up(store)
    before = await everything(scoring, players, games)
    async with Relay(redis_url) as relay:
        switching = await relay.lose_script(store, consumer._SWITCH, after_commit=False)
        async with killed_at_the_end("rebuild", "--redis", relay.url):
            await switching.done.wait()
    (left,) = await drafts(store)
    assert 0 < await store.call("TTL", left) <= 300
    assert await everything(scoring, players, games) == before
    await rebuild(store)
    assert await everything(scoring, players, games) == before


async def test_an_unreadable_game_is_reported_and_the_others_are_rebuilt(store, redis_url):
    bad, good = [await store_game(store, game(game_id=f"{number:032}")) for number in range(2)]
    await store.call("XADD", stream_key(bad.setup.game_id, store.partitions), "9999-1", "c", b"\xff")
    status, out, err = await femhundre_rebuild("--redis", redis_url)
    assert status == 1
    assert f"Unreadable: game {bad.setup.game_id}: a stored commit cannot be decoded" in err.splitlines()
    assert out.startswith("Rebuilt from 2 games and 0 results")
    assert await store.call("HEXISTS", *Sheets(GameLogs(store), 0).keys, good.setup.game_id)
    assert [problem.id for problem in (await check(store)).unreadable.first] == [bad.setup.game_id]


@pytest.mark.slow
async def test_the_command_checks_and_mends_a_data_folder_with_no_service_running(tmp_path):
    with local_redis(tmp_path) as url:
        async with open_store(url, archive=local_archive(tmp_path), timeout=10) as store:
            (ended,) = await season(store, await members(store), 1)
            await rebuild(store)
            await store.call("ZINCRBY", LEADERBOARD, 1, ended.setup.seats[0].player_id)
    status, out, _ = await femhundre_rebuild("--check", "--json", "--data", str(tmp_path))
    assert status == 1
    assert [found["id"] for found in json.loads(out)["differences"]] == [ended.setup.seats[0].player_id]
    status, out, _ = await femhundre_rebuild("--json", "--data", str(tmp_path))
    assert (status, json.loads(out)["games"], json.loads(out)["results"]) == (0, 1, 1)
    status, out, _ = await femhundre_rebuild("--check", "--data", str(tmp_path))
    assert (status, out.endswith("No differences.\n")) == (0, True)


async def test_a_rebuild_brings_back_results_that_were_lost(store, stalled):
    players = await members(store, 3)
    games = await season(store, players, 4)
    pending = await store_game(store, game(players[:2]))
    await rebuild(store)
    before = await everything(stalled, players, games)
    assert not (await check(store)).differences, "a result that is still on its way is no loss"
    for ended in games:
        await GameLogs(store).append(Append(ended.setup.game_id, Head(ended.version, ended.marker), due=0))
    await store.call("DEL", *await store.call("KEYS", "fh:{results}:*"))
    found = {problem.id for problem in (await check(store)).differences.first}
    assert found >= {ended.setup.game_id for ended in games}
    assert pending.setup.game_id not in found
    await rebuild(store)
    assert len((await check(store)).differences) == 0
    counted = [(await stats(stalled, player)).games for player in players]
    assert counted == [player_stats.games for player_stats, _ in before[1]]

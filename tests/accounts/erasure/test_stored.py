"""What an erasure leaves in the store and its files, also when it meets a race, a crash or damage."""

import asyncio
import json
import sqlite3
import sys
from contextlib import closing
from functools import partial
from subprocess import PIPE

import pytest

from femhundre.v1.log_pb2 import Commit, Match
from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.accounts.erasure import erasing
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store import rewriting as streams
from femhundre_services.store.archive import log_rows, result_rows
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.projections.consumer import Consumer, read_batches
from femhundre_services.store.redis.keys import partition_of, stream_key
from femhundre_services.store.shared import set_aside
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.matches import MATCHES_KEY
from femhundre_services.store.shared.player_log import PLAYERS_KEY
from femhundre_services.store.shared.players import Players
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog
from femhundre_services.store.shared.scrubbing import scrub_record, scrub_result
from tests.support import operating
from tests.support.erasing import NAMES, erase, player_with_a_past
from tests.support.games import GameBuilder, add_player, player_records, setup_of
from tests.support.operating import check
from tests.support.traces import backup_text, change_archived, compressed_in, files_with, keys_with


def eraser(store):
    return erasing.Eraser(operating.process_on(store))


async def traces(store, folder, names=NAMES):
    return await keys_with(store, names) | files_with(folder, names) | compressed_in(folder, names)


async def test_no_byte_of_a_name_is_left_and_all_else_is_as_it_was(store, own_redis, femhundre, tmp_path):
    past, logs = await player_with_a_past(store), GameLogs(store)
    await operating.ban(store, past.id, f"{NAMES[0]} was rude")
    match = Match(setup=setup_of([past.player, *past.others]))
    await store.call(
        "XDEL", MATCHES_KEY, await store.call("XADD", MATCHES_KEY, "*", "m", match.SerializeToString())
    )
    await store.call("XADD", MATCHES_KEY, "*", "m", match.SerializeToString())
    await store.call("XDEL", RESULTS_KEY, await store.call("XADD", RESULTS_KEY, "7-0", "r", ""))
    await own_redis.nodes[0].ask("SAVE")
    others = [other.player_id for other in past.others]
    ratings = await Tallies(store).read(others)
    assert {"dump.rdb", "archive.sqlite-wal", PLAYERS_KEY, RESULTS_KEY} <= await traces(store, tmp_path)

    assert "is erased" in await femhundre("players", "erase", NAMES[1], "--yes")

    assert await traces(store, tmp_path) == set()
    for game in (past.archived, past.ended, past.live, past.resigned):
        first, *rest = await logs.read(game.id)
        assert [seat.name for seat in fold([first]).setup.seats] == ["(erased)", "Ola", "Per"]
        assert first.marker == game.commits[0].marker
        assert rest[: len(game.commits) - 1] == game.commits[1:]
    for game_id in (past.live.id, match.setup.game_id):
        state = fold(await logs.read(game_id)).state
        assert state.resigned == {0}
        assert not state.ended
    assert await Tallies(store).read(others) == ratings
    assert ratings[0].rating.games == 2
    outcome = await check(store)
    assert not outcome.differences
    assert not outcome.unreadable
    (tmp_path / "backup").write_text(await backup_text(store))
    assert not files_with(tmp_path, NAMES)
    await femhundre("verify", tmp_path / "backup")
    await ResultLog(store).add(result_of(GameBuilder(2).abandon().game))
    assert await ResultLog(store).last_position() == 8


@pytest.mark.slow
async def test_the_command_prints_only_json_when_asked_to(store, redis_url, archive_url):
    player, _ = await add_player(store)
    command = ["players", "erase", player.player_id, "--yes", "--json", "--redis", redis_url]
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "femhundre_services", *command, "--archive", archive_url, stdout=PIPE
    )
    output, _ = await process.communicate()
    assert json.loads(output) == {"player_id": player.player_id, "finished": True, "warnings": []}


async def test_a_namesake_keeps_the_name(store, femhundre):
    past = await player_with_a_past(store)
    namesake, _ = await add_player(store, NAMES[1])
    shared = GameBuilder([past.player, namesake]).play(5)
    await shared.store(store)
    assert "2 players are called" in await femhundre("players", "erase", NAMES[1], "--yes", status=1)
    assert "--yes" in await femhundre("players", "erase", past.id, status=1)
    assert not await Players(store).erased_ids()
    for _ in range(2):
        assert "is erased" in await femhundre("players", "erase", past.id, "--yes")
    seats = fold(await GameLogs(store).read(shared.id)).setup.seats
    assert [seat.name for seat in seats] == ["(erased)", NAMES[1]]
    assert (await Players(store).get_many([namesake.player_id]))[0].name == NAMES[1]
    for command in (["rename", past.id, "Back"], ["link", past.id], ["token", past.id]):
        assert "erased" in await femhundre("players", *command, status=1)
    assert past.id not in await femhundre("players", "list")


async def test_work_that_began_before_an_erasure_cannot_bring_a_name_back(store, tmp_path):
    past = await player_with_a_past(store)
    late = GameBuilder([past.player, *past.others]).play(5)
    await late.store(store)
    sheets = Sheets(GameLogs(store), partition_of(late.id, store.partitions))
    has_read, is_erased = asyncio.Event(), asyncio.Event()

    async def score_slowly(entries):
        changes = await Sheets.project(sheets, entries)
        has_read.set()
        await is_erased.wait()
        return changes

    sheets.project = score_slowly
    scoring = asyncio.create_task(Consumer(sheets).consume(*await read_batches([sheets])))
    await has_read.wait()
    await erase(store, past.id)
    is_erased.set()
    await scoring
    assert await ResultLog(store).add(result_of(past.live.abandon().game))
    for position, game in enumerate((past.archived, past.ended), 1):
        logs = {game.id: [commit.SerializeToString() for commit in game.commits]}
        await store.archive.run(partial(log_rows.put_logs, logs=logs))
        results = {position: result_of(game.game).SerializeToString()}
        await store.archive.run(partial(result_rows.record, entries=results))
    assert await traces(store, tmp_path) == set()


async def test_a_long_log_is_rewritten_while_it_grows(store, monkeypatch):
    monkeypatch.setattr(streams, "PAGE", 2)
    players = [(await add_player(store, f"Name {n}"))[0].player_id for n in range(20)]
    rewrites = [
        asyncio.create_task(streams.rewrite_stream(store, PLAYERS_KEY, [players[n]], scrub_record))
        for n in (3, 17)
    ]
    while not all(rewrite.done() for rewrite in rewrites):
        players.append((await add_player(store))[0].player_id)
    outcomes = await asyncio.gather(*rewrites, return_exceptions=True)
    records = [record async for record in player_records(store)]
    assert [record.player_id for record in records] == players
    assert len(players) > 20
    assert [records[n].account.erased for n in (3, 17)] == [outcome is True for outcome in outcomes]
    assert True in outcomes
    assert not await store.call("KEYS", "*rewrite*")


@pytest.mark.slow
async def test_a_crash_before_any_write_is_finished_later(store, tmp_path, monkeypatch):
    """Each attempt gets one script further than the last, and then loses Redis."""
    past, run = await player_with_a_past(store), store.run
    await operating.erase(store, past.id)

    async def failing_run(script, *arguments, **options):
        nonlocal left
        left -= script.writes
        if left < 0:
            raise StoreUnavailable("cut off")
        return await run(script, *arguments, **options)

    monkeypatch.setattr(store, "run", failing_run)
    for attempts in range(200):
        left = attempts
        try:
            await eraser(store).finish_all()
            break
        except StoreUnavailable:
            assert not (await eraser(store).progress(past.id)).finished
    monkeypatch.setattr(store, "run", run)
    assert attempts > 10
    assert (await eraser(store).progress(past.id)).finished
    assert await traces(store, tmp_path) == set()
    assert not (await check(store)).differences


@pytest.mark.slow
async def test_an_erasure_waits_for_the_archive_and_says_why(store, tmp_path):
    past = await player_with_a_past(store)
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM logs").fetchone()
        with pytest.raises(ArchiveUnavailable):
            await erase(store, past.id)
    erasure = await eraser(store).progress(past.id)
    assert not erasure.finished
    assert "Another program is reading" in erasure.warnings[0]
    assert fold(await GameLogs(store).read(past.live.id)).state.resigned == {0}
    assert not (await erase(store, past.id)).warnings
    assert await traces(store, tmp_path) == set()


async def test_a_redis_that_refuses_to_rewrite_its_files_is_reported(store, own_redis):
    past = await player_with_a_past(store)
    await own_redis.nodes[0].ask("ACL", "SETUSER", "default", "-bgrewriteaof", "-config")
    erasure = await erase(store, past.id)
    assert erasure.finished
    assert "may still hold the names" in erasure.warnings[0]
    assert not await keys_with(store, NAMES)


async def test_damaged_games_lose_the_name_and_stay_damaged(store, tmp_path):
    past, key = await player_with_a_past(store), stream_key("ab" * 16, store.partitions)
    first = past.live.commits[0]
    await store.call("XADD", key, f"{first.version}-{first.marker}", "c", first.SerializeToString()[:-3])
    change_archived(tmp_path, past.archived.id, lambda stored: stored[:-40] + b"\xff" * 40)
    await erase(store, past.id)
    assert await traces(store, tmp_path) == set()
    assert key in await keys_with(store, ["Ola"])
    for game_id in ("ab" * 16, past.archived.id):
        with pytest.raises(LogError):
            await GameLogs(store).read(game_id)


async def test_a_game_and_a_result_that_are_set_aside_lose_the_name(store, tmp_path):
    """Redis keeps the bytes of the result's deleted entry for as long as its neighbours stay."""
    player, _ = await add_player(store, NAMES[0])
    game = GameBuilder([player, (await add_player(store))[0]]).abandon()
    await game.store(store)
    for each in (game, GameBuilder(2).abandon()):
        await ResultLog(store).add(result_of(each.game))
    assert await set_aside.set_aside(store, game.id)
    assert await set_aside.set_result_aside(store, 1, [game.id])
    assert {set_aside.KEPT_RESULTS, set_aside.kept_key(store, game.id)} <= await traces(store, tmp_path)
    await erase(store, player.player_id)
    assert await traces(store, tmp_path) == set()


async def test_a_player_named_by_an_erased_id_is_left_alone(store):
    erased, _ = await add_player(store)
    game = GameBuilder([(await add_player(store, name))[0] for name in (erased.player_id, "Ola")])
    await game.store(store)
    await erase(store, erased.player_id)
    assert list(map(Commit.FromString, await GameLogs(store).serialised(game.id))) == game.commits


async def test_backups_from_before_during_and_after_leave_the_player_erased(
    store, own_redis, femhundre, tmp_path_factory
):
    past, files = await player_with_a_past(store), tmp_path_factory.mktemp("backups")
    (files / "before").write_text(await backup_text(store))
    await operating.erase(store, past.id)
    await streams.rewrite_stream(store, RESULTS_KEY, [past.id], scrub_result)
    (files / "during").write_text(await backup_text(store))
    await erase(store, past.id)
    (files / "after").write_text(await backup_text(store))
    await femhundre("import", files / "before")
    assert not await keys_with(store, NAMES)
    for name in ("during", "after"):
        await own_redis.empty()
        await femhundre("import", files / name, archive=f"sqlite:///{files / name}.sqlite")
        assert await Players(store).erased_ids() == {past.id}
        store.archive = None
        await eraser(store).finish_all()
        assert not await keys_with(store, NAMES)
        assert fold(await GameLogs(store).read(past.live.id)).state.resigned == {0}

"""Redis and the archive of different ages, and a restore that replaces both."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete
from structlog.testing import capture_logs

from femhundre.v1.setup_pb2 import Rules
from femhundre_log.table.result import result_of
from femhundre_services.operations.in_process import operator_client
from femhundre_services.status.feature import read_status
from femhundre_services.store.archive.schema import GAMES, LOGS, METADATA, SEATS
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.client.seating import run
from tests.scoring.club import members
from tests.support.archiving import ended_games, move_all, on_both, sql
from tests.support.games import GameBuilder, store_game
from tests.support.operating import process_on
from tests.support.waiting import eventually


async def result_ids(store):
    return [result.setup.game_id for _, result in await ResultLog(store).page(0, 99)]


async def snapshot(store):
    """Gives a function that puts Redis back to how it is now."""
    dumps = {key: await store.call("DUMP", key) for key in await store.call("KEYS", "*")}

    async def go_back():
        await store.call("FLUSHALL")
        for key, value in dumps.items():
            await store.call("RESTORE", key, 0, value)

    return go_back


async def errors_at_start(host):
    with capture_logs() as logs:
        await host("game")
    return " ".join(entry["event"] for entry in logs if entry["log_level"] == "error")


@on_both
async def test_games_that_the_archive_lacks_are_named_and_an_import_fills_them_in(
    store, host, femhundre, tmp_path
):
    games = await ended_games(store, 3)
    _, lost, damaged = games
    await move_all(store)
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    rows = await store.archive.run(lambda connection: connection.execute(GAMES.select()).all())

    def spoil(connection):
        for table in (GAMES, SEATS, LOGS):
            connection.execute(delete(table).where(table.c.game_id == lost))
        connection.execute(LOGS.update().where(LOGS.c.game_id == damaged).values(commits=b"oops"))

    await store.archive.run(spoil)
    said = f"The archive is older than Redis, and lacks 1 game ({lost})"
    assert said in await errors_at_start(host)
    assert f"PROBLEM  {said}" in await femhundre("status", status=1)
    await femhundre("export", "--all", status=1)

    assert "Games: 2 loaded, 1 already there" in await femhundre("import", file)
    assert {game_id: await GameLogs(store).read(game_id) for game_id in games} == games
    assert set(await store.archive.run(lambda connection: connection.execute(GAMES.select()).all())) == set(
        rows
    )
    assert (await read_status(process_on(store))).damage == []


async def test_a_young_archive_that_is_copied_without_its_write_ahead_log_is_filled_in(
    store, femhundre, tmp_path
):
    await ended_games(store, 2)
    await move_all(store)
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    # In another process, since closing the file here would drop SQLite's locks on it.
    await run("cp", store.archive.file, copy := tmp_path / "copy.sqlite")
    assert "lacks 2 games" in await femhundre("status", archive=f"sqlite:///{copy}", status=1)
    assert "Games: 2 loaded" in await femhundre("import", file, archive=f"sqlite:///{copy}")


@on_both
async def test_an_older_redis_is_named_and_its_backup_has_the_archives_games(
    store, host, femhundre, tmp_path
):
    await ended_games(store, 1)
    await move_all(store)
    begun = GameBuilder(2, 7, rules=Rules(target=50)).play(5)
    before = list(begun.commits)
    game = await store_game(store, before)
    go_back = await snapshot(store)
    await ResultLog(store).add(result_of(await store_game(store, begun.play().commits[len(before) :], game)))
    await ended_games(store, 1)
    await move_all(store)
    await femhundre("export", "--all", "-o", whole := tmp_path / "whole.jsonl")
    await go_back()

    said = "Redis is older than the archive, and has no result of 2 games"
    file = tmp_path / "now.jsonl"
    assert said in await femhundre("export", "--all", "-o", file, status=1)
    await femhundre("compare", file, whole)
    assert "PARTIAL. Redis was older than the archive" in await femhundre("verify", file)
    assert json.loads(await femhundre("verify", file, "--json"))["games_ahead_of_redis"] == 2
    assert "PARTIAL" not in await femhundre("verify", whole)
    assert f"PROBLEM  {said}" in await femhundre("status", status=1)
    assert said in await errors_at_start(host)
    assert await GameLogs(store).read(begun.id) == begun.commits
    await eventually(lambda: ResultLog(store).has(begun.id))


async def test_a_game_that_is_moving_or_set_aside_is_no_mismatch(store, femhundre):
    await ended_games(store, 1)
    await move_all(store)
    await store.archive.run(lambda connection: connection.execute(LOGS.update().values(commits=b"oops")))
    await femhundre("set-aside", (await result_ids(store))[0])
    await ended_games(store, 1)
    go_back = await snapshot(store)
    await move_all(store)
    await go_back()
    assert (await read_status(process_on(store))).damage == []


@on_both
async def test_a_restore_sets_the_archive_aside_too(store, redis_url, archive_url, femhundre, tmp_path):
    first = await ended_games(store, 1)
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    both = first | await ended_games(store, 1)
    await move_all(store)
    store.archive.close()

    aside = Path(
        json.loads(await femhundre("restore", file, "--aside", tmp_path / "aside", "--json"))["aside"]
    )
    with closing(sqlite3.connect(aside / "archive.sqlite")) as copy:
        assert {game_id for (game_id,) in copy.execute("SELECT game_id FROM logs")} == both.keys()
    for games, next_file in ((first, aside / "backup.jsonl.gz"), (both, file)):
        await femhundre("archive")
        async with open_store(redis_url, archive=archive_url, timeout=10) as restored:
            assert {each: await GameLogs(restored).read(each) for each in await result_ids(restored)} == games
            assert (await read_status(process_on(restored))).damage == []
        await femhundre("restore", next_file, "--aside", tmp_path / "aside")


async def test_a_restore_needs_no_archive_that_can_be_opened(store, redis_url, femhundre, tmp_path):
    games = await ended_games(store, 1)
    await move_all(store)
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    store.archive.close()
    store.archive.file.write_text(spoilt := "No database. " * 100)
    await femhundre("restore", file, "--aside", tmp_path / "replaced", archive=None)
    assert [copy.read_text() for copy in tmp_path.glob("replaced/*/archive.sqlite")] == [spoilt]
    await femhundre("archive")
    async with open_store(redis_url, timeout=10) as restored:
        assert await result_ids(restored) == list(games)


@on_both
async def test_an_import_gives_an_older_archive_its_history_back_and_counts_nothing_twice(
    store, femhundre, tmp_path
):
    players, admin = await members(store, 3), operator_client(process_on(store)).admin

    async def evening(name):
        await ended_games(store, 3, players, rated=True)
        await admin.rename(players[0].player_id, name)
        await femhundre("archive")

    await evening("Kari")
    tables = {table: await sql(store, table.select()) for table in METADATA.sorted_tables}
    await evening("Kari N")
    await femhundre("rebuild")
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    for table, rows in tables.items():
        await sql(store, table.delete())
        for row in rows:
            await sql(store, table.insert().values(row._mapping))
    (later,) = await ended_games(store, 1, players, rated=True)
    await femhundre("archive")

    said = "lacks 3 games and 1 old player record and 1 audit record"
    assert said in await femhundre("status", status=1)
    assert said in await femhundre("rebuild", status=1)
    await femhundre("import", file)
    assert (await read_status(process_on(store))).damage == []
    assert (await result_ids(store))[6:] == [later]
    await femhundre("rebuild", "--check")
    now = (await femhundre("export", "--all")).splitlines()
    assert set(file.read_text().splitlines()[:-1]) <= set(now)


@on_both
async def test_a_position_that_an_older_redis_gives_out_again_costs_no_game(store, femhundre):
    await ended_games(store, 1)
    await move_all(store)
    go_back = await snapshot(store)
    (forgotten,) = await ended_games(store, 1)
    await move_all(store)
    await go_back()
    (new,) = await ended_games(store, 1)
    await move_all(store)
    assert (await result_ids(store))[1:] == [new]
    assert f"has no result of 1 game ({forgotten})" in await femhundre("status", status=1)
    await femhundre("rebuild")
    assert await GameLogs(store).read(forgotten)

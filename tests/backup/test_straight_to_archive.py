"""An import's ended games go straight to the archive, and count only once their file has proved whole."""

import asyncio
import gzip
import os
import secrets
import subprocess
import sys
import threading
from functools import partial

import pytest
from sqlalchemy import delete, select

from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.game.importing.loading import GameImport
from femhundre_services.operations.backup import lines, restoring
from femhundre_services.store import spool
from femhundre_services.store.archive.schema import LOGS, UNLISTED
from femhundre_services.store.opening import open_store, used_memory
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.lost_results import LostResults
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside
from tests.backup.test_backup import id_of, result_ids
from tests.log.logs import records_of, resealed, text_of
from tests.support.archiving import move_all, reopen_archive, sql, wipe
from tests.support.games import GameBuilder, add_player, played, store_ended_game, store_game

GAMES = 500


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for module in (spool, lines):
        monkeypatch.setattr(module, "GAMES_AT_ONCE", 2)


@pytest.fixture
async def games(store):
    """Three rated games, whose results are not in the order of their ends."""
    seats = [(await add_player(store, name))[0] for name in ("Åse", "Bo")]
    games = [GameBuilder(seats, seed, rated=True).play(8).resign(0).commits for seed in range(3)][::-1]
    for commits in games:
        await store_ended_game(store, commits)
    return games


@pytest.fixture
async def saved(games, femhundre, redis_url):
    """The text of a backup of `games`, after which the store was lost."""
    text = (await femhundre("export", "--all")).stdout
    wipe(redis_url)
    return text


async def test_ended_games_pass_neither_through_redis_nor_through_the_spool(
    games, saved, store, femhundre, monkeypatch
):
    load, spooled = GameImport.load, []

    def look_and_load(self):
        spooled.extend(self._loading.spool._execute("SELECT log FROM games"))
        return load(self)

    monkeypatch.setattr(GameImport, "load", look_and_load)
    for said in ("Games: 3 loaded", "Games: 0 loaded, 3 already there"):
        assert said in (await femhundre("import", "-", input=saved)).stdout
    assert spooled == [(None,)] * 6
    assert await store.call("KEYS", "fh:{p[0-9]*") == []
    assert (await store.call("XLEN", "fh:{results}:log"), await ResultLog(store).count_waiting()) == (0, 0)
    assert [await GameLogs(store).read(each) for each in await result_ids(store)] == games


@pytest.mark.parametrize(
    "spoil", [lambda text: text[: text.rindex('{"footer"')], lambda text: text.replace('"Bo","t', '"Eve","t')]
)
async def test_nothing_is_loaded_from_a_backup_that_is_not_whole(games, saved, store, femhundre, spoil):
    await femhundre("import", "-", input=text_of(games[1]))
    keys = sorted(await store.call("KEYS", "*"))
    assert "line " in (await femhundre("import", "-", input=spoil(saved), status=1)).failure
    assert sorted(await store.call("KEYS", "*")) == keys
    assert await sql(store, select(LOGS.c.game_id)) == [(id_of(games[1]),)]
    assert await sql(store, select(UNLISTED)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "step"), [(GameImport, "load"), (LostResults, "fill_in"), (Archiver, "move")]
)
async def test_an_import_that_is_killed_keeps_the_order_of_results_through_a_rebuild(
    games, saved, store, femhundre, monkeypatch, owner, step
):
    work, calls = getattr(owner, step), iter([step != "fill_in", True])
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, lambda *given: sys.exit(9) if next(calls) else work(*given))
        await femhundre("import", "-", input=saved, status=9)
    assert await result_ids(store) == ([] if step == "load" else list(map(id_of, games[:2])))
    await femhundre("rebuild")
    await femhundre("import", "-", input=saved)
    assert (await femhundre("export", "--all")).stdout == saved


async def test_a_log_that_a_killed_import_has_staged_does_not_pass_for_a_stored_game(
    games, saved, store, femhundre, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(GameImport, "load", lambda _: sys.exit(9))
        await femhundre("import", "-", input=saved, status=9)
    assert await GameLogs(store).read(id_of(games[0])) == []
    assert "Games: 1 loaded" in (await femhundre("import", "-", input=text_of(games[0][:3]))).stdout
    assert len(await GameLogs(store).read(id_of(games[0]))) == 3


async def test_a_game_gets_no_result_if_another_import_has_dropped_its_log(
    games, saved, store, femhundre, monkeypatch
):
    async def drop_and_load(self, load=GameImport.load):
        await self._staging.drop([id_of(games[1])])
        await load(self)

    monkeypatch.setattr(GameImport, "load", drop_and_load)
    assert "run this one again" in (await femhundre("import", "-", input=saved, status=1)).stderr
    assert await result_ids(store) == [id_of(games[0]), id_of(games[2])]


async def test_games_with_no_result_line_get_theirs_in_the_order_of_their_ends(
    games, saved, store, femhundre
):
    records = [record for record in records_of(saved) if "result" not in record]
    await femhundre("import", "-", input=resealed(records))
    by_end = sorted(games, key=lambda commits: commits[-1].time.ToMilliseconds())
    assert await result_ids(store) == list(map(id_of, by_end))


async def test_a_lost_log_is_filled_in_by_that_game_only(games, store, femhundre):
    await move_all(store)
    await sql(store, delete(LOGS).where(LOGS.c.game_id == id_of(games[0])))
    rival = played(fold(games[0]).setup, seed=9)
    assert "cannot be read" in (await femhundre("import", "-", input=text_of(rival), status=1)).stderr
    await femhundre("import", "-", input=text_of(games[0]))
    assert await GameLogs(store).read(id_of(games[0])) == games[0]
    await femhundre("verify", "-", input=(await femhundre("export", "--all")).stdout)


async def test_a_single_file_that_mends_a_rated_game_leaves_it_rated(games, store, femhundre):
    await set_aside(store, id_of(games[0]))
    assert "Games: 1 loaded" in (await femhundre("import", "-", input=text_of(games[0]))).stdout
    assert (
        "OK: games 3"
        in (await femhundre("verify", "-", input=(await femhundre("export", "--all")).stdout)).stdout
    )


@pytest.mark.slow
async def test_a_name_that_only_the_backups_last_lines_erase_leaves_the_archives_files(
    store, femhundre, redis_url
):
    seats = [(await add_player(store, name))[0] for name in ("Glemmeboka", "Bo")]
    await store_ended_game(store, commits := GameBuilder(seats, rated=True).play(8).resign(0).commits)
    named = records_of((await femhundre("export", "--all")).stdout)
    await femhundre("players", "erase", "Glemmeboka", "--yes")
    erased = records_of((await femhundre("export", "--all")).stdout)
    wipe(redis_url)
    during = [each for each in named[:-1] if "player" not in each]
    await femhundre(
        "import", "-", input=resealed([*during, *(each for each in erased if "player" in each), {}])
    )
    assert "Glemmeboka" not in (await femhundre("export", "--all")).stdout
    assert fold(await GameLogs(store).read(id_of(commits))).setup.seats[0].erased
    assert os.path.getsize(f"{store.archive.file}-wal") == 0  # noqa: PTH202, ASYNC240


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
async def test_a_restore_reads_a_pipe(games, saved, store, femhundre, tmp_path, pack):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[pack(saved.encode())], daemon=True).start()
    await femhundre("restore", pipe, "--aside", tmp_path / "aside")
    reopen_archive(store)
    assert await result_ids(store) == list(map(id_of, games))


async def test_a_restore_notices_a_file_that_changes_after_it_was_verified(
    saved, femhundre, tmp_path, monkeypatch
):
    (file := tmp_path / "backup.jsonl").write_text(saved)
    restore, empty = partial(femhundre, "restore", file, "--aside", tmp_path / "aside"), restoring._empty
    with monkeypatch.context() as patch:
        spoilt = saved.replace('"drew"', '"drwe"', 1)
        patch.setattr(restoring, "_empty", lambda store: file.write_text(spoilt) and empty(store))
        assert "changed since it was verified" in (await restore(status=1)).failure
    assert "must be run again" in (await femhundre("games", status=1)).failure
    file.write_text(saved)
    assert "Games: 3 loaded" in (await restore()).stdout


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_a_restore_fits_where_the_store_did(own_redis, tmp_path):
    """The games' logs alone would take more than the room that is left."""
    archive_url = f"sqlite:///{tmp_path}/archive.sqlite"

    async def run(*arguments, **options):
        place = ["--redis", own_redis.url, "--archive", archive_url]
        command = [sys.executable, "-m", "femhundre_services", *arguments, *place]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    async with open_store(own_redis.url, archive=archive_url, timeout=30) as store:
        seats = [(await add_player(store))[0] for _ in range(2)]
        commits = GameBuilder(seats, rated=True).play(16).resign(0).commits
        for _ in range(GAMES):
            commits[0].events[0].game_started.setup.game_id = secrets.token_hex(16)
            await ResultLog(store).add(result_of(await store_game(store, commits)))
        with_logs = await used_memory(store)
        await move_all(store)
        limit = int(1.5 * await used_memory(store))
        assert with_logs > limit
        await store.call("CONFIG", "SET", "maxmemory", limit)
    backup = await run("export", "--all")
    await run("restore", "-", "--aside", tmp_path / "aside", input=backup)
    async with open_store(own_redis.url, archive=archive_url, timeout=30) as store:
        assert await ResultLog(store).count_moved() == GAMES

"""The promise Restorable: a backup says what it lacks, and never takes the place of one with more."""

import subprocess
from pathlib import Path

import pytest

from femhundre_log.files import reading, verifying
from femhundre_log.table.game import fold
from femhundre_services.status.feature import read_status
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import RESULTS_KEY
from femhundre_services.store.shared.set_aside import set_aside_ids
from tests.backup.test_backup import add_game, games, id_of, result_ids  # noqa: F401
from tests.log.logs import short_game
from tests.support.damage import damage_entry
from tests.support.games import add_player, played, store_game
from tests.support.operating import erase, process_on, rename


@pytest.fixture
async def good(games, femhundre, tmp_path):  # noqa: F811
    """A backup of `games`."""
    await femhundre("export", "--all", "-o", file := tmp_path / "backup.jsonl.gz")
    return file


@pytest.fixture
async def damaged(games, good, store):  # noqa: F811
    """The id of the second game, which was damaged after that backup."""
    await damage_entry(store, stream_key(id_of(games[1]), store.partitions), 2)
    return id_of(games[1])


async def test_an_empty_store_gives_no_backup(good, store, femhundre):
    before = good.read_bytes()
    await store.call("FLUSHALL")
    assert "no players and no games" in (await femhundre("export", "--all", "-o", good, status=1)).failure
    assert good.read_bytes() == before
    assert (await femhundre("export", "--all", status=1)).stdout == ""


@pytest.mark.parametrize("since", ["players: 1", "games: 1", "moves"])
async def test_a_store_that_has_gone_back_does_not_replace_its_backup(store, femhundre, tmp_path, since):
    seats = [(await add_player(store))[0] for _ in range(2)]
    begun = await add_game(store, seats, moves=3)
    earlier, file = (await femhundre("export", "--all")).stdout, tmp_path / "backup.jsonl"
    if since == "moves":
        await store_game(store, played(fold(begun).setup, seed=0, moves=6)[len(begun) :], fold(begun))
    else:
        await (rename(store, seats[0].player_id, "Eva") if "players" in since else add_game(store, seats, 1))
    await femhundre("export", "--all", "-o", file)
    later = file.read_text()
    await store.call("FLUSHALL")
    await femhundre("import", "-", input=earlier)

    lacks = f"({since.replace('moves', 'games: 1')})"
    assert lacks in (await femhundre("export", "--all", "-o", file, status=1)).failure
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(file, later)]
    assert lacks in (await femhundre("compare", "-", "-", input=earlier + later, status=1)).failure
    await femhundre("compare", file, "-", input=earlier)
    assert "not a whole" in (await femhundre("compare", "-", file, input=later[:-99], status=1)).failure


async def test_neither_a_game_nor_a_table_replaces_a_backup(good, store, femhundre):
    for what in ([(await result_ids(store))[0]], ["--table", "games"]):
        assert "is a backup" in (await femhundre("export", *what, "-o", good, status=1)).failure
    await femhundre("verify", good)


async def test_an_erasure_and_a_game_set_aside_shrink_a_backup_rightly(good, damaged, store, femhundre):
    await erase(
        store, fold(await GameLogs(store).read((await result_ids(store))[0])).setup.seats[0].player_id
    )
    await femhundre("set-aside", damaged)
    await femhundre("export", "--all", "-o", good)
    assert (await femhundre("verify", good)).stdout.startswith("OK: games 4")


async def test_a_partial_backup_goes_beside_the_good_one_and_status_says_so(good, damaged, store, femhundre):
    before, partial = good.read_bytes(), good.with_name("backup.partial.jsonl.gz")
    for _ in range(2):
        assert "is partial" in (await femhundre("export", "--all", "-o", good, status=1)).failure
    assert good.read_bytes() == before
    assert "PARTIAL" in (await femhundre("verify", partial)).stdout
    said = (await femhundre("status", status=1)).stdout
    assert f"PROBLEM  The last backup is partial: it lacks 1 game ({damaged})" in said
    await femhundre("set-aside", damaged)
    assert (await read_status(process_on(store))).damage == []


@pytest.mark.parametrize("set_aside", [True, False])
async def test_a_damaged_game_keeps_its_result_in_its_place(good, damaged, store, femhundre, set_aside):
    order = await result_ids(store)
    if set_aside:
        await femhundre("set-aside", damaged)
    text = (await femhundre("export", "--all", status=int(not set_aside))).stdout
    await store.call("FLUSHALL")
    await femhundre("import", "-", input=text)
    assert (await result_ids(store), await set_aside_ids(store)) == (order, {damaged})
    await femhundre("import", good)
    assert (await result_ids(store), await set_aside_ids(store)) == (order, set())
    await femhundre("rebuild")


async def test_a_damaged_result_is_made_again_in_its_place(good, store, femhundre):
    order = await result_ids(store)
    await damage_entry(store, RESULTS_KEY, 1)
    text = (await femhundre("export", "--all")).stdout
    await store.call("FLUSHALL")
    await femhundre("import", "-", input=text)
    assert await result_ids(store) == order


async def test_a_game_that_a_restore_would_refuse_makes_the_backup_partial(store, femhundre):
    commits = short_game(moves=0)
    commits[0].events[0].game_started.seed_hash = "0" * 64
    await store_game(store, commits)
    assert "breaks the rules" in (await femhundre("export", "--all", status=1)).stderr


async def test_a_game_over_the_limit_does_not_take_the_others_with_it(store, femhundre, monkeypatch):
    seats = [(await add_player(store))[0] for _ in range(2)]
    huge, _ = await add_game(store, seats), await add_game(store, seats, moves=1)
    earlier = (await femhundre("export", "--all")).stdout
    for module in (reading, verifying):
        monkeypatch.setattr(module, "MOST_EVENTS", 10)
    assert "Sound: games 1" in (await femhundre("verify", "-", input=earlier, status=1)).stdout
    assert "limit of 10 events" in (await femhundre("export", "--all", status=1)).stderr
    await femhundre("set-aside", id_of(huge))
    await femhundre("verify", "-", input=(await femhundre("export", "--all")).stdout)


def test_git_ignores_the_files_that_the_docs_write():
    names = "backup.new backup.jsonl backup.partial.jsonl.gz backups/log game.jsonl seats.csv games.parquet"
    command = ["git", "check-ignore", *names.split()]
    ignored = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    assert ignored.split() == names.split()

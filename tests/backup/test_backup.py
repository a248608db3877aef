"""Export and import, on a store that is filled without the services."""

import asyncio
import gzip
import json
import os
import stat
import subprocess
import sys

import pytest

from femhundre.v1.log_pb2 import Commit
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.accounts.players.backup import PlayersBackup
from femhundre_services.game.deadlines import clock
from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export, Import
from femhundre_services.store.redis.keys import partition_key, partition_of, stream_key
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import Players, hash_token
from femhundre_services.store.shared.results import ResultLog
from tests.log.logs import records_of, resealed, short_game, text_from, text_of
from tests.support.archiving import wipe
from tests.support.games import SETTINGS, add_player, played, player_records, store_game
from tests.support.operating import issue_token, process_on
from tests.support.waiting import eventually


def id_of(commits):
    return commits[0].events[0].game_started.setup.game_id


async def add_game(store, seats, seed=0, moves=None):
    commits = short_game(seats, seed, moves, rated=True)
    game = await store_game(store, commits)
    if game.state.ended:
        await ResultLog(store).add(result_of(game))
    return commits


async def logs_of(store):
    """Everything that a backup holds, in an order that does not depend on the store's indexes."""
    records = records_of("".join([text async for text in backup(process_on(store), Export())]))[:-1]
    ordered = [record for record in records if "result" in record or "player" in record]
    return ordered, sorted(json.dumps(record) for record in records if "game" in record)


async def result_ids(store):
    return [result.setup.game_id for _, result in await ResultLog(store).page(0, 100)]


async def due_of(store, game_id):
    return await store.call(
        "ZSCORE", partition_key(partition_of(game_id, store.partitions), "deadlines"), game_id
    )


@pytest.fixture
async def games(store):
    """Four ended games and an unfinished one, between two players of whom one has a second token."""
    seats = [(await add_player(store, name))[0] for name in ("Åse", "Bo")]
    await issue_token(store, seats[1].player_id)
    return [await add_game(store, seats, seed, moves=9 if seed == 4 else None) for seed in range(5)]


@pytest.fixture
async def saved(games, store, femhundre):
    """The text of a backup of `games`, after which the store was lost."""
    text = (await femhundre("export", "--all")).stdout
    await store.call("FLUSHALL")
    return text


async def test_a_restore_gives_the_same_logs_and_a_second_import_writes_nothing(
    games, store, femhundre, tmp_path
):
    before, file = await logs_of(store), tmp_path / "all.jsonl.gz"
    await femhundre("export", "--all", "-o", file)
    assert gzip.decompress(file.read_bytes()).startswith(b'{"header"')
    assert "games 5 (unfinished 1)" in (await femhundre("verify", file)).stdout
    await store.call("FLUSHALL")
    await femhundre("import", file)
    assert await logs_of(store) == before
    assert await result_ids(store) == [id_of(commits) for commits in games[:4]]

    dumps = {key: await store.call("DUMP", key) for key in await store.call("KEYS", "*")}
    again = json.loads((await femhundre("import", file, "--json")).stdout)
    assert again["games"] == {"loaded": 0, "present": 5, "left_out": 0}
    assert {key: await store.call("DUMP", key) for key in await store.call("KEYS", "*")} == dumps


@pytest.mark.parametrize("parts", [2, 5, 9])
async def test_an_interrupted_import_keeps_the_order_of_results_with_the_services_running(
    games, saved, store, host, femhundre, monkeypatch, parts
):
    await host("game")
    note, count = Import.count, iter(range(1, 100))

    def note_and_fail(*arguments, **options):
        if next(count) == parts:
            sys.exit(9)
        note(*arguments, **options)

    monkeypatch.setattr(Import, "count", note_and_fail)
    await femhundre("import", "-", input=saved, status=9)
    assert [await due_of(store, id_of(commits)) for commits in games] == [None] * 5
    await femhundre("import", "-", input=saved)
    assert await result_ids(store) == [id_of(commits) for commits in games[:4]]
    assert sorted((await femhundre("export", "--all")).stdout.splitlines()[:-1]) == sorted(
        saved.splitlines()[:-1]
    )


async def test_a_backup_is_consistent_whatever_happens_while_it_is_read(games, store, femhundre):
    text, late = "", iter(range(3))
    async for piece in backup(process_on(store), Export()):
        text += piece
        if (seed := next(late, None)) is not None:
            await add_game(store, [(await add_player(store))[0] for _ in range(2)], seed)
            if seed == 0:
                whole = played(fold(games[4]).setup, seed=4)
                await ResultLog(store).add(result_of(await store_game(store, whole[10:], fold(games[4]))))
    await femhundre("verify", "-", input=text)
    records = records_of(text)
    starts = [r["event"]["gameStarted"] for r in records if "gameStarted" in r.get("event", {})]
    seated = {seat["playerId"] for start in starts for seat in start["setup"]["seats"]}
    assert seated <= {record["player"]["playerId"] for record in records if "player" in record}
    await store.call("FLUSHALL")
    await femhundre("import", "-", input=text)
    assert (await result_ids(store))[:4] == [id_of(commits) for commits in games[:4]]
    assert len(await result_ids(store)) == len(starts)


@pytest.mark.parametrize("damage", ["{oops", "", '{"version": 3}'])
async def test_a_damaged_game_is_left_out_while_the_rest_loads(games, saved, store, femhundre, damage):
    lines = saved.splitlines()
    at = next(index for index, line in enumerate(lines) if id_of(games[1]) in line) + 10
    text = "\n".join([*lines[:at], damage, *lines[at + 1 :]])
    await femhundre("verify", "-", input=text, status=1)
    result = await femhundre("import", "-", input=text, status=1)
    assert f"line {at + 1 + (not damage)}: game {id_of(games[1])}" in result.stderr
    assert [await GameLogs(store).exists(id_of(commits)) for commits in games] == [1, 0, 1, 1, 1]
    assert await result_ids(store) == [id_of(games[n]) for n in (0, 2, 3)]


async def test_a_result_must_be_the_one_that_its_game_gives(games, saved, store, femhundre):
    records = records_of(saved)
    next(record for record in records if "result" in record)["result"]["seats"][0]["total"] = 9999
    assert "digest" in (await femhundre("verify", "-", input=text_from(records), status=1)).failure
    result = await femhundre("import", "-", input=resealed(records), status=1)
    assert "not the result that the game gives" in result.stderr
    assert all(result.seats[0].total != 9999 for _, result in await ResultLog(store).page(0, 10))


async def test_a_stored_game_is_never_overwritten_or_extended(store, femhundre):
    commits = short_game(rated=True)
    await store_game(store, commits[:10])
    rival = [*commits[:5], *played(fold(commits).setup, moves=20)[5:]]
    for file, status, words in [
        (commits[:4], 0, "gone further in the store"),
        (commits, 1, f"the stored one stands at version {commits[9].version}"),
        (rival, 1, f"differs from the stored one from version {commits[4].version + 1}"),
    ]:
        assert words in (await femhundre("import", "-", input=text_of(file), status=status)).output
    assert await GameLogs(store).read(id_of(commits)) == commits[:10]
    assert not await ResultLog(store).is_marked_unrated(id_of(commits))
    assert await result_ids(store) == []


async def test_an_old_backup_does_not_bring_back_a_replaced_token(games, store, femhundre):
    text = (await femhundre("export", "--all")).stdout
    first = await anext(player_records(store))
    record, _ = await issue_token(store, first.player_id)
    await femhundre("import", "-", input=text)
    assert await Players(store).get_many([record.player_id]) == [record]


async def test_a_player_who_differs_from_the_stored_one_is_left_out(games, store, femhundre):
    records = records_of((await femhundre("export", "--all")).stdout)
    records[-2]["player"]["tokenHash"] = hash_token("another")
    assert "revision 2 differs" in (await femhundre("import", "-", input=resealed(records), status=1)).stderr
    assert await Players(store).by_token(hash_token("another")) is None


async def test_a_single_imported_game_is_unrated_also_if_it_ends_after_a_restore(
    store, host, femhundre, redis_url
):
    ended, unfinished = short_game(rated=True), short_game(rated=True)
    for commits in (ended, unfinished[:5]):
        await femhundre("import", "-", input=text_of(commits))
    text = (await femhundre("export", "--all")).stdout
    wipe(redis_url)
    await femhundre("import", "-", input=text)
    await store_game(store, unfinished[5:], fold(unfinished[:5]))
    await host("game")

    async def both():
        return len(found := await ResultLog(store).page(0, 10)) == 2 and found

    assert [result.rated for _, result in await eventually(both)] == [False, False]


@pytest.mark.parametrize(("turn_seconds", "wait"), [(60, 60), (0, SETTINGS.abandon_unclocked_after)])
async def test_time_spent_in_a_file_does_not_count_against_a_player(store, femhundre, turn_seconds, wait):
    (commit,) = short_game(moves=0, turn_seconds=turn_seconds)
    commit.time.seconds -= 10**8
    if turn_seconds:
        commit.events[-1].turn_began.deadline.seconds -= 10**8
    before = clock.now()
    await femhundre("import", "-", input=text_of([commit]))
    assert before <= float(await due_of(store, id_of([commit]))) - 1000 * wait <= clock.now()


@pytest.mark.slow
async def test_only_the_owner_can_read_a_backup_or_an_unfinished_game(games, femhundre, redis_url, tmp_path):
    mask = os.umask(0o022)
    try:
        for what, mode in [("--all", 0o600), (id_of(games[4]), 0o600), (id_of(games[0]), 0o644)]:
            (tmp_path / "out").write_text("an older file")
            await femhundre("export", what, "-o", tmp_path / "out")
            assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == mode
        with (tmp_path / "out").open("w") as redirected:
            command = [sys.executable, "-m", "femhundre_services", "export", "--all", "--redis", redis_url]
            await asyncio.to_thread(subprocess.run, command, stdout=redirected, check=True)
        assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600
    finally:
        os.umask(mask)


async def test_a_failed_export_leaves_the_older_file_alone(games, store, femhundre, tmp_path, monkeypatch):
    (tmp_path / "out").write_text("an older backup")
    monkeypatch.setattr(PlayersBackup, "records", lambda *_, **__: sys.exit(9))
    await femhundre("export", "--all", "-o", tmp_path / "out", status=9)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "an older backup")]
    assert "cannot write" in (await femhundre("export", "--all", "-o", tmp_path / "no/out", status=1)).failure


async def test_one_unreadable_game_does_not_stop_a_backup(games, store, femhundre):
    await store.call("XADD", stream_key(id_of(games[4]), store.partitions), "999-1", "c", b"\xff")
    result = await femhundre("export", "--all", status=1)
    assert f"game {id_of(games[4])} cannot be read" in result.stderr
    assert "OK: games 4" in (await femhundre("verify", "-", input=result.stdout)).stdout


async def test_one_game_of_a_backup_can_be_replayed(games, saved, femhundre):
    shown = await femhundre("replay", "-", "--game", id_of(games[2]), "--json", input=saved)
    assert json.loads(shown.stdout)["totals"] == list(fold(games[2]).state.totals)
    assert "name one" in (await femhundre("replay", "-", input=saved, status=1)).failure


@pytest.mark.parametrize(
    "unexported", [{"traceparents": [f"00-{'a' * 32}-{'b' * 16}-01"]}, {"clock_ahead_ms": 5}]
)
async def test_a_game_that_was_traced_or_met_a_clock_step_equals_its_own_backup(store, femhundre, unexported):
    commits = short_game([(await add_player(store, name))[0] for name in ("Åse", "Bo")], 0, 4)
    commits[-1].MergeFrom(Commit(**unexported))
    await store_game(store, commits)
    text = (await femhundre("export", "--all")).stdout
    assert "Games: 0 loaded, 1 already there" in (await femhundre("import", "-", input=text)).stdout


async def test_a_log_in_a_file_that_is_named_as_another_format_gets_a_warning(games, femhundre, tmp_path):
    warned = await femhundre("export", "--all", "-o", tmp_path / "games.CSV")
    assert "holds JSON Lines" in warned.stderr
    assert "JSON Lines" not in (await femhundre("export", "--all", "-o", tmp_path / "all.jsonl.gz")).stderr

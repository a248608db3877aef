"""Three bad bytes in a game, a result or a player's record stop nothing else, and can be put right."""

import json
import sqlite3
from contextlib import closing

import pytest

from femhundre.v1.audit_pb2 import ACT_SET_GAME_ASIDE
from femhundre.v1.log_pb2 import Commit
from femhundre_client import FemhundreError
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.games import Append, Head
from femhundre_services.store.shared.player_log import PLAYERS_KEY
from femhundre_services.store.shared.results import KEPT_RESULTS, RESULTS_KEY, ResultLog
from femhundre_services.store.shared.set_aside import kept_key
from tests.client.seating import FEMHUNDRE, run
from tests.game.watch.test_unreadable import FROM_A_NEWER_RELEASE
from tests.support.archiving import ended_games, move_all
from tests.support.callers import refused
from tests.support.damage import damage_entry, with_bad_bytes
from tests.support.tables import until_caught_up


async def sound_backup(femhundre, *options):
    backup = await femhundre("export", "--all", *options)
    await femhundre("verify", "-", input=backup.stdout)
    return backup


def games_in(backup):
    return [line["game"]["gameId"] for line in map(json.loads, backup.stdout.splitlines()) if "game" in line]


def without_audit(backup):
    """Its lines, sorted, since a restored game comes last. The audit log names a game that was set aside."""
    lines = sorted(backup.stdout.splitlines())
    return "\n".join(line for line in lines if not json.loads(line).keys() & {"auditEntry", "footer"})


@pytest.mark.parametrize("commit", [0, 2, -1])
async def test_a_live_game_is_set_aside_with_its_bytes_and_its_players_are_told(
    deal, replica, server, store, femhundre, commit
):
    table, other = await deal(moves=4), await deal(moves=4)
    watched, unwatched = await replica(), await replica()
    stream, turn = table.watch(watched, 0), await table.turn()
    await until_caught_up(stream)
    await table.view(unwatched)
    entries = await damage_entry(store, stream_key(table.game_id, store.partitions), commit)
    assert "femhundre set-aside" in (await femhundre("export", "--all", status=1)).failure

    assert "is set aside" in (await femhundre("set-aside", table.game_id.upper())).stdout
    assert json.loads((await femhundre("set-aside", table.game_id, "--json")).stdout)["changed"] is False
    assert await store.call("XRANGE", kept_key(store, table.game_id), "-", "+") == entries
    assert [(e.act, e.game_id) async for e in AuditLog(store).entries()] == [
        (ACT_SET_GAME_ASIDE, table.game_id)
    ]

    with refused("GAME_SET_ASIDE"):
        while await stream.read():
            pass
    with refused("GAME_SET_ASIDE"):
        await table.act(unwatched, "Resign", turn)
    player = server.sign_in(table.tokens[1])
    with pytest.raises(FemhundreError, match="set aside"):
        await player.game(table.game_id).scoreboard()
    assert await player.set_aside_games() == [table.game_id]
    assert [game async for game in player.open_games()] == []
    assert await server.sign_in(other.tokens[0]).set_aside_games() == []

    backup = await sound_backup(femhundre)
    assert other.game_id in backup.stdout
    assert table.game_id not in games_in(backup)
    assert "not in the backup: 1" in backup.stderr
    for command in ("games", "rebuild", "rebuild --check"):
        await femhundre(*command.split())


@pytest.mark.slow
async def test_the_terminals_menu_tells_of_it(deal, stack, store, femhundre, tmp_path):
    table = await deal(moves=4)
    await damage_entry(store, stream_key(table.game_id, store.partitions), 2)
    await femhundre("set-aside", table.game_id)
    token = {"FEMHUNDRE_TOKEN": table.tokens[0], "FEMHUNDRE_TOKEN_FILE": str(tmp_path / "tokens")}
    _, printed, _ = await run(*FEMHUNDRE, "play", "--server", stack.target, **token)
    assert f"Your game {table.game_id} was damaged" in printed


@pytest.mark.parametrize("place", ["redis", "archive"])
async def test_an_ended_game_keeps_its_result_and_an_earlier_backup_brings_it_back(
    redis_url, femhundre, tmp_path, place
):
    archive = ("--archive", local_archive(tmp_path))
    async with open_store(redis_url, archive=archive[1], timeout=10) as store:
        damaged, sound = await ended_games(store, 2)
        earlier = await sound_backup(femhundre, *archive)
        if place == "archive":
            await move_all(store)
            with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as database, database:
                database.execute("UPDATE logs SET commits = x'ffffff' WHERE game_id = ?", [damaged])
        else:
            await damage_entry(store, stream_key(damaged, store.partitions), 2)
        await femhundre("export", "--all", *archive, status=1)
        await femhundre("set-aside", damaged, *archive)

        assert games_in(await sound_backup(femhundre, *archive)) == [sound]
        for command in ("games", "archive", "rebuild", "rebuild --check", "export --table moves"):
            await femhundre(*command.split(), *archive)
        assert await ResultLog(store).count() == 2

        await femhundre("import", "-", *archive, input=earlier.stdout)
        await femhundre("archive", *archive)
        assert without_audit(await sound_backup(femhundre, *archive)) == without_audit(earlier)


async def test_only_a_damaged_game_is_set_aside(deal, femhundre):
    table = await deal(moves=4)
    for arguments, says in (
        ([table.game_id], "is not damaged"),
        ([table.game_id, "--force"], "is not damaged"),
        (["0" * 32], "there is no game"),
        (["--result", 9], "there is no result 9"),
        ([], "name either"),
    ):
        assert says in (await femhundre("set-aside", *arguments, status=1)).failure
    head = Head.of(await table.stored())
    commit = Commit(version=head.version + 1, marker=1, events=[FROM_A_NEWER_RELEASE])
    await table.logs.append(Append(table.game_id, head, [commit]))
    assert "add --force" in (await femhundre("set-aside", table.game_id, status=1)).failure
    await femhundre("set-aside", table.game_id, "--force")


async def test_a_damaged_result_is_kept_and_made_again_from_its_game(store, femhundre):
    first, second = await ended_games(store, 2)
    entries = await damage_entry(store, RESULTS_KEY, 0)
    assert "Result 1 is damaged" in (await sound_backup(femhundre)).stderr
    await femhundre("rebuild", status=1)
    assert "is not damaged" in (await femhundre("set-aside", "--result", 2, status=1)).failure

    await femhundre("set-aside", "--result", 1)
    assert await store.call("HGET", KEPT_RESULTS, 1) == entries[0][1][1]
    assert [result.setup.game_id for _, result in await ResultLog(store).page(0, 9)] == [second, first]
    await femhundre("rebuild", "--check")


@pytest.mark.parametrize("revision", [1, 2, 3])
async def test_a_damaged_record_in_the_players_log_is_bridged_in_a_backup(server, store, femhundre, revision):
    player = await server.sign_up("Åse")
    for name in ("Åse B", "Åse C"):
        await player.rename(name)
    await damage_entry(store, PLAYERS_KEY, revision - 1)
    backup = await sound_backup(femhundre)
    assert "Damaged player records" in backup.stderr
    records = [line["player"] for line in map(json.loads, backup.stdout.splitlines()) if "player" in line]
    assert (len(records), records[-1]["name"]) == (3, "Åse C")
    assert "Åse C" in (await femhundre("players", "list")).stdout


async def test_a_damaged_record_in_the_index_is_mended_from_the_log(deal, server, store):
    table, index = await deal(), "fh:{players}:by-id"
    player_id = (await table.stored()).setup.seats[0].player_id
    await store.call("HSET", index, player_id, with_bad_bytes(await store.call("HGET", index, player_id)))
    player = server.sign_in(table.tokens[0])
    assert (await player.player()).name == "Player 0"
    await player.rename("Åse")
    assert (await player.player()).name == "Åse"

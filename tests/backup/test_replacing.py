"""`femhundre restore`: what it refuses, what it sets aside, and what it keeps of the replaced store."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.log_pb2 import AccountRecord, PlayerRecord
from femhundre_log.table.game import fold
from femhundre_services.accounts.invitations.records import InvitationRecords, withdrawn
from femhundre_services.accounts.players.backup import DROPPED_KEY, PlayersBackup
from femhundre_services.game.importing.loading import GameImport
from femhundre_services.operations.backup import restoring
from femhundre_services.operations.in_process import operator_client
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store import replaced
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import FORMAT_KEY
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared import membership
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import Players, hash_token, revised
from tests.backup.test_backup import add_game, logs_of, result_ids
from tests.log.logs import short_game, text_of
from tests.support import operating
from tests.support.archiving import reopen_archive
from tests.support.damage import damage_entry
from tests.support.games import GameBuilder, add_player


@pytest.fixture
async def seats(store):
    return [(await add_player(store, name))[0] for name in ("Åse", "Bo")]


@pytest.fixture
async def earlier(seats, store, femhundre):
    """The text of a backup with one game. The store has got another since."""
    await add_game(store, seats)
    text = (await femhundre("export", "--all")).stdout
    await add_game(store, seats, 1)
    return text


@pytest.fixture
def restore(femhundre, store, tmp_path):
    async def run(text, *options, file="-", status=0):
        done = await femhundre(
            "restore", file, "--aside", tmp_path / "aside", "--json", *options, input=text, status=status
        )
        reopen_archive(store)
        return done.failure if status else json.loads(done.stdout)

    return run


async def invite(store):
    """Gives the id of an invitation with one use."""
    return (await operator_client(operating.process_on(store)).admin.invite()).invitation.invitation_id


async def record_of(store, seat):
    return (await Players(store).get_many([seat.player_id]))[0]


async def test_the_present_data_is_set_aside_and_can_be_gone_back_to(earlier, store, restore, femhundre):
    before, (first, _) = await logs_of(store), await result_ids(store)
    await store.call("SET", "another:program", "1")
    aside = Path((await restore(earlier))["aside"])
    assert await result_ids(store) == [first]
    assert await store.call("GET", "another:program") == b"1"
    assert [file for file in (aside, *aside.iterdir()) if file.stat().st_mode & 0o077] == []  # noqa: ASYNC240
    assert f"set data aside in {aside.parent}" in (await femhundre("status", status=1)).stdout
    await restore(None, file=aside / "backup.jsonl.gz")
    assert await logs_of(store) == before


async def test_a_file_that_is_no_sound_backup_changes_nothing(earlier, store, restore, tmp_path):
    before, spoilt = await logs_of(store), earlier.replace('"drew"', '"drwe"', 1)
    for text, cause in [
        ("", "is empty"),
        (earlier[: earlier.rindex('{"footer"')], "cut off"),
        (text_of(short_game()), "no backup"),
        (spoilt, "--force"),
    ]:
        assert cause in await restore(text, status=1)
    await restore(earlier, "--check")
    assert await logs_of(store) == before
    assert not (tmp_path / "aside").exists()
    await restore(spoilt, "--force")
    assert await result_ids(store) == []


async def test_it_refuses_while_a_service_runs(earlier, store, host, restore):
    await host("scoring")
    assert "stop it first" in await restore(earlier, status=1)
    assert len(await result_ids(store)) == 2


async def test_damaged_data_is_kept_byte_for_byte(earlier, store, restore, redis_url):
    key = stream_key((await result_ids(store))[1], store.partitions)
    entries = await damage_entry(store, key, 2)
    await store.call("SET", FORMAT_KEY, "{oops")
    await store.call("HSET", "fh:{players}:invitations", "x", b"\xff")
    aside = Path((await restore(earlier))["aside"])
    assert len(await result_ids(store)) == 1

    await store.call("FLUSHALL")
    connection = await store.client.connection_pool.get_connection()
    await connection.send_packed_command((aside / "redis-keys.resp").read_bytes() + b"PING\r\n")
    while await connection.read_response() != b"PONG":
        pass
    await store.client.connection_pool.release(connection)
    assert await store.call("XRANGE", key, "-", "+") == entries


async def test_a_full_redis_can_be_restored(earlier, store, restore):
    await store.call("SETRANGE", "fh:{p0}:ballast", 20 * 2**20, "x")  # SET would fill a query buffer too.
    await store.call("CONFIG", "SET", "maxmemory", 15 * 2**20)
    try:
        await restore(earlier)
    finally:
        await store.call("CONFIG", "SET", "maxmemory", 0)
    assert len(await result_ids(store)) == 1


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (restoring, "copy_store"),
        (replaced, "write_format"),
        (GameImport, "load"),
        (PlayersBackup, "carry_over"),
    ],
)
async def test_one_that_is_cut_short_loses_nothing_and_is_finished_by_the_next(
    earlier, seats, store, host, restore, femhundre, monkeypatch, owner, step
):
    await operating.ban(store, seats[0].player_id)
    both = await result_ids(store)
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, lambda *_: sys.exit(9))
        await restore(earlier, status=9)
    if step == "copy_store":
        assert await result_ids(store) == both
    else:
        assert "must be run again" in (await femhundre("export", "--all", status=1)).failure
        with pytest.raises(OperatorError, match="must be run again"):
            await host("game")
    aside = Path((await restore(earlier))["aside"])
    assert await result_ids(store) == both[:1]
    assert (await record_of(store, seats[0])).account.HasField("ban")
    assert list(aside.parent.iterdir()) == [aside]
    assert "games 2" in (await femhundre("verify", aside / "backup.jsonl.gz")).stdout


async def test_access_that_has_ended_stays_ended(seats, store, restore, femhundre):
    invitations = InvitationRecords(store)
    ended, used, unused = [await invite(store) for _ in range(3)]
    await operating.set_role(store, seats[0].player_id, ROLE_ADMIN)
    await membership.set_access(store, "open")
    text = (await femhundre("export", "--all")).stdout

    await operating.set_role(store, seats[0].player_id, ROLE_MEMBER)
    await operating.issue_token(store, seats[0].player_id)
    await femhundre("players", "ban", seats[1].player_id)
    await invitations.change(ended, withdrawn)
    newcomer = PlayerRecord(player_id="a" * 32, name="Cato", revision=1, token_hash=hash_token("token"))
    newcomer.account.CopyFrom(AccountRecord(invitation_id=used))
    await Players(store).save(newcomer, None)
    await membership.set_access(store, "members")
    records, audit = [await record_of(store, seat) for seat in seats], (await femhundre("audit")).stdout

    assert (await restore(text))["members_only"]
    assert [await record_of(store, seat) for seat in [*seats, newcomer]] == [*records, None]
    found = [await invitations.find(each) for each in (ended, used, unused)]
    assert [each.status for each in found] == ["withdrawn", "withdrawn", "open"]
    assert (await femhundre("audit")).stdout == audit


@pytest.mark.parametrize("how", ["restore", "import"])
async def test_a_player_whom_a_restore_drops_comes_back_with_the_access_that_they_had_last(
    earlier, store, restore, femhundre, tmp_path, how
):
    newcomer, token = await add_player(store, "Etternøler")
    await operating.set_role(store, newcomer.player_id, ROLE_ADMIN)
    invitation = await invite(store)
    later = (await femhundre("export", "--all")).stdout
    await operating.issue_token(store, newcomer.player_id)
    await operating.ban(store, newcomer.player_id, "Juks")
    await InvitationRecords(store).change(invitation, withdrawn)
    await restore(earlier)
    shutil.rmtree(tmp_path / "aside")
    (kept,) = await store.call("HVALS", DROPPED_KEY)
    assert ("Etternøler".encode() in kept, b"Juks" in kept) == (False, False)

    await (restore(later) if how == "restore" else femhundre("import", "-", input=later))
    record = await record_of(store, newcomer)
    assert (record.name, record.account.HasField("ban")) == ("Etternøler", True)
    assert device_with(record, hash_token(token)) is None
    assert (await InvitationRecords(store).find(invitation)).status == "withdrawn"
    await femhundre("verify", "-", input=(await femhundre("export", "--all")).stdout)


async def test_a_user_name_that_the_backup_has_taken_costs_no_ban_and_a_banned_seat_gets_its_stand_in(
    seats, store, restore, femhundre
):
    async def name(seat, user_name):
        before = await record_of(store, seat)
        await Players(store).save(
            revised(before, lambda r: setattr(r.account, "user_name", user_name)), before
        )

    await (game := GameBuilder(seats)).store(store)
    older = (await femhundre("export", "--all")).stdout
    await name((await add_player(store))[0], "felles")
    newer = (await femhundre("export", "--all")).stdout
    await restore(older)
    await name(seats[1], "felles")
    await operating.ban(store, seats[1].player_id)
    assert "lost their user name" in "".join((await restore(newer))["notes"])
    assert (await record_of(store, seats[1])).account.HasField("ban")
    assert fold(await GameLogs(store).read(game.id)).attendance.stand_ins == {1}


async def test_what_was_set_aside_of_another_store_is_not_carried_over(
    earlier, seats, store, restore, femhundre
):
    await femhundre("players", "ban", seats[0].player_id)
    await restore(earlier)
    await store.call("FLUSHALL")
    await restore(earlier)
    assert not (await record_of(store, seats[0])).account.HasField("ban")


async def test_a_redis_that_can_lose_writes_is_refused(earlier, own_redis, femhundre, tmp_path):
    await own_redis.nodes[0].ask("CONFIG", "SET", "appendfsync", "no")
    done = await femhundre(
        "restore", "-", "--aside", tmp_path / "a", input=earlier, redis=own_redis.url, status=1
    )
    assert "FEMHUNDRE_ACCEPT_DATA_LOSS" in done.failure


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["zeros", "no manifest"])
async def test_a_journal_that_redis_cannot_load_still_gives_its_bans(earlier, femhundre, tmp_path, damage):
    data = tmp_path / "data"
    await femhundre("restore", "-", "--data", data, input=earlier)
    await femhundre("players", "ban", "Bo", "--data", data)
    if damage == "zeros":
        (journal,) = data.glob("redis/appendonlydir/*.incr.aof")
        journal.write_bytes(journal.read_bytes() + bytes(40_000))
    else:
        (data / "redis/appendonlydir/appendonly.aof.manifest").unlink()
    done = await femhundre("restore", "-", "--data", data, input=earlier)
    assert ("Redis does not start" in done.stderr, "for members only" in done.stdout) == (True, True)
    assert "Bo" in (await femhundre("players", "list", "--banned", "--data", data)).stdout


async def test_the_later_change_wins_where_two_histories_have_parted(
    earlier, seats, store, restore, femhundre
):
    for name in ("Åse B", "Åse C"):
        await operating.rename(store, seats[0].player_id, name)
    longer = (await femhundre("export", "--all")).stdout
    await store.call("FLUSHALL")
    await femhundre("import", "-", input=earlier)
    await operating.ban(store, seats[0].player_id)
    await restore(longer)
    assert (await record_of(store, seats[0])).account.HasField("ban")
    await femhundre("verify", "-", input=(await femhundre("export", "--all")).stdout)


@pytest.mark.slow
async def test_a_data_folder_that_is_new_in_use_or_too_damaged_to_start(earlier, femhundre, tmp_path):
    data = tmp_path / "new" / "data"

    async def restore(status=0):
        return await femhundre("restore", "-", "--data", data, input=earlier, status=status)

    assert "set aside" not in (await restore()).stdout
    with local_redis(data):
        assert "stop it first" in (await restore(status=1)).failure
    assert f"To go back, restore {data / 'replaced'}" in (await restore()).stdout

    (journal,) = data.glob("redis/appendonlydir/*.incr.aof")
    journal.write_bytes(spoilt := b"oops" + journal.read_bytes())
    await femhundre("games", "--data", data, status=1)
    assert "Redis does not start" in (await restore()).stderr
    assert [file.read_bytes() for file in data.glob("replaced/*/redis/appendonlydir/*.incr.aof")] == [spoilt]
    assert (await femhundre("export", "--all", "--data", data)).stdout.count("\n") == earlier.count("\n")

    await femhundre("players", "erase", "Åse", "--yes", "--data", data)
    shutil.rmtree(data / "redis")
    shutil.rmtree(data / "replaced")
    await restore()
    assert "Åse" not in (await femhundre("games", "--data", data)).stdout


@pytest.mark.slow
async def test_commands_say_once_and_in_words_where_an_erased_name_may_be_left(
    seats, store, femhundre, tmp_path
):
    await add_game(store, seats, moves=1)  # A restore has to erase a player who is still seated.
    earlier = (await femhundre("export", "--all")).stdout
    restore = ("restore", "-", "--aside", tmp_path / "aside")
    await femhundre(*restore, input=earlier)
    with capture_logs() as logged:
        erased = await femhundre("players", "erase", "Åse", "--yes")
        restored = await femhundre(*restore, input=earlier)
    assert [done.output.count("may still hold the names") for done in (erased, restored)] == [1, 1]
    assert [line for line in logged if line["log_level"] != "debug"] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
async def test_what_root_restores_and_sets_aside_belongs_to_the_folders_owner(earlier, femhundre, tmp_path):
    (data := tmp_path / "data").mkdir()
    os.chown(data, 4321, 4321)
    for _ in range(2):
        await femhundre("restore", "-", "--data", data, input=earlier)
    assert {path.stat().st_uid for path in data.rglob("*")} == {4321}

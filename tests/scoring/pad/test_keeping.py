"""What archiving, backups, restores, erasure and the download do with score pads."""

import json
import math
import zlib

import pytest
from sqlalchemy import select

from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre_services.accounts.erasure import erasing, typed_names
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.event_logs import feature as keeping
from femhundre_services.store.archive.schema import EVENT_LOGS
from femhundre_services.store.event_logs.aside import take_out
from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.mismatch import find_mismatch
from femhundre_services.store.shared.pads import PadLogs
from tests.scoring.pad.stored import archive_all, store_pad
from tests.support import operating
from tests.support.archiving import reopen_archive, sql, wipe
from tests.support.callers import refusal, rest_of
from tests.support.erasing import erase
from tests.support.pads import enter, get, make_pad, names_on, people, written


@pytest.fixture
async def visitor(replica):
    return await replica("scoring", "lobby")


async def stored_bytes(store):
    in_redis = [await store.call("HVALS", key) for key in await store.call("KEYS", "fh:{pads}:log:*")]
    rows = await sql(store, select(EVENT_LOGS.c.entries))
    return b"".join([*map(b"".join, in_redis), *(zlib.decompress(each) for (each,) in rows)])


async def test_an_archived_pad_takes_no_room_in_redis_and_can_still_be_listed_and_corrected(visitor, store):
    (ann,) = await people(visitor, "Ann")
    pad = await enter(ann, await make_pad(ann, ann, "Gjest"), 1, 500, 0)
    await archive_all(store)
    shared = {b"fh:{pads}:counters", b"fh:{pads}:evicted", b"fh:{pads}:due:clock"}
    assert set(await store.call("KEYS", "fh:{pads}:*")) <= shared
    assert (await ann.ListPads()).pads == [pad]
    await ann.CorrectPadRound(pad_id=pad.setup.game_id, round=1, written=written(50, 0))
    assert (await enter(ann, pad, 2, 5, 5)).totals == [55, 5]


async def test_a_removed_name_leaves_the_store_and_no_older_backup_brings_it_back(
    settings, connect, store, femhundre, tmp_path
):
    async with hosting(settings(), ("scoring", "lobby")) as stack:
        (ann,) = await people(await connect(stack), "Ann")
        pad = await enter(ann, await make_pad(ann, "Gunnhild", "Per"), 1, 500, 0)
        await archive_all(store)
        await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
        assert "Gunnhild" in backup.read_text()
        await ann.RemovePadName(pad_id=pad.setup.game_id, seat=0)
        await move_idle(PadLogs(store), 0)
        assert b"Gunnhild" not in await stored_bytes(store)
        assert "Pads: 0 loaded, 1 already there" in (await femhundre("import", backup)).stdout
        assert names_on(await get(ann, pad)) == ["", "Per"]
    await femhundre("restore", backup, "--aside", tmp_path / "aside")
    reopen_archive(store)
    assert b"Gunnhild" not in (found := await stored_bytes(store))
    assert b"Per" in found


async def test_a_backup_brings_pads_back_where_they_lay_and_a_later_one_adds_to_them(
    settings, connect, store, redis_url, femhundre, tmp_path, monkeypatch
):
    monkeypatch.setattr(keeping, "_BYTES_ON_A_LINE", 1)
    earlier, later = tmp_path / "earlier.jsonl", tmp_path / "later.jsonl"
    async with hosting(settings(), ("scoring", "lobby")) as stack:
        (ann,) = await people(await connect(stack), "Ann")
        old = await enter(ann, await make_pad(ann, ann, "Gjest"), 1, 500, 0)
        await archive_all(store)
        live = await make_pad(ann, ann, "Gjest")
        await femhundre("export", "--all", "-o", earlier)
        live = await enter(ann, live, 1, 10, 20, request_id="r")
        await femhundre("export", "--all", "-o", later)
    assert later.read_text().count('"eventLog"') == 4
    await femhundre("compare", earlier, later, status=1)
    wipe(redis_url)
    assert "Pads: 2 loaded" in (await femhundre("import", earlier)).stdout
    assert "Pads: 1 loaded, 1 already there" in (await femhundre("import", later)).stdout
    assert await PadLogs(store).ids_in_redis() == [live.setup.game_id]
    async with hosting(settings(), ("scoring",)) as stack:
        ann = ann.at(await connect(stack))
        assert (await ann.ListPads()).pads == [live, old]
        assert await enter(ann, live, 1, 10, 20, request_id="r") == live


@pytest.mark.slow
@pytest.mark.parametrize("is_archived", [False, True])
async def test_a_damaged_pad_makes_backups_partial_until_it_is_set_aside_and_an_import_brings_it_back(
    visitor, store, femhundre, tmp_path, is_archived
):
    (ann,) = await people(visitor, "Ann")
    pad, pads = await enter(ann, await make_pad(ann, ann, "B"), 1, 500, 0), PadLogs(store)
    damaged, backup = pad.setup.game_id, tmp_path / "backup.jsonl"
    await femhundre("export", "--all", "-o", backup)
    earlier = backup.read_text()
    assert "not damaged" in (await femhundre("set-aside", damaged, status=1)).failure
    if is_archived:
        await archive_all(store)
        await sql(store, EVENT_LOGS.update().values(entries=b"\xff"))
    else:
        await store.call("HSET", pads.keys.log(damaged), 1, b"\xff")
    sound = await make_pad(ann, "A", "B")
    await move_idle(pads, math.inf)
    assert await pads.ids_in_redis() == [damaged] * (not is_archived)
    assert (await ann.ListPads()).pads[0] == sound
    exported = await femhundre("export", "--all", "-o", backup, status=1)
    assert "games, pads or tournaments named above: 1" in exported.failure
    partial = tmp_path / "backup.partial.jsonl"
    assert sound.setup.game_id in partial.read_text()
    verdict = (await femhundre("verify", partial)).stdout
    assert ", pads 1\nPARTIAL. Damaged games, pads or tournaments that it lacks: 1" in verdict

    await femhundre("set-aside", damaged)
    assert await store.call("EXISTS", *pads.keys.kept(damaged))
    assert await refusal(get(ann, pad)) == "PAD_NOT_FOUND"
    assert (await ann.GetPlayerStats()).stats.games == 0
    await femhundre("export", "--all", "-o", backup)
    await femhundre("rebuild", "--check")

    await femhundre("import", "-", input=earlier)
    assert (await get(ann, pad), (await ann.GetPlayerStats()).stats.games) == (pad, 1)
    assert "leftOut" not in (await femhundre("export", "--all")).stdout


async def test_a_backup_of_a_redis_that_is_older_than_the_archive_has_the_archives_pads(store, femhundre):
    await store_pad(store, 500, 0)
    whole = [line for line in (await femhundre("export", "--all")).stdout.splitlines() if "eventLog" in line]
    pads = PadLogs(store)
    (log,) = [each async for each in pads.all(pytest.fail)]
    await store.call("DEL", *await store.call("KEYS", "fh:{pads}:*"))
    assert whole[0] in (await femhundre("export", "--all")).stdout
    await pads.append(log.id, lambda _: log.entries()[:1])
    assert whole[0] in (await femhundre("export", "--all")).stdout


@pytest.mark.slow
async def test_removed_names_leave_the_journal_together_after_a_wait(tmp_path, monkeypatch):
    def is_in_files():
        return any(b"=Per" in file.read_bytes() for file in tmp_path.rglob("*.aof*"))

    with local_redis(tmp_path) as url:
        async with open_store(url, archive=f"sqlite:///{tmp_path}/archive.sqlite") as store:
            await store_pad(store, 500, 0)
            pads, process = PadLogs(store), operating.process_on(store)
            (pad_id,) = await pads.all_ids()
            await pads.change(pad_id, lambda pad: [PadEntry(name_removed=1)])
            monkeypatch.setattr(erasing, "_FILES_POLL_SECONDS", 0)
            await process.replicas.check_in()
            await process.one(erasing.Eraser).keep_clearing_files()
            assert is_in_files()
            monkeypatch.setattr(typed_names, "WAIT_SECONDS", 0)
            await process.one(erasing.Eraser).keep_clearing_files()
            assert not is_in_files()
            assert not await store.call("EXISTS", pads.keys.in_files)


@pytest.mark.slow
async def test_a_player_downloads_their_pads_and_erasure_takes_their_name_and_those_they_typed(
    visitor, store, femhundre, tmp_path, monkeypatch
):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0)
    she, bo = await people(visitor, "Gunnhild", "Bo")
    hers = await enter(she, await make_pad(she, "Tordenskjold", bo), 1, 500, 0)
    await archive_all(store)
    his, _ = await make_pad(bo, she, "Per"), await make_pad(bo, bo, "Per")
    download = json.loads("".join(each.text for each in await rest_of(she.DownloadAccount())))
    assert [pad["setup"]["gameId"] for pad in download["pads"]] == [his.setup.game_id, hers.setup.game_id]
    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    await take_out(pads := PadLogs(store), (await make_pad(she, "Tordenskjold", "B")).setup.game_id)
    await erase(store, she.id)
    assert not await store.call("KEYS", f"{pads.keys.aside}*")
    await femhundre("import", backup)
    assert [names_on(await get(bo, pad)) for pad in (hers, his)] == [["", "Bo"], ["(erased)", "Per"]]
    assert b"Tordenskjold" not in await stored_bytes(store)
    assert (await get(bo, hers)).totals == [500, 0]


async def test_an_archive_that_has_lost_a_pad_is_noticed_until_a_backup_fills_it_in(
    visitor, store, femhundre
):
    (ann,) = await people(visitor, "Ann")
    pad = await enter(ann, await make_pad(ann, "A", "B"), 1, 5, 0)
    backup = (await femhundre("export", "--all")).stdout
    await archive_all(store)
    await sql(store, EVENT_LOGS.delete())
    assert "lacks 2 score pad or tournament events" in (await find_mismatch(store)).problems[0]
    await femhundre("import", "-", input=backup)
    await archive_all(store)
    assert not (await find_mismatch(store)).problems
    assert await get(ann, pad) == pad

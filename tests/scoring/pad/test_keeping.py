"""What archiving, backups, restores, erasure and the download do with score pads."""

import json
import math
import zlib

import pytest
from sqlalchemy import select

from femhundre_services.accounts.erasure import erasing
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.event_logs import feature as keeping
from femhundre_services.store.archive.schema import EVENT_LOGS
from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.shared.mismatch import find_mismatch
from femhundre_services.store.shared.pads import PadLogs
from tests.support.archiving import reopen_archive, sql, wipe
from tests.support.callers import rest_of
from tests.support.erasing import erase
from tests.support.pads import enter, get, make_pad, names_on, people, written
from tests.support.waiting import eventually


@pytest.fixture
async def visitor(replica):
    return await replica("scoring", "lobby")


async def archive_all(store):
    async def is_done():
        await move_idle(pads, math.inf)
        return not await pads.ids_in_redis()

    pads = PadLogs(store)
    await eventually(is_done)


async def stored_bytes(store):
    in_redis = [await store.call("HVALS", key) for key in await store.call("KEYS", "fh:{pads}:log:*")]
    rows = await sql(store, select(EVENT_LOGS.c.entries))
    return b"".join([*map(b"".join, in_redis), *(zlib.decompress(each) for (each,) in rows)])


async def test_an_archived_pad_takes_no_room_in_redis_and_can_still_be_listed_and_corrected(visitor, store):
    (ann,) = await people(visitor, "Ann")
    pad = await enter(ann, await make_pad(ann, ann, "Gjest"), 1, 500, 0)
    await archive_all(store)
    assert sorted(await store.call("KEYS", "fh:{pads}:*")) == [b"fh:{pads}:counters", b"fh:{pads}:evicted"]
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


async def test_a_damaged_pad_makes_a_backup_partial_and_holds_up_no_other(visitor, store, femhundre):
    (ann,) = await people(visitor, "Ann")
    damaged, sound = [(await make_pad(ann, "A", "B")).setup.game_id for _ in range(2)]
    await store.call("HSET", (pads := PadLogs(store)).keys.log(damaged), 1, b"\xff")
    await move_idle(pads, math.inf)
    assert await pads.ids_in_redis() == [damaged]
    done = await femhundre("export", "--all", status=1)
    assert damaged in done.failure
    assert sound in done.stdout
    assert [pad.setup.game_id for pad in (await ann.ListPads()).pads] == [sound]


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
    await erase(store, she.id)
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

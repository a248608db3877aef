"""A slow game's talk waits for its players."""

import json

import pytest

from femhundre.v1.talk_pb2 import PHRASE_HELLO, Remark
from femhundre_services.accounts.erasure import erasing
from femhundre_services.accounts.erasure.download import download
from femhundre_services.game.talk.kept import KeptTalk
from femhundre_services.store import clock
from femhundre_services.store.shared.indexes import is_live
from tests.support import operating
from tests.support.tables import until_caught_up
from tests.support.waiting import eventually

DAY = 24 * 3600


@pytest.fixture
def kept(store):
    return KeptTalk(operating.process_on(store))


def words(message):
    return [remark.text or remark.phrase for remark in message.remarks]


async def test_a_replica_that_never_heard_it_has_it_outside_the_log(deal, stub, replica, kept):
    slow, quick = await deal(private=True, turn_seconds=DAY), await deal(private=True, turn_seconds=600)
    said = await slow.act(stub, "Say", 0, text="Din tur, Bjørn", request_id="1")
    await slow.act(stub, "Say", 1, phrase=PHRASE_HELLO)
    await quick.act(stub, "Say", 0, text="Hei")
    later = await replica()
    assert await slow.act(later, "Say", 0, text="Din tur, Bjørn", request_id="1") == said
    assert words(await slow.act(later, "GetView", 1)) == ["Din tur, Bjørn", PHRASE_HELLO]
    assert words(await slow.act(later, "GetView", None)) == [PHRASE_HELLO]
    assert words((await until_caught_up(slow.watch(later, 1)))[1]) == ["Din tur, Bjørn", PHRASE_HELLO]
    assert len(await slow.logs.read(slow.game_id)) == 1
    assert [record.game_id for record in await kept.all()] == [slow.game_id]


async def test_only_the_latest_fifty_are_kept(deal, kept):
    game = await (await deal(turn_seconds=DAY)).stored()
    for number in range(52):
        await kept.keep(game, Remark(remark_id=str(number)))
    assert [int(remark.remark_id) for remark in await kept.remarks(game)] == list(range(2, 52))


async def test_it_goes_a_turns_time_after_the_game(deal, stub, store, kept, monkeypatch):
    table = await deal(turn_seconds=DAY)
    await table.act(stub, "Say", 0, phrase=PHRASE_HELLO)
    record = await kept.get(table.game_id)
    assert (await kept.expired(record), kept.lifetime(record)) == (record, DAY)
    for seat in (0, 1):
        await table.act(stub, "Resign", seat)

    async def has_left():
        return not await is_live(store, table.game_id)

    await eventually(has_left)
    record, ended = await kept.expired(record), await table.stored()
    assert DAY - 60 < kept.lifetime(record) <= DAY
    assert await kept.expired(record) is None
    await kept.change(table.game_id, lambda _: None)
    monkeypatch.setattr(clock, "seconds", lambda: ended.time.seconds + DAY + 1)
    await kept.keep(ended, Remark(remark_id="late"))
    assert not await store.call("EXISTS", kept.key, kept.index_key, kept.due_key)


@pytest.mark.slow
async def test_a_download_and_a_backup_have_it_and_an_erasure_takes_it_for_good(
    deal, stub, store, kept, femhundre, monkeypatch
):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0)
    table, process = await deal(3, private=True, turn_seconds=DAY), operating.process_on(store)
    await table.act(stub, "Say", 0, text="Jeg heter Åse")
    await table.act(stub, "Say", 1, text="Hei, Åse")
    player_id = (await table.stored()).setup.seats[0].player_id
    own = json.loads("".join([text async for text in download(process, player_id)]))["remarks"]
    assert [(each["gameId"], each["remark"]["text"]) for each in own] == [(table.game_id, "Jeg heter Åse")]

    backup, before = (await femhundre("export", "--all")).stdout, await kept.all()
    await kept.change(table.game_id, lambda _: None)
    await femhundre("import", "-", input=backup)
    assert await kept.all() == before

    await operating.erase(store, player_id)
    await femhundre("import", "-", input=backup)  # which finishes the erasure
    assert not await kept.all()
    await femhundre("import", "-", input=backup)

    async def is_forgotten():
        return not words(await table.act(stub, "GetView", 1))

    await eventually(is_forgotten)

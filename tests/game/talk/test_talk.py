"""Table talk."""

import asyncio

import pytest

from femhundre.v1.talk_pb2 import PHRASE_HELLO, PHRASE_THANKS
from femhundre_client import Client, Phrase
from femhundre_services.game.talk import remarks
from femhundre_services.store.redis.keys import partition_of
from tests.support.callers import refused
from tests.support.tables import until_caught_up
from tests.support.waiting import eventually


async def next_remarks(stream):
    async with asyncio.timeout(30):
        while not (message := await stream.read()).remarks:
            pass
    return [(remark.seat, remark.text or remark.phrase) for remark in message.remarks]


async def test_text_reaches_the_players_on_any_replica_and_phrases_reach_spectators_too(replica, deal):
    one, other = await replica(), await replica()
    table = await deal(2, private=True)
    speaker, hearer = one.with_token(table.tokens[0]), other.with_token(table.tokens[1])
    version = (await other.GetView(game_id=table.game_id)).view.cursor.version
    player, spectator = hearer.WatchGame(game_id=table.game_id), other.WatchGame(game_id=table.game_id)

    await speaker.Say(game_id=table.game_id, text="  <b>Hei</b>\r\n på   deg 👩‍👩‍👧 ")
    assert await next_remarks(player) == [(0, "<b>Hei</b> på deg 👩‍👩‍👧")]
    await speaker.Say(game_id=table.game_id, phrase=PHRASE_HELLO)
    assert await next_remarks(player) == await next_remarks(spectator) == [(0, PHRASE_HELLO)]

    seen = await hearer.GetView(game_id=table.game_id)
    assert (len(seen.remarks), seen.view.cursor.version) == (2, version)
    assert [remark.phrase for remark in (await other.GetView(game_id=table.game_id)).remarks] == [
        PHRASE_HELLO
    ]


async def test_a_replica_listens_only_to_the_partitions_of_its_games(replica, deal, store, monkeypatch):
    async def listeners():
        channels = map(remarks.talk_channel, range(store.partitions))
        counts = (await store.call("PUBSUB", "NUMSUB", *channels))[1::2]
        return {partition: count for partition, count in enumerate(counts) if count}

    monkeypatch.setattr(remarks, "_KEPT_SECONDS", 0)
    monkeypatch.setattr(remarks, "_POLL_SECONDS", 0.1)
    busy, _, table = await replica(), await replica(), await deal()
    await until_caught_up(stream := table.watch(busy, 0))
    await eventually(lambda: is_equal(listeners(), {partition_of(table.game_id, store.partitions): 1}))
    stream.cancel()
    await eventually(lambda: is_equal(listeners(), {}))


async def is_equal(found, wanted):
    return await found == wanted


@pytest.mark.parametrize(
    ("private", "words", "naming"),
    [
        (False, {"text": "hi"}, "private"),
        (True, {"text": " \u200b\n"}, "blank"),
        (True, {"text": "a" * 201}, "200"),
        (True, {"text": "\x1b[2J"}, "U+001B"),
        (True, {"text": "a\u202eb"}, "U+202E"),
        (True, {"phrase": 99}, "set phrases"),
        (True, {}, "either"),
    ],
)
async def test_bad_words_are_refused_with_their_cause(stub, deal, private, words, naming):
    table = await deal(2, private=private)
    with refused("INVALID_REQUEST", naming):
        await stub.with_token(table.tokens[0]).Say(game_id=table.game_id, **words)


async def test_only_a_games_players_talk_and_they_may_after_its_end(stub, deal):
    table, elsewhere = await deal(2, then=lambda game: game.resign(0).resign(1)), await deal(2)
    with refused("NOT_SEATED"):
        await stub.with_token(elsewhere.tokens[0]).Say(game_id=table.game_id, phrase=PHRASE_THANKS)
    said = await stub.with_token(table.tokens[1]).Say(game_id=table.game_id, phrase=PHRASE_THANKS)
    assert list((await stub.GetView(game_id=table.game_id)).remarks) == [said.remark]


async def test_a_repeat_is_said_once_and_the_limit_holds_across_replicas(replica, deal):
    table = await deal(2)
    one, other = [(await replica(remarks_per_player=0.1)).with_token(table.tokens[0]) for _ in range(2)]
    answers = [await one.Say(game_id=table.game_id, phrase=PHRASE_HELLO, request_id="a") for _ in range(7)]
    assert (
        list((await one.GetView(game_id=table.game_id)).remarks) == [answers[0].remark] == [answers[6].remark]
    )
    for caller in (one, other, one, other):
        await caller.Say(game_id=table.game_id, phrase=PHRASE_HELLO)
    with refused("RATE_LIMITED"):
        await other.Say(game_id=table.game_id, phrase=PHRASE_HELLO)
    await other.with_token(table.tokens[1]).Say(game_id=table.game_id, phrase=PHRASE_HELLO)


async def test_neither_talk_nor_presence_is_written_to_disk(own_redis, host, tmp_path):
    stack = await host(redis=own_redis.url)
    async with Client(stack.target) as server:
        client = await server.sign_up("Kari")
        table = await client.tables.create(seats=2, private=True, start=True)
        game = client.game(table.game_id)
        await game.say("hemmelig")
        await game.say(Phrase.PHRASE_OOPS)
        assert await game.away_seats() == []
        assert [remark.text or remark.phrase for remark in await game.remarks()] == [
            "hemmelig",
            Phrase.PHRASE_OOPS,
        ]
        await game.resign()
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*.aof"))
    assert table.game_id.encode() in written
    for trace in (b"hemmelig", b"hemmelig".hex().encode(), b"{talk}", b"{presence}"):
        assert trace not in written

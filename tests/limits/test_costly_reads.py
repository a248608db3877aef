"""Costly reads are charged for their time, take turns, and keep out of the way of moves and of each other."""

import asyncio
import gzip
import json
import time
from contextlib import AsyncExitStack

import pytest

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.feed_pb2 import ListGamesResponse, WatchFeedResponse
from femhundre_services.gateway import serving
from femhundre_services.gateway.codec import to_json
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.reads import CostlyReads, costly, give_way, off_turn
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.keys import partition_key, partition_of
from tests.gateway.web import Web
from tests.scoring.seasons.results import add_result
from tests.support.archiving import ended_games
from tests.support.callers import refused, rest_of
from tests.support.games import add_player
from tests.support.sockets import socket_to
from tests.support.waiting import eventually

SETTINGS, HERE = Settings(), "127.0.0.1"


class Reader(Call):
    def __init__(self, reads, address):
        super().__init__({}, SETTINGS)
        self.reads, self._address = reads, address

    def peer(self):
        return self._address


def overdraw(reads, address=HERE):
    """For good, however slowly the test runs."""
    reads.credit_of(address).turns = 100


async def read(reads, address, done, name, turns=1):
    async with costly(Reader(reads, address)):
        for turn in range(turns):
            if turn:
                await give_way()
            done.append(name)
            time.sleep(0.001)  # noqa: ASYNC251


async def test_a_read_is_charged_for_its_time_but_not_for_waiting_on_its_caller():
    reads = CostlyReads(lambda: True)
    async with costly(Reader(reads, "10.0.0.1")), off_turn():
        await asyncio.sleep(0.2)
    assert reads.credit_of("10.0.0.1").allows_turn()
    async with costly(Reader(reads, "10.0.0.1")):
        await asyncio.to_thread(time.sleep, 0.2)
    assert not reads.credit_of("10.0.0.1").allows_turn()
    assert reads.credit_of("10.0.0.2").allows_turn()


async def test_a_greedy_caller_s_reads_go_one_by_one_and_others_pass_them():
    reads, done = CostlyReads(lambda: True), []
    overdraw(reads, "10.0.0.1"), overdraw(reads, "10.0.0.2")
    greedy = asyncio.gather(*(read(reads, "10.0.0.1", done, n, turns=2) for n in range(6)))
    await read(reads, "10.0.0.3", done, "with credit")
    await read(reads, "10.0.0.2", done, "without")
    await greedy
    assert done[0] == "with credit"
    assert done.index("without") <= 2
    assert [n for n in done if n in range(6)] == sorted([*range(6)] * 2)


async def test_a_call_s_second_read_keeps_the_place_of_its_first():
    overdraw(reads := CostlyReads(lambda: True))
    done = []

    async def read_twice(number):
        call = Reader(reads, HERE)
        for _ in range(2):
            async with costly(call):
                done.append(number)

    await asyncio.gather(*map(read_twice, range(3)))
    assert done == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("is_played", [True, False])
async def test_the_queue_rests_only_while_games_are_played(is_played):
    overdraw(reads := CostlyReads(lambda: is_played))
    async with costly(Reader(reads, HERE)):
        await asyncio.sleep(0.05)
    for _ in range(5):
        await asyncio.sleep(0)
    assert reads.queue.length(HERE) == is_played


async def test_a_read_that_is_stuck_or_cancelled_does_not_stop_the_queue():
    overdraw(reads := CostlyReads(lambda: False))
    done, given_up = [], []
    async with costly(Reader(reads, HERE)):
        tasks = [asyncio.create_task(read(reads, HERE, each, 1)) for each in (given_up, done)]
        await asyncio.sleep(0)
        tasks[0].cancel()
        await tasks[1]
    assert (given_up, done, reads.waiting_calls) == ([], [1], 0)


async def test_a_caller_with_too_many_reads_waiting_is_told_to_slow_down():
    overdraw(reads := CostlyReads(lambda: False))
    async with reads.queue.worker_for("another"):
        waiting = asyncio.gather(*(read(reads, HERE, [], n) for n in range(64)))
        await eventually(lambda: reads.queue.length(HERE) == 64)
        with pytest.raises(ApiError, match="Too many costly reads") as raised:
            await read(reads, HERE, [], "one more")
    assert raised.value.reason == ErrorReason.RATE_LIMITED
    await waiting


async def test_with_the_queue_at_a_stand_every_costly_read_waits_and_play_goes_on(host, connect, deal, store):
    ended, live = await deal(moves=None, rules={"target": 50}), await deal(moves=80)
    await store.call(
        "ZREM", partition_key(partition_of(ended.game_id, store.partitions), "deadlines"), ended.game_id
    )
    hosted = await host(max_calls=2)
    caller, reads = await connect(hosted), hosted.process.admission.reads
    game, long = {"game_id": ended.game_id}, {"game_id": live.game_id}
    calls = [
        lambda: caller.ListGames(),
        lambda: caller.ListLeaderboard(),
        lambda: caller.ListTables(),
        lambda: caller.GetScoreboard(**game),
        lambda: caller.GetView(**game),
        lambda: caller.GetView(**long, version=5),
        lambda: caller.ListEvents(**long),
        lambda: rest_of(caller.DownloadLog(**game)),
        lambda: caller.WatchGame(**long).read(),
        lambda: caller.WatchScoreboard(**game).read(),
        lambda: caller.WatchFeed().read(),
        lambda: caller.ListFeed(),
        lambda: caller.WatchActivity().read(),
        lambda: caller.ListActivity(),
    ]
    overdraw(reads)
    async with reads.queue.worker_for("another"):
        waiting = []
        for call in calls:
            waiting.append(asyncio.ensure_future(call()))
            await eventually(lambda: reads.queue.length(HERE) == len(waiting))
        await live.play(caller, 2)
        await caller.GetScoreboard(**long)
        assert not any(each.done() for each in waiting)
        with refused("RATE_LIMITED", "costly reads"):
            await caller.ListGames(timeout=1)
    answers = await asyncio.gather(*waiting)
    assert answers[4].view.HasField("ended")
    assert answers[5].view.cursor.version == 5


async def test_a_replica_learns_of_play_on_another(host, replica, deal):
    reads, table, stub = (await host("scoring")).process.admission.reads, await deal(), await replica()
    assert not reads.is_played()

    async def is_noticed():
        await table.play(stub, 1)
        return reads.is_played()

    await eventually(is_noticed)


async def test_long_answers_are_the_same_in_pieces_on_every_transport(stack, connect, store):
    people = [(await add_player(store, f'Åse {n} "}}'))[0] for n in range(4)]
    await ended_games(store, 1, target=700)
    for total in range(40):
        await add_result(store, *((who, total) for who in people))
    caller = await connect(stack)

    async def whole_page():
        return page if len((page := await caller.ListGames(page_size=40)).next_page_token) else None

    page, entry = await eventually(whole_page), await caller.WatchFeed(logs=True).read()
    assert min(page.ByteSize(), entry.ByteSize()) > 8192
    page = json.loads(to_json(ListGamesResponse.DESCRIPTOR, page.SerializeToString()))
    entry = json.loads(to_json(WatchFeedResponse.DESCRIPTOR, entry.SerializeToString()))
    overdraw(stack.process.admission.reads)
    async with AsyncExitStack() as running:
        for local in stack.methods, None:
            web = Web(await running.enter_async_context(serving(Settings(web_port=0), stack.target, local)))
            assert (await web.call("ScoringService/ListGames", {"pageSize": 40})).json == page
            headers = {"content-type": "application/json", "accept-encoding": "gzip"}
            zipped = await web.fetch("/femhundre.v1.ScoringService/ListGames", '{"pageSize": 40}', headers)
            assert json.loads(gzip.decompress(zipped.body)) == page
            running.callback((feed := await web.open("ScoringService/WatchFeed", {"logs": True})).close)
            assert await feed.json() == entry
            async with socket_to(web.port) as socket:
                assert await socket.call("ScoringService/ListGames", {"pageSize": 40}) == page
                assert await socket.call("ScoringService/WatchFeed", {"logs": True}) == entry

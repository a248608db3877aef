"""The checkpointed consumer, with a failover or a second replica staged between its reads and its write."""

import pytest

from femhundre_services.operations.backup.lines import backup
from femhundre_services.runtime.backup import Export
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store import log
from femhundre_services.store.projections.consumer import Consumer, read_batches
from femhundre_services.store.projections.projection import Problem
from femhundre_services.store.redis.keys import partition_key, stream_key
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog
from femhundre_services.store.shared.set_aside import set_result_aside
from tests.scoring.club import caught_up, game, history, members, season, stats
from tests.support.games import store_ended_game, store_game
from tests.support.operating import check, process_on, rebuild

FIRST, SECOND = (f"{number:032}" for number in range(2))  # both in partition 0
FEED = partition_key(0, "feed")


@pytest.fixture
def reported():
    return []


@pytest.fixture
def scorer(store, reported):
    return Consumer(Sheets(GameLogs(store), 0), reported.append)


@pytest.fixture
def counter(store, reported):
    return Consumer(Tallies(store), reported.append)


@pytest.fixture(params=["scorer", "counter"])
def consumer(request, scorer, counter):
    return {"scorer": scorer, "counter": counter}[request.param]


async def next_batch(consumer):
    (batch,) = await read_batches([consumer.projection])
    return batch


async def fail_over(store):
    """To a replica that had got no game and no result."""
    await store.call("DEL", *await store.call("KEYS", "fh:{[pr][0e]*"))


async def positions(store):
    return [position for position, _ in await ResultLog(store).page(0, 100)]


async def test_of_two_replicas_that_consume_one_batch_one_is_refused(store, consumer):
    await store_ended_game(store, game(game_id=FIRST))
    batch = await next_batch(consumer)
    assert [await consumer.consume(batch) for _ in range(2)] == [1, 0]


async def test_work_begun_before_a_rebuild_is_refused_after_it(store, consumer):
    await store_ended_game(store, game(game_id=FIRST))
    await rebuild(store)
    before = await consumer.projection.checkpoint()
    await rebuild(store)
    await store_ended_game(store, game(game_id=SECOND))
    batch = await next_batch(consumer)
    assert batch.checkpoint.position == before.position
    assert await consumer.consume(batch._replace(checkpoint=before)) == 0
    assert await consumer.consume(batch) == 1


@pytest.mark.parametrize("afterwards", [[], [SECOND], [SECOND, FIRST]])
async def test_a_batch_that_a_failover_took_from_the_source_skips_nothing(
    store, consumer, reported, afterwards
):
    await store_ended_game(store, game(game_id=FIRST))
    batch = await next_batch(consumer)
    await fail_over(store)
    for game_id in afterwards:
        await store_ended_game(store, game(game_id=game_id))
    await consumer.consume(batch)
    assert (await consumer.catch_up()).position == len(afterwards)
    assert reported == []
    assert not (await check(store)).differences


async def test_a_game_that_a_failover_lost_and_the_lobby_handed_over_again_is_no_alarm(
    store, scorer, reported
):
    """The feed is read before the failover and the log after it. Then the game is back at its position."""
    commits = game(game_id=FIRST)
    await store_game(store, commits[:1])
    batch = await next_batch(scorer)
    await fail_over(store)
    score = scorer.projection.project

    async def then_hand_over(*arguments):
        changes, scorer.projection.project = await score(*arguments), score
        assert changes == ([], [Problem("game", FIRST, "its log is missing")])
        await store_game(store, commits[:1])
        return changes

    scorer.projection.project = then_hand_over
    assert await scorer.consume(batch) == 1
    assert reported == []
    assert (await scorer.projection.read([FIRST]))[FIRST]


async def test_a_log_that_really_is_missing_is_reported_once_and_passed(store, scorer, reported):
    for game_id in (FIRST, SECOND):
        await store_game(store, game(game_id=game_id))
    await store.call("DEL", stream_key(FIRST, store.partitions))
    assert (await scorer.catch_up()).position == 2
    assert reported == [Problem("game", FIRST, "its log is missing")]
    assert list((await check(store)).unreadable.first) == reported


@pytest.mark.parametrize("removed", [[1], [3], [1, 2, 3]])
async def test_a_removed_results_position_is_not_given_out_again(store, removed):
    await season(store, await members(store), 3)
    await store.call("XDEL", RESULTS_KEY, *removed)
    await store_ended_game(store, game())
    assert await positions(store) == [position for position in (1, 2, 3, 4) if position not in removed]


async def test_gaps_in_the_results_hold_up_no_consumer_check_or_backup(store, host, connect, monkeypatch):
    players = await members(store, 2)
    for _ in range(6):
        await store_ended_game(store, game(players))
    await store.call("XDEL", RESULTS_KEY, 1, 3, 4, 6)
    scoring = await connect(await host("scoring"))
    await caught_up(store)
    assert (await stats(scoring, players[0])).games == 2
    assert not (await check(store)).differences
    assert (await rebuild(store)).results == 2
    monkeypatch.setattr(log, "_PAGE", 1)
    lines = [line async for line in backup(process_on(store), Export())]
    assert sum(line.startswith('{"result"') for line in lines) == 2


async def test_a_removed_result_does_not_cut_a_history_short(store, scoring):
    players = await members(store, 2)
    ids = [(await store_ended_game(store, game(players))).setup.game_id for _ in range(4)]
    await caught_up(store)
    for position in (2, 3):
        await set_result_aside(store, position, [])
    first = await history(scoring, players[0], page_size=1)
    second = await history(scoring, players[0], page_size=1, page_token=first.next_page_token)
    assert [result.setup.game_id for result in (*first.games, *second.games)] == [ids[3], ids[0]]


async def test_removing_the_feeds_last_entry_is_no_difference(store, scorer):
    for game_id in (FIRST, SECOND):
        await store_game(store, game(game_id=game_id))
    await scorer.catch_up()
    await store.call("ZREM", FEED, SECOND)
    assert await projection_lag(process_on(store)) == 0
    assert not (await check(store)).differences

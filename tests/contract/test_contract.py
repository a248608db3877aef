"""What the services rely on, checked on every topology."""

import asyncio

import pytest

from femhundre_client import play_bot
from femhundre_engine import BOTS, Rules
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.opening import durability_problems, open_store
from femhundre_services.store.redis.keys import partition_of, stream_key
from femhundre_services.store.shared.games import Append, GameLogs, Head, appended
from femhundre_services.store.shared.indexes import all_game_ids, lease_due_games, open_game_ids
from femhundre_services.store.shared.players import Players, hash_token
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.wakeups import partition_wakeups
from tests.support.games import add_player, played, setup_of, store_game
from tests.support.topologies import Cluster
from tests.support.waiting import eventually


def head_of(commit):
    return Head(commit.version, commit.marker)


async def test_the_url_alone_selects_the_topology(topology, redis_url):
    async with open_store(topology.url_of(topology.nodes[0]), timeout=10) as store:
        assert store.is_cluster == isinstance(topology, Cluster)
        unawaited = ["the Cluster has replicas, and FEMHUNDRE_WAIT_REPLICAS is 0, not 1"]
        assert await durability_problems(store) == (unawaited if store.is_cluster else [])


async def test_a_topology_is_durable_unless_it_fails_over_without_waiting(topology, store):
    assert bool(await durability_problems(store)) == topology.loses_writes


async def test_only_a_writer_who_has_seen_the_head_appends(store):
    logs, commits = GameLogs(store), played(setup := setup_of(), moves=3)
    await store_game(store, commits[:2])
    head = head_of(commits[1])
    for wrong in (Head(), head_of(commits[0]), head._replace(marker=head.marker ^ 1), head_of(commits[2])):
        assert not await logs.append(Append(setup.game_id, wrong, commits[3:]))
    rivals = [GameLogs(store).append(Append(setup.game_id, head, commits[2:])) for _ in range(4)]
    assert sum(await asyncio.gather(*rivals)) == 1
    assert await logs.read(setup.game_id) == commits
    assert await logs.follow(setup.game_id, head) == commits[2:]
    assert await logs.follow(setup.game_id, head._replace(marker=head.marker ^ 1)) is None


async def test_games_in_every_partition_are_indexed_and_announced(store):
    player, _ = await add_player(store)
    seats = [player, *setup_of(1).seats]
    ids = [f"{partition:08x}{'0' * 24}" for partition in range(store.partitions)]
    for game_id, wakeups in zip(ids, partition_wakeups(store, poll_seconds=3600), strict=True):
        with wakeups.waiter() as waiter:
            await anext(waiter)  # at once
            await anext(waiter)  # subscribed
            game = await store_game(store, played(setup_of(seats, game_id=game_id), moves=0))
            assert appended(await anext(waiter)) == [(game_id, game.version)]
    assert [game_id async for game_id in all_game_ids(store)] == ids
    assert await open_game_ids(store, player.player_id, "", 100) == ids


async def test_a_deadline_is_leased_to_one_taker_and_comes_up_again(store):
    commits = played(setup := setup_of(), moves=0)
    await GameLogs(store).append(Append(setup.game_id, Head(), commits, due=1000))
    group = [partition_of(setup.game_id, store.partitions)]
    taken = [await lease_due_games(store, group, now, now + 500, 8) for now in (999, 1000, 1499, 1500)]
    assert taken == [[], [setup.game_id], [], [setup.game_id]]


async def test_a_player_is_found_by_token_and_a_result_is_stored_once(store):
    player, token = await add_player(store)
    assert (await Players(store).by_token(hash_token(token))).player_id == player.player_id
    results, result = ResultLog(store), result_of(fold(played(setup_of(rules={"target": 50}))))
    assert [await results.add(result), await results.add(result)] == [True, False]
    assert await results.page(0, 10) == [(1, result)]


async def test_a_full_redis_refuses_a_whole_append_and_still_serves_reads(store, topology):
    logs, commits = GameLogs(store), played(setup := setup_of(), moves=2)
    game = await store_game(store, commits[:1])
    primary, _ = await topology.pair_of(stream_key(setup.game_id, store.partitions))
    await primary.ask("CONFIG", "SET", "maxmemory", 1)
    try:
        with pytest.raises(StoreUnavailable):
            await store_game(store, commits[1:], game)
        assert await logs.follow(setup.game_id, Head()) == commits[:1]
    finally:
        await primary.ask("CONFIG", "SET", "maxmemory", 0)
    await store_game(store, commits[1:], game)


async def test_a_game_goes_through_all_three_services(server):
    host, guest = await server.sign_up("Åse"), await server.sign_up("Bjørn")
    table = await host.tables.create(seats=2, rules=Rules(target=50))
    await guest.tables.join(table.table_id)
    game = await host.tables.start(table.table_id)
    view, _ = await asyncio.gather(*(play_bot(me.game(game.id), BOTS["steady"]) for me in (host, guest)))
    assert (await game.scoreboard()).totals == view.ended.totals

    async def is_counted():
        return (await guest.stats()).games == 1

    await eventually(is_counted)

"""What the services do when Redis is killed, frozen or misconfigured, or loses a reply."""

import asyncio
import json
from functools import partial

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre_client import Client
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.opening import FORMAT_KEY, FORMAT_VERSION, open_store
from femhundre_services.store.redis.keys import partition_of, wake_channel
from femhundre_services.store.shared.games import GameLogs, appended
from femhundre_services.store.wakeups import Wakeups
from tests.support.callers import refused
from tests.support.games import add_player, played, setup_of, store_game
from tests.support.relay import Relay
from tests.support.tables import until_caught_up, until_event
from tests.support.topologies import PASSWORD, Cluster, Replicated, Single
from tests.support.waiting import eventually


@pytest.fixture
def redis_url(own_redis):
    return own_redis.url


async def becomes(channel, status):
    async def has_status():
        answer = await HealthStub(channel).Check(HealthCheckRequest())
        return answer.status == HealthCheckResponse.ServingStatus.Value(status)

    await eventually(has_status)


@pytest.mark.parametrize("fault", ["kill", "freeze"])
@pytest.mark.slow
async def test_with_redis_away_calls_fail_in_time_health_says_so_and_all_recovers(
    own_redis, deal, host, connect, fault
):
    table, hosted, (node,) = await deal(), await host(), own_redis.nodes
    stub, seat = await connect(hosted), await table.turn()
    await until_caught_up(watch := table.watch(stub))
    await table.view(stub, seat)
    getattr(node, fault)()
    player = table.player(stub, seat)
    for call in (
        partial(player.MakeMoves, table.moves("draw", request_id="once")),
        partial(player.GetScoreboard, game_id=table.game_id),
        player.ListTables,
    ):
        # This deadline is shorter than the time-out on Redis, so it is what must prompt the answer.
        with refused(Reason.STORE_UNAVAILABLE) as caught:
            await call(timeout=1.9)
        assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
        assert str(node.port) not in caught.value.details()
    await becomes(stub.channel, "NOT_SERVING")
    await node.start() if fault == "kill" else node.thaw()
    await becomes(stub.channel, "SERVING")
    async with Client(hosted.target, token=table.tokens[seat]) as player:
        answer = await player.game(table.game_id).move("draw", request_id="once")
    assert [update.cursor for update in await until_event(watch, "drew")] == [answer.update.cursor]


async def test_every_acknowledged_move_outlives_a_sigkill_of_redis(own_redis, deal, replica):
    table, (node,) = await deal(), own_redis.nodes
    answers = await table.play(await replica(), 40)
    node.kill()
    await node.start()
    commits = await table.logs.read(table.game_id)
    assert [commit.marker for commit in commits[1:]] == [answer.update.cursor.marker for answer in answers]


async def test_a_reply_lost_after_the_commit_gives_one_append_and_a_success(own_redis, deal, host):
    table = await deal()
    async with Relay(own_redis.url) as relay:
        hosted = await host("game", redis=relay.url)
        lost = relay.lose_append_replies()
        async with Client(hosted.target, token=table.tokens[await table.turn()]) as player:
            answer = await player.game(table.game_id).move("draw")
    assert lost.done.is_set()
    assert [commit.marker for commit in await table.logs.read(table.game_id)][1:] == [
        answer.update.cursor.marker
    ]


async def test_a_primary_that_has_stepped_down_is_unavailable_and_its_connections_are_dropped(tmp_path):
    with Replicated(tmp_path) as pair:
        primary, replica = (await pair.start()).nodes
        async with open_store(pair.url, timeout=10) as store:
            connection = await store.call("CLIENT", "ID")
            await replica.ask("REPLICAOF", "NO", "ONE")
            await primary.ask("REPLICAOF", "127.0.0.1", replica.port)
            with pytest.raises(StoreUnavailable):
                await add_player(store)
            assert await store.call("CLIENT", "ID") != connection


@pytest.mark.parametrize("wait_replicas", [0, 1])
@pytest.mark.slow
async def test_a_subscription_leaves_a_primary_that_has_stepped_down(tmp_path, wait_replicas):
    with Replicated(tmp_path) as pair:
        primary, replica = (await pair.start()).nodes
        async with open_store(pair.url, wait_replicas=wait_replicas, timeout=2) as store:
            with Wakeups(store, wake_channel(0), poll_seconds=3600).waiter() as waiter:
                await anext(waiter)  # at once
                await anext(waiter)  # subscribed
                await replica.ask("REPLICAOF", "NO", "ONE")
                await primary.ask("REPLICAOF", "127.0.0.1", replica.port)
                with pytest.raises(StoreUnavailable):
                    await add_player(store)
                async with asyncio.timeout(20):
                    assert (await anext(waiter)).gap


@pytest.mark.slow
async def test_a_subscription_follows_its_partition_to_a_clusters_new_primary(tmp_path):
    commits = played(setup := setup_of(), moves=1)

    async def is_counted():
        return (await successor.ask("PUBSUB", "SHARDNUMSUB", channel))[1]

    with Cluster(tmp_path) as cluster:
        url = (await cluster.start()).url
        async with open_store(url, timeout=10) as writers, open_store(url, timeout=2) as watchers:
            channel = wake_channel(partition := partition_of(setup.game_id, watchers.partitions))
            _, successor = await cluster.pair_of(channel)
            logs = GameLogs(watchers)
            with logs.wakeups[partition].waiter() as waiter:
                await anext(waiter)  # at once
                await anext(waiter)  # subscribed
                await cluster.hand_over(channel)
                await cluster.settle()
                await asyncio.sleep(0.5)  # time to subscribe again, at the old primary's address
                await logs.read(setup.game_id)  # as a watcher's poll does
                await eventually(is_counted, 20)
                await store_game(writers, commits)
                async with asyncio.timeout(20):
                    while not (news := await anext(waiter)).names:
                        pass
    assert {game_id for game_id, _ in appended(news)} == {setup.game_id}


@pytest.mark.slow
async def test_a_redis_that_is_accepted_to_lose_moves_still_causes_a_warning(own_redis, serve):
    await own_redis.nodes[0].ask(
        "CONFIG", "SET", "appendfsync", "everysec", "maxmemory-policy", "allkeys-lru"
    )
    service = await serve("scoring", accept_data_loss=True)
    (warning,) = (line for line in service.log_lines() if line["level"] == "warning")
    assert "appendfsync is everysec" in warning["event"]
    assert "maxmemory-policy is allkeys-lru" in warning["event"]


async def test_a_store_of_a_newer_format_is_refused_and_left_alone(own_redis, host):
    (node,) = own_redis.nodes
    await node.ask("SET", FORMAT_KEY, json.dumps({"version": FORMAT_VERSION + 1}))
    with pytest.raises(OperatorError, match="upgrade femhundre"):
        await host()
    assert await node.ask("DBSIZE") == 1


async def test_the_error_for_an_unusable_redis_url_hides_its_password(tmp_path, own_redis):
    with Single(tmp_path, secure=True) as secure:
        url, plain = (await secure.start()).url, f"127.0.0.1:{own_redis.nodes[0].port}"
        causes = {
            url.replace("p%40ss", "hush"): "invalid username-password",
            url.partition("?")[0]: "certificate verify failed",
            f"redis://:hush/hush@{plain}": "percent-encode",
            f"redis://{plain},{plain}": "Only a Cluster",
            f"redis://{plain}?colour=1": "colour",
            f"redis+cluster://{plain}": "Cluster",
            f":hush@{plain}": "must begin with",
        }
        for bad, cause in causes.items():
            with pytest.raises((OperatorError, StoreUnavailable), match=cause) as caught:
                async with asyncio.timeout(30), open_store(bad, timeout=10):
                    pass
            assert not any(secret in str(caught.value) for secret in ("hush", PASSWORD, "word%2C"))


async def test_a_cancellation_is_never_lost_in_a_call_to_redis(store):
    async def keep_calling():
        while True:
            await store.call("PING")

    for turns in range(30):
        task = asyncio.create_task(keep_calling())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=10)
        assert task.cancelled(), f"lost after {turns} turns of the loop"


@pytest.mark.slow
async def test_a_cluster_whose_replicas_are_not_waited_for_is_refused(host, tmp_path):
    with Cluster(tmp_path) as cluster:
        url = (await cluster.start()).url
        with pytest.raises(OperatorError, match=r"WAIT_REPLICAS is 0.*FEMHUNDRE_ACCEPT_DATA_LOSS"):
            await host(redis=url)
        await host(redis=url, wait_replicas=1)
        await host(redis=url, accept_data_loss=True)

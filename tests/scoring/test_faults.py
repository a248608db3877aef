import asyncio
import socket

import pytest
from redis.asyncio import Redis
from redis.exceptions import ConnectionError as NotUp

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_log.table.result import result_of
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.redis_program import find_redis_server
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.scoring.sheets import sheets
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.opening import open_store
from femhundre_services.store.projections import consumer
from femhundre_services.store.redis.keys import partition_of
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.scoring.club import (
    assert_agrees,
    caught_up,
    everything,
    game,
    members,
    rounds_of,
    scoreboard,
    season,
    stats,
)
from tests.support.children import killed_at_the_end
from tests.support.games import store_ended_game, store_game
from tests.support.operating import check, process_on, rebuild
from tests.support.relay import Relay
from tests.support.waiting import eventually

SAVES = ("sheets", "tallies")


async def lose_save(relay, store, projection, *, after_commit):
    loss = await relay.lose_script(store, consumer._SAVE, after_commit=after_commit)
    loss.request = b"(?s)%s.*:%s" % (loss.request, projection.encode())
    return loss


async def assert_counted_once(store, scoring, players, games):
    await caught_up(store)
    for ended in games:
        game_id = ended.setup.game_id
        stored = (await Sheets(GameLogs(store), partition_of(game_id, store.partitions)).read([game_id]))[
            game_id
        ]
        assert_agrees(ScoreSheet.FromString(stored).scoreboard, ended)
    for player in players:
        played = sum(player in ended.setup.seats for ended in games)
        found = await stats(scoring, player)
        assert (found.games, found.rating.games) == (played, played)
    assert not (await check(store)).differences


@pytest.mark.parametrize("after_commit", [False, True])
@pytest.mark.parametrize("save", SAVES)
@pytest.mark.slow
async def test_a_projector_killed_between_reading_and_storing_loses_and_doubles_nothing(
    store, redis_url, host, connect, save, after_commit
):
    players, games, killed = await members(store), [], asyncio.Event()

    async def writer(seed):
        while not killed.is_set():
            going = None
            for commits in rounds_of(game(players[seed : seed + 2], seed, rated=True)):
                going = await store_game(store, commits, going)
                await asyncio.sleep(0.1)
            await ResultLog(store).add(result_of(going))
            games.append(going)

    writers = asyncio.gather(*(writer(number % 4) for number in range(12)))
    async with Relay(redis_url) as relay:
        storing = await lose_save(relay, store, save, after_commit=after_commit)
        async with killed_at_the_end("serve", "scoring", "--port", "0", "--redis", relay.url):
            await storing.done.wait()
    # Spares the test the five seconds for which the dead replica's share is still its own.
    await store.call("DEL", "fh:{meta}:replicas")
    scoring = await connect(await host("scoring"))
    killed.set()
    await writers
    await assert_counted_once(store, scoring, players, games)


@pytest.mark.slow
async def test_a_dead_replicas_share_is_taken_over(store, redis_url, host, connect):
    survivor = await host("scoring")
    async with killed_at_the_end("serve", "scoring", "--port", "0", "--redis", redis_url):
        await eventually(lambda: len(survivor.process.replicas.alive) == 2)
    players = await members(store)
    await assert_counted_once(store, await connect(survivor), players, await season(store, players, 30))


@pytest.mark.slow
@pytest.mark.parametrize("save", SAVES)
async def test_a_reply_lost_after_the_commit_doubles_nothing(store, redis_url, settings, connect, save):
    players = await members(store)
    games = await season(store, players, 8)
    async with Relay(redis_url) as relay:
        lost = await lose_save(relay, store, save, after_commit=True)
        async with hosting(settings(redis=relay.url, redis_timeout=1), ["scoring"]) as replica:
            await lost.done.wait()
            games += await season(store, players, 4, seed=1)
            await assert_counted_once(store, await connect(replica), players, games)


async def test_replicas_share_the_games_between_them(store, host, connect, monkeypatch):
    replicas = [await host("scoring"), await host("scoring")]
    await replicas[0].process.replicas.check_in()
    read_by = {id(replica.process.store): [] for replica in replicas}
    read_sheets = sheets.read_sheets

    async def noted(reader, stored, **options):
        read_by.get(id(reader.store), []).extend(stored)
        return await read_sheets(reader, stored, **options)

    monkeypatch.setattr(sheets, "read_sheets", noted)
    players = await members(store, 2)
    games = [
        await store_ended_game(store, game(players, rated=True, game_id=f"{n:08x}{0:024}")) for n in range(16)
    ]
    await assert_counted_once(store, await connect(replicas[0]), players, games)
    assert [len(read) for read in read_by.values()] == [8, 8]


async def test_with_redis_full_reads_go_on_and_the_lag_shows_until_there_is_room(store, host, connect):
    players = await members(store)
    games = await season(store, players, 5)
    assert await projection_lag(process_on(store)) == 10
    await store.call("CONFIG", "SET", "maxmemory", "1")
    try:
        replica = await host("scoring")
        scoring, figures = await connect(replica), replica.process.replicas.own.figures
        await eventually(lambda: figures.get("projection_lag") == 10)
        assert metrics.PROJECTION_LAG.collect()[0].samples[0].value == 10
        assert_agrees(await scoreboard(scoring, games[0].setup.game_id), games[0])
        assert (await stats(scoring, players[0])).games == 0
    finally:
        await store.call("CONFIG", "SET", "maxmemory", "0")
    await assert_counted_once(store, scoring, players, games)
    await eventually(lambda: figures["projection_lag"] == 0)


@pytest.fixture
async def cluster_url(tmp_path):
    """A Cluster of one node, which refuses any script or command that spans slots."""
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, bus = first.getsockname()[1], second.getsockname()[1]
    options = f"--port {port} --cluster-port {bus} --bind 127.0.0.1 --cluster-announce-ip 127.0.0.1"
    options += " --appendonly yes --appendfsync always"
    server = await asyncio.create_subprocess_exec(
        find_redis_server(), *options.split(), "--cluster-enabled", "yes", cwd=tmp_path
    )

    async def is_up():
        try:
            info = await node.execute_command("CLUSTER INFO")
        except NotUp:
            return False
        if info["cluster_slots_assigned"] == "0":
            await node.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        return info["cluster_state"] == "ok"

    try:
        async with Redis(host="127.0.0.1", port=port) as node:
            await eventually(is_up)
        yield f"redis://127.0.0.1:{port}"
    finally:
        server.kill()
        await server.wait()


@pytest.mark.slow
async def test_scoring_and_rebuilding_work_on_a_cluster(cluster_url, host, connect):
    scoring = await connect(await host("scoring", redis=cluster_url, heartbeat=600))
    async with open_store(cluster_url, timeout=10) as store:
        assert store.is_cluster
        players = await members(store)
        games = await season(store, players, 20)
        await assert_counted_once(store, scoring, players, games)
        before = await everything(scoring, players, games)
        await rebuild(store)
        assert await everything(scoring, players, games) == before
        commits = game()
        going = await store_game(store, commits[:1])
        watching = scoring.WatchScoreboard(game_id=going.setup.game_id)
        await watching.read()
        ended = await store_game(store, commits[1:], going)
        assert_agrees((await watching.read()).scoreboard, ended)

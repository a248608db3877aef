"""A full Redis or a full disk is named, is warned of beforehand, and ends when there is room."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest
from structlog.testing import capture_logs

from femhundre_client import Client
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.capacity import measure_capacity
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.opening import open_store
from tests.stack.conftest import FEMHUNDRE
from tests.stack.test_local_redis import journal_of
from tests.support.archiving import ended_games, is_in_redis, move_all
from tests.support.children import Child, lasting_port
from tests.support.disks import small_disk
from tests.support.games import GameBuilder
from tests.support.relay import Relay
from tests.support.waiting import eventually


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", 32) as disk:
        yield disk


async def test_status_the_log_and_a_metric_warn_of_a_full_redis_and_status_then_fails(
    own_redis, host, femhundre
):
    (node,), url = own_redis.nodes, own_redis.url
    await node.ask("SETRANGE", "ballast", 40 * 2**20, "x")
    used = (await node.ask("INFO", "memory"))["used_memory"]
    await node.ask("CONFIG", "SET", "maxmemory", int(used / 0.85))
    with capture_logs() as logs:
        await host(redis=url)
        await eventually(lambda: any("of its memory" in line.get("cause", "") for line in logs))
    assert 0.8 < metrics.REDIS_MEMORY_USED.collect()[0].samples[0].value < 0.99
    assert "warning  Redis has used 8" in (await femhundre("status", redis=url)).stdout

    await node.ask("CONFIG", "SET", "maxmemory", used // 2)
    assert "PROBLEM  Redis is full" in (await femhundre("status", redis=url, status=1)).stdout
    found = json.loads((await femhundre("status", "--json", redis=url, status=1)).stdout)
    assert not found["healthy"]
    assert all(service["healthy"] for service in found["services"].values())

    await node.ask("CONFIG", "SET", "maxmemory", used * 2)
    assert "Redis has" not in (await femhundre("status", redis=url)).stdout


async def test_a_full_archive_disk_is_named_and_loses_no_game(disk, redis_url):
    async with open_store(redis_url, archive=local_archive(disk.path), timeout=10) as store:
        await store.archive.open()
        games = await ended_games(store, 2)
        disk.fill(leaving=2 * 2**20)
        assert f"The disk that holds {disk.path} is 94% full" in (await measure_capacity(store)).warnings
        disk.fill()
        with pytest.raises(ArchiveUnavailable, match=f"the disk that holds {disk.path} is full"):
            await move_all(store)
        assert f"{disk.path} is full" in (await measure_capacity(store)).problems[0]
        assert all([await is_in_redis(store, game_id) for game_id in games])
        disk.make_room()
        assert await move_all(store) == dict.fromkeys(games)


@pytest.mark.parametrize("trouble", ["full", "read-only"])
@pytest.mark.parametrize("stop", ["a clean stop", "a power cut"])
@pytest.mark.slow
async def test_a_folder_that_cannot_be_written_is_backed_up_whole(disk, tmp_path, femhundre, trouble, stop):
    original, data = tmp_path / "original", disk.path / "data"
    with local_redis(original) as url:
        async with open_store(url, archive=local_archive(original), timeout=10) as store:
            await ended_games(store, 2)
            await move_all(store)
            await GameBuilder().play(5).store(store)
            backup = (await femhundre("export", "--all", "--data", original, redis=None)).stdout
            if stop == "a power cut":
                shutil.copytree(original, data, ignore=shutil.ignore_patterns("*-shm"))
                assert (data / "archive.sqlite-wal").stat().st_size
                journal_of(data).write_bytes(journal_of(data).read_bytes() + bytes(5000))
    if stop == "a clean stop":
        shutil.copytree(original, data)
    journal = journal_of(data).read_bytes()
    disk.fill() if trouble == "full" else disk.make_read_only()

    assert (await femhundre("export", "--all", "--data", data, redis=None)).stdout == backup
    cause = f"the disk that holds {data}/redis is {trouble}"
    assert cause in (await femhundre("status", "--data", data, redis=None, status=1)).stdout
    assert cause in (await femhundre("rebuild", "--data", data, redis=None, status=1)).failure
    with pytest.raises(OperatorError, match=cause), local_redis(data):
        pass
    assert journal_of(data).read_bytes() == journal


@pytest.mark.slow
async def test_up_pauses_on_a_full_disk_and_plays_on_when_there_is_room(disk, tmp_path, femhundre):
    data, port = disk.path / "data", lasting_port()
    up = Child([*FEMHUNDRE, "up", "--data", data, "--port", port, "--web-port", 0], tmp_path / "up.log")
    up.spawn()
    try:
        await eventually(lambda: "is ready" in up.log.read_text(), 90)
        async with Client(f"127.0.0.1:{port}") as server:
            player = await server.sign_up("Åse")
            game = player.game((await player.tables.create(seats=2, turn_seconds=0, start=True)).game_id)
            disk.fill()
            cause, signed_up = f"the disk that holds {data}/redis is full", []

            async def sign_up_many():
                while "There is room again" not in up.log.read_text():
                    signed_up.append(await server.sign_up("Bjørn"))

            signing_up = asyncio.create_task(sign_up_many())
            await eventually(lambda: f"Play is paused: {cause}" in up.log.read_text(), 60)
            assert cause in (await femhundre("status", "--data", data, redis=None, status=1)).stdout
            assert game.id in (await femhundre("export", "--all", "--data", data, redis=None)).stdout
            assert not (await game.view()).HasField("ended")

            disk.make_room()
            await signing_up
            await game.resign()
            backup = (await femhundre("export", "--all", "--data", data, redis=None)).stdout
            assert backup.count(json.dumps("Bjørn")) == len(signed_up)
        assert up.log.read_text().count("Play is paused") == 1
    finally:
        up.process.terminate()
        up.process.wait()


def test_a_log_line_that_finds_the_disk_full_fails_nothing(disk):
    logs_a_line = (
        "import os, structlog; from femhundre_services.runtime import settings; "
        "from femhundre_services.runtime.telemetry import log_lines as logs; "
        "logs.configure_logs(settings.Settings()); structlog.get_logger().warning('full'); os._exit(7)"
    )
    with (disk.path / "log").open("w") as log:
        disk.fill()
        assert subprocess.run([sys.executable, "-c", logs_a_line], stderr=log).returncode == 7


async def test_a_lost_connection_is_not_taken_for_a_lack_of_room(own_redis):
    async with Relay(own_redis.url) as relay, open_store(relay.url, timeout=2) as store:
        relay.lose_request(b"\nEVAL\r", cut=True, times=10)
        with pytest.raises(StoreUnavailable):
            await measure_capacity(store)

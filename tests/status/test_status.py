import asyncio
import json

import pytest
from redis import Redis

from femhundre_client import Client
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.status.feature import read_status
from femhundre_services.store.errors import OperatorError


async def test_status_fails_when_a_service_is_down_and_still_shows_the_lag(host, redis_url, femhundre):
    stack = await host("game", "lobby")
    async with Client(stack.target) as server:
        await (await server.sign_up("Åse")).tables.create(seats=2, start=True)
    status = await asyncio.to_thread(femhundre, "status", "--redis", redis_url, "--json")
    found = json.loads(status.stdout)
    assert status.returncode == 1
    assert [name for name, service in found["services"].items() if not service["healthy"]] == ["scoring"]
    assert (found["lag"], found["store"]["live_games"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("appendfsync", "everysec"), ("appendonly", "no"), ("maxmemory-policy", "allkeys-lru")],
)
async def test_a_redis_that_can_lose_moves_is_refused_unless_that_is_accepted(own_redis, host, name, value):
    await own_redis.nodes[0].ask("CONFIG", "SET", name, value)
    with pytest.raises(OperatorError, match=f"{name} is {value}.*FEMHUNDRE_ACCEPT_DATA_LOSS"):
        await host(redis=own_redis.url)
    stack = await host(redis=own_redis.url, accept_data_loss=True)
    assert (await read_status(stack.process)).store.durable is False


@pytest.mark.slow
def test_status_tells_a_redis_that_can_lose_moves_from_one_that_will_not_say(up, femhundre, tmp_path):
    with local_redis(tmp_path / "lossy") as url, Redis.from_url(url) as redis:
        redis.config_set("appendfsync", "everysec")
        assert "NOT DURABLE: appendfsync is everysec" in femhundre("status", "--redis", url).stdout
        redis.execute_command("ACL", "SETUSER", "default", "-config")
        assert up(data=None, redis=url).address
        status = femhundre("status", "--redis", url)
        assert (status.returncode, "NOT DURABLE" in status.stdout) == (0, False)
        assert "durability not checked" in status.stdout


def test_a_mistyped_folder_is_one_clear_line_and_is_not_made(femhundre, tmp_path):
    status = femhundre("status", "--data", tmp_path / "typo", "--json")
    assert (status.returncode, status.stdout, len(status.stderr.splitlines())) == (1, "", 1)
    assert not (tmp_path / "typo").exists()


@pytest.mark.slow
def test_the_store_is_named_without_its_password(femhundre, tmp_path):
    with local_redis(tmp_path) as url, Redis.from_url(url) as redis:
        assert f"kept in  {tmp_path}\n" in femhundre("status", "--data", tmp_path).stdout
        redis.execute_command("ACL", "SETUSER", "kari", "on", ">hemmelig", "~*", "&*", "+@all")
        shown = femhundre("status", "--redis", url.replace("://", "://kari:hemmelig@")).stdout
    assert f"kept in  Redis at {url.removeprefix('unix://')}\n" in shown
    assert "hemmelig" not in shown

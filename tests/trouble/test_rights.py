"""A Redis user who lacks a right is refused before anything is written."""

import re
from pathlib import Path

import pytest

from femhundre_client import Client
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.rights import ACL_RULES, NEEDED
from tests.support.archiving import ended_games
from tests.support.topologies import Cluster

ROOT = Path(__file__).parents[2]
DOCUMENTED = re.search(
    r"ACL SETUSER femhundre on >PASSWORD (.*)", (ROOT / "docs/hosting/durability.md").read_text()
)[1]
ADVICE = re.escape(f"ACL SETUSER NAME {DOCUMENTED}") + "$"


@pytest.fixture
async def user(store, redis_url):
    async def with_rules(rules):
        await store.call("ACL", "SETUSER", "kari", "reset", "on", ">hemmelig", *rules.split())
        return redis_url.replace("://", "://kari:hemmelig@")

    yield with_rules
    await store.call("ACL", "DELUSER", "kari")


async def play_a_turn(hosted):
    async with Client(hosted.target) as server:
        player = await server.sign_up("Åse")
        game = player.game((await player.tables.create(seats=2, start=True)).game_id)
        await game.resign()
        assert (await game.view()).HasField("ended")


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ("~* +@all", "PUBLISH, SPUBLISH, SSUBSCRIBE, SUBSCRIBE"),
        ("~* &fh:wake &fh:feed &fh:results +@all", "SPUBLISH"),
        ("~fh:{meta}:* &* +@all", "DEL"),
        (f"{ACL_RULES} -zadd", "ZADD"),
        (f"{ACL_RULES} -pubsub|shardnumsub", "PUBSUB"),
        (f"{ACL_RULES} -@scripting", "eval"),
        (f"{ACL_RULES} -info", "info"),
    ],
)
async def test_a_service_and_a_command_refuse_with_the_line_that_is_needed(
    host, user, femhundre, rules, named
):
    url = await user(rules)
    with pytest.raises(OperatorError, match=f"{named}.*{ADVICE}") as refusal:
        await host(redis=url)
    assert "hemmelig" not in str(refusal.value)
    assert re.search(ADVICE, (await femhundre("abandon", "0" * 32, redis=url, status=1)).failure)


async def test_the_documented_line_is_enough(host, user, store, femhundre, tmp_path):
    await store.call("ACL", "LOG", "RESET")
    url, archive = await user(DOCUMENTED), f"sqlite:///{tmp_path}/archive"
    await play_a_turn(await host(redis=url, archive=archive))
    for command in ("status", "rebuild", "export --all", "archive"):
        await femhundre(*command.split(), "--archive", archive, redis=url)
    assert await store.call("ACL", "LOG") == []


async def test_a_user_who_may_only_read_can_make_a_backup(user, store, femhundre):
    (game_id,) = await ended_games(store, 1)
    url = await user("~fh:* +@read +@connection +@scripting +info +time")
    assert game_id in (await femhundre("export", "--all", redis=url)).stdout
    assert re.search(ADVICE, (await femhundre("rebuild", redis=url, status=1)).failure)


@pytest.mark.slow
async def test_on_a_cluster_every_primary_is_asked(host, tmp_path):
    with Cluster(tmp_path) as cluster:
        await cluster.start()
        for node in cluster.nodes:
            await node.ask("ACL", "SETUSER", "kari", "on", ">hemmelig", *DOCUMENTED.split())
        url = cluster.url.replace("://", "://kari:hemmelig@")
        await play_a_turn(await host(redis=url, wait_replicas=1))
        await (await cluster.primaries())[-1].ask("ACL", "SETUSER", "kari", "resetchannels")
        with pytest.raises(OperatorError, match=ADVICE):
            await host(redis=url)


def test_every_command_of_the_scripts_is_asked_about():
    """One that is refused halfway leaves the script's earlier writes in place."""
    scripts = "".join(script.read_text() for script in (ROOT / "services").rglob("*.lua"))
    used = set(re.findall(r"redis\.p?call\('(\w+)'", scripts))
    assert "XADD" in used
    assert used - set(re.findall(r"\w+", NEEDED)) == set()

import asyncio

import pytest

from femhundre_client import Client
from tests.deploy.deployment import deployed
from tests.deploy.play import constant_play, move_once, new_game
from tests.stack.processes import wait_until

pytestmark = pytest.mark.timeout(900)

REPLICAS = {"game": 3, "scoring": 2, "lobby": 2}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("scaled")) as stack:
        stack.follow_manual("Scale")
        yield stack


def replicas_of(stack):
    return {name: service["replicas"] for name, service in stack.femhundre("status")["services"].items()}


async def test_calls_on_one_connection_reach_every_replica(stack):
    async with Client(stack.address) as server:
        # Games are placed by their random ids, and a new replica takes a moment to be found.
        for _ in range(20):
            for _ in range(10):
                seats = await new_game(server)
                await seats[0].scoreboard(min_version=1)
                await move_once(seats)
            methods = {"game": "MakeMoves", "scoring": "GetScoreboard", "lobby": "CreatePlayer"}
            calls = {service: stack.calls_by_replica(service, method) for service, method in methods.items()}
            if all(all(counts.values()) for counts in calls.values()):
                break
    assert {service: sum(map(bool, counts.values())) for service, counts in calls.items()} == REPLICAS


async def test_the_calls_of_one_game_go_to_one_replica(stack):
    async with Client(stack.address) as server:
        seats = await new_game(server)
        before = stack.calls_by_replica("game", "MakeMoves")
        for _ in range(6):
            await move_once(seats)
    after = stack.calls_by_replica("game", "MakeMoves")
    assert sum(after[replica] > before[replica] for replica in after) == 1


@pytest.mark.parametrize(("harm", "cure"), [("kill", "start"), ("pause", "unpause")])
async def test_every_game_goes_on_without_a_replica(stack, harm, cure):
    async with Client(stack.address) as server:
        games = [await new_game(server) for _ in range(12)]
        calls = stack.calls_by_replica("game", "GetView")
        await asyncio.gather(*map(move_once, games))
        served = stack.calls_by_replica("game", "GetView")
        busiest = max(served, key=lambda replica: served[replica] - calls[replica])
        stack.shell(f"docker {harm} {busiest}")
        try:
            await asyncio.gather(*map(move_once, games))
        finally:
            stack.shell(f"docker {cure} {busiest}")


async def test_the_manual_s_upgrade_replaces_every_replica_and_fails_no_move(stack):
    old = {container for service in (*REPLICAS, "gateway") for container in stack.containers(service)}
    (stack.folder / "services" / "femhundre_services" / "newer.py").touch()
    async with Client(stack.address) as server, constant_play(server):
        await asyncio.to_thread(stack.follow_manual, "Upgrade")
    assert not old & set(stack.containers())
    wait_until(lambda: replicas_of(stack) == REPLICAS)
    for container in stack.containers("game lobby scoring gateway"):
        stack.shell(f"docker exec {container} python -c 'import femhundre_services.newer'")


def test_an_upgrade_that_cannot_start_says_why_and_leaves_the_old_replicas(stack):
    old = set(stack.containers("--all"))
    with (stack.folder / ".env").open("a") as settings:
        settings.write("FEMHUNDRE_HEARTBEAT=never\n")
    printed = stack.shell("! deploy/rolling-restart 2>&1")
    assert "Bad setting: FEMHUNDRE_HEARTBEAT" in printed
    assert set(stack.containers("--all")) == old
    assert stack.femhundre("status")["healthy"]

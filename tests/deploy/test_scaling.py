import asyncio
import json
import secrets

import pytest

from femhundre_client import Client, FemhundreError
from femhundre_services.store.redis.keys import partition_of
from tests.deploy.deployment import deployed
from tests.deploy.play import constant_play, move_once, new_game
from tests.gateway.web import Web
from tests.stack.processes import wait_until
from tests.support.sockets import SocketError, socket_to

pytestmark = pytest.mark.timeout(900)

REPLICAS = {"game": 3, "scoring": 2, "lobby": 2}
PARTITIONS = 45


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("scaled"), partitions=PARTITIONS) as stack:
        stack.follow_manual("Scale")
        yield stack


def is_healthy(stack, container):
    return stack.shell(f"docker inspect -f '{{{{.State.Health.Status}}}}' {container}").strip() == "healthy"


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


async def view_over_grpc(stack, game_id):
    async with Client(stack.address) as server:
        with pytest.raises(FemhundreError, match="No game has that id"):
            await server.game(game_id).view()


async def view_over_http(stack, game_id):
    headers = {"content-type": "application/json", "femhundre-game": game_id}
    request = json.dumps({"gameId": game_id})
    answer = await Web(stack.web_port).fetch("/femhundre.v1.GameService/GetView", request, headers)
    assert answer.status == 404


async def view_over_socket(stack, game_id):
    async with socket_to(stack.web_port, f"?game={game_id}") as socket:
        with pytest.raises(SocketError, match="GAME_NOT_FOUND"):
            await socket.call("GameService/GetView", {"gameId": game_id})


@pytest.mark.parametrize("view", [view_over_grpc, view_over_http, view_over_socket])
async def test_each_partition_has_one_replica_and_the_replicas_share_the_partitions(stack, view):
    async def replicas_that_serve(partitions):
        before = stack.calls_by_replica("game", "GetView")
        for partition in partitions:
            game_id = f"{PARTITIONS * secrets.randbits(26) + partition:08x}{secrets.token_hex(12)}"
            assert partition_of(game_id, PARTITIONS) == partition
            await view(stack, game_id)
        after = stack.calls_by_replica("game", "GetView")
        return {replica for replica in after if after[replica] > before[replica]}

    for partition in (0, PARTITIONS - 1):
        assert len(await replicas_that_serve([partition] * 16)) == 1
    assert len(await replicas_that_serve(range(PARTITIONS))) > 1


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
    wait_until(lambda: is_healthy(stack, busiest))


async def test_the_manual_s_upgrade_replaces_every_replica_and_fails_no_move(stack):
    stack.shell("docker compose up --wait --scale game=2")  # each replica takes seconds to replace
    old = {container for service in (*REPLICAS, "gateway") for container in stack.containers(service)}
    (stack.folder / "services" / "femhundre_services" / "newer.py").touch()
    async with Client(stack.address) as server, constant_play(server):
        await asyncio.to_thread(stack.follow_manual, "Upgrade")
    assert not old & set(stack.containers())
    wait_until(lambda: replicas_of(stack) == {"game": 2, "scoring": 1, "lobby": 1})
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

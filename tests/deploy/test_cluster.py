import asyncio

import pytest

from femhundre_client import Client, Patience
from tests.deploy.deployment import deployed
from tests.deploy.play import constant_play, finish, new_game
from tests.stack.processes import wait_until

pytestmark = pytest.mark.timeout(900)

NODES = ["redis", *(f"redis-{number}" for number in range(2, 7))]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("cluster"), "deploy/compose.cluster.yml") as stack:
        yield stack


def ask(stack, node, command):
    return stack.shell(f"docker compose exec -T {node} redis-cli {command}").split()


def primaries(stack, nodes=NODES):
    return [node for node in nodes if ask(stack, node, "role")[0] == "master"]


async def test_games_spread_over_three_primaries_and_are_intact_after_down_and_up(stack):
    async with Client(stack.address) as server:
        seats = await new_game(server)
        view, scoreboard = await finish(seats)
        for _ in range(40):
            await new_game(server)
        assert [int(ask(stack, node, "dbsize")[0]) > 0 for node in primaries(stack)] == [True] * 3
        stack.shell("docker compose down; docker compose up --wait")
        assert await seats[0].view() == view
        assert await seats[0].scoreboard() == scoreboard
    store = stack.femhundre("status")["store"]
    assert (store["cluster"], store["durable"], store["games"]) == (True, True, 41)


async def test_a_failover_fails_no_move(stack):
    def fail_over():
        victim = primaries(stack)[0]
        container = stack.containers(victim)[0]
        others = [node for node in NODES if node != victim]
        stack.shell(f"docker kill {container}")
        wait_until(lambda: len(primaries(stack, others)) == 3)
        stack.shell(f"docker start {container}")

    async with Client(stack.address, patience=Patience(overall=120)) as server, constant_play(server):
        await asyncio.to_thread(fail_over)


@pytest.mark.slow
async def test_a_rolling_restart_fails_no_move(stack):
    stack.shell("docker compose up --wait --scale game=2")
    async with Client(stack.address) as server, constant_play(server):
        await asyncio.to_thread(stack.shell, "deploy/rolling-restart")
    wait_until(lambda: stack.femhundre("status")["services"]["game"]["replicas"] == 2)


@pytest.mark.slow
async def test_a_restore_keeps_the_number_of_replicas(stack):
    stack.shell("docker compose up --wait --scale game=2")
    async with Client(stack.address) as server:
        await new_game(server)
        stack.shell("deploy/backup")
        games = stack.femhundre("status")["store"]["games"]
        await new_game(server)
    stack.shell("deploy/restore")
    assert stack.femhundre("status")["store"]["games"] == games
    assert len(stack.containers("game")) == 2

"""However many streams a program opens on one channel, each is served or refused, and none hangs."""

import asyncio
import re
from collections import Counter

import grpc
import pytest

from femhundre.v1 import admin_pb2, game_pb2, lobby_pb2, scoring_pb2
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre_client import Client
from tests.deploy.deployment import ROOT, cloned
from tests.deploy.play import move_once, new_game

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """HAProxy is published on the gRPC port, and Caddy on the other."""
    settings = {
        "domain": "localhost",
        "access": "open",
        "streams_per_address": 5000,
        "calls_per_address": 1e6,
    }
    with cloned(
        tmp_path_factory.mktemp("streams"), "deploy/compose.domain.yml", "ports.yml", **settings
    ) as stack:
        (stack.folder / "ports.yml").write_text(
            "services:\n"
            f"  edge: {{ports: !override ['127.0.0.1:{stack.port}:50051']}}\n"
            f"  caddy: {{ports: !override ['127.0.0.1:{stack.web_port}:443']}}\n"
        )
        stack.compose.start()
        yield stack


async def open_watches(channel, game_id, count, at_once):
    """Gives the streams that are served, and how many were refused with each message."""
    served, refusals = [], Counter()

    async def watch():
        stream = GameServiceStub(channel).WatchGame(game_pb2.WatchGameRequest(game_id=game_id))
        try:
            await stream.read()
            served.append(stream)
        except grpc.aio.AioRpcError as error:
            refusals[error.code(), error.details()] += 1

    for _ in range(count // at_once):
        await asyncio.wait_for(asyncio.gather(*(watch() for _ in range(at_once))), 60)
    return served, refusals


@pytest.mark.parametrize("at_once", [1, 600])
async def test_behind_caddy_one_channel_carries_more_streams_than_a_connection_can(stack, at_once):
    root = stack.shell("docker compose exec -T caddy cat /data/caddy/pki/authorities/local/root.crt")
    credentials = grpc.ssl_channel_credentials(root.encode())
    async with (
        Client(stack.address) as server,
        grpc.aio.secure_channel(f"localhost:{stack.web_port}", credentials) as channel,
    ):
        seats = await new_game(server)
        served, refusals = await open_watches(channel, seats[0].id, 600, at_once)
        assert not refusals
        version = await move_once(seats)
        async with asyncio.timeout(60):
            for stream in served:
                while (await stream.read()).update.cursor.version < version:
                    pass


async def test_haproxy_serves_more_streams_than_an_address_may_have_and_refuses_the_rest(stack):
    async with Client(stack.address) as server, grpc.aio.insecure_channel(stack.address) as channel:
        game_id = (await new_game(server))[0].id
        served, refusals = await open_watches(channel, game_id, 3100, 100)
        message = "At most 2900 streams may be open on one connection: open another"
        assert (len(served), refusals) == (2900, {(grpc.StatusCode.RESOURCE_EXHAUSTED, message): 200})
        await GameServiceStub(channel).GetView(game_pb2.GetViewRequest(game_id=game_id), timeout=60)
        for stream in served[:200]:
            stream.cancel()
        assert not (await open_watches(channel, game_id, 100, 100))[1]


def test_haproxy_knows_every_streaming_call():
    pattern = re.search(r"acl is_stream path_reg (\S+)", (ROOT / "deploy/haproxy.cfg").read_text())[1]
    for module in (admin_pb2, game_pb2, lobby_pb2, scoring_pb2):
        (service,) = module.DESCRIPTOR.services_by_name.values()
        for method in service.methods:
            assert re.search(pattern, f"/{method.name}") or not method.server_streaming, method.name

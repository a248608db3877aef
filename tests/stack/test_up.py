import json
import signal
import socket
import ssl
from contextlib import suppress
from urllib.request import Request, urlopen

import grpc
import psutil
import pytest
import trustme

from femhundre.v1 import game_pb2, game_pb2_grpc
from femhundre_client import Client
from femhundre_services.operations.hosting.home_network import likeliest
from femhundre_services.operations.hosting.stack import whole_stack
from femhundre_services.runtime.settings import Settings
from tests.stack.processes import gone


async def game_under_way(server):
    player = await server.sign_up("Åse")
    table = await player.tables.create(seats=2, turn_seconds=0, start=True)
    return player, player.game(table.game_id)


def fetch(url, body=None, context=None):
    request = Request(url, body and json.dumps(body).encode(), {"content-type": "application/json"})
    with urlopen(request, timeout=30, context=context) as response:
        return json.load(response)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGHUP])
@pytest.mark.slow
async def test_ctrl_c_or_a_hangup_ends_streams_as_draining_and_leaves_no_process(up, signal_number):
    stack = up()
    async with Client(stack.address) as server, grpc.aio.insecure_channel(stack.address) as channel:
        _, game = await game_under_way(server)
        watch = game_pb2_grpc.GameServiceStub(channel).WatchGame(game_pb2.WatchGameRequest(game_id=game.id))
        await watch.read()
        children = psutil.Process(stack.process.pid).children(recursive=True)
        assert "redis-server" in [child.name() for child in children]
        _, errors = stack.stop(signal_number)
        with suppress(grpc.aio.AioRpcError):
            while await watch.read() is not grpc.aio.EOF:
                pass
        assert await watch.code() == grpc.StatusCode.UNAVAILABLE
        assert (await watch.trailing_metadata())["femhundre-reason"] == "DRAINING"
    assert "Traceback" not in errors
    assert [child for child in children if not gone(child)] == []


@pytest.mark.slow
async def test_after_kill_9_the_next_up_carries_on_with_the_same_games(up):
    first = up()
    async with Client(first.address) as server:
        player, game = await game_under_way(server)
        seen = await game.view()
    first.process.kill()
    first.process.wait()
    second = up()
    async with Client(second.address, token=player.token) as player:
        assert [open_game.setup.game_id async for open_game in player.open_games()] == [game.id]
        found = await player.game(game.id).view(version=seen.cursor.version)
    assert (found.cursor, found.hand) == (seen.cursor, seen.hand)
    second.stop(signal.SIGTERM)


@pytest.mark.slow
def test_a_folder_in_use_is_one_clear_line_and_status_reads_it_meanwhile(up, femhundre, tmp_path):
    assert up().address
    assert "is in use by another femhundre" in up().failure()
    status = femhundre("status", "--data", tmp_path / "data", "--json")
    found = json.loads(status.stdout)
    assert found["services"] == {
        name: {"healthy": True, "replicas": 1} for name in ("game", "scoring", "lobby")
    }
    assert (status.returncode, found["lag"], found["store"]["durable"]) == (0, 0, True)


@pytest.mark.parametrize("option", ["port", "web_port"])
@pytest.mark.slow
def test_a_taken_port_is_one_clear_line(up, option):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = up(**{option: port}).failure()
    assert str(port) in line
    assert "in use" in line


async def test_the_page_moves_on_from_a_taken_port_that_was_not_asked_for(redis_url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        usual_port = taken.getsockname()[1]

        class Unasked(Settings):
            web_port: int = usual_port

        async with whole_stack(Unasked(redis=redis_url, port=0)) as stack:
            assert stack.web_port != usual_port
            socket.create_connection(("127.0.0.1", stack.web_port)).close()


@pytest.mark.slow
async def test_tls_covers_both_ports_and_lan_prints_the_address_that_invites_use(up, tmp_path):
    authority = trustme.CA()
    ca_file, pem = tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca_file)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    stack = up("--lan", host="127.0.0.1", tls_cert=pem, tls_key=pem)
    context = ssl.create_default_context(cafile=ca_file)
    assert stack.page.startswith("https://")
    assert fetch(f"{stack.page}/settings.json", context=context)["publicUrl"] == stack.page
    created = fetch(f"{stack.page}/femhundre.v1.LobbyService/CreatePlayer", {"name": "Åse"}, context)
    async with Client(stack.address, token=created["token"], ca_file=ca_file) as player:
        assert (await player.player()).name == "Åse"
    printed, _ = stack.stop(signal.SIGTERM)
    assert f"Others can join at {stack.page}" in printed
    assert printed.count("█") > 100


@pytest.mark.parametrize(
    ("addresses", "chosen"),
    [
        ({"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "10.0.0.8"}, "10.0.0.8"),
        ({"virbr0": "192.168.122.1", "eth0": "172.20.1.5"}, "172.20.1.5"),
        ({"utun3": "10.8.0.2", "en1": "10.0.0.8", "en0": "192.168.1.20"}, "192.168.1.20"),
        ({"lo": "127.0.0.1", "eth0": "169.254.3.4"}, None),
    ],
)
def test_the_home_address_is_the_one_that_a_phone_can_reach(addresses, chosen):
    assert likeliest(addresses.items()) == chosen

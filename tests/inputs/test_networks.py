"""Proxies on the way to the server, and connections that go silent."""

import asyncio
import socket
from contextlib import aclosing
from functools import partialmethod

import pytest

from femhundre.v1.game_pb2 import WatchGameRequest, WatchGameResponse
from femhundre_client import Client, FemhundreError
from femhundre_client.addresses import proxy_for
from femhundre_services.cli.remote import Server
from femhundre_services.gateway import serving
from femhundre_services.store.errors import OperatorError
from tests.client.seating import two_players
from tests.gateway.web import Web
from tests.support.nginx import nginx_before
from tests.support.relay import Relay


@pytest.fixture
def dead_proxy(monkeypatch):
    """`http_proxy` names a port of our own on which nothing listens."""
    for name in ("grpc_proxy", "https_proxy", "no_grpc_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setenv("http_proxy", f"http://kari:secret@{address}")
        yield address


@pytest.mark.parametrize("form", ["127.0.0.1:{}", "LocalHost:{}", " localhost:{}\r", "dns:///localhost:{}"])
async def test_a_server_on_this_machine_is_reached_past_a_proxy(dead_proxy, stack, form):
    async with Client(form.format(stack.port)) as client:
        assert (await (await client.sign_up("Åse")).player()).name == "Åse"


async def test_a_failure_through_a_proxy_names_it_without_its_password(dead_proxy, monkeypatch):
    monkeypatch.setattr(Client, "ping", partialmethod(Client.ping, within=0.2))
    named = f"through the proxy {dead_proxy}, which http_proxy names"
    async with Client("kort.invalid:50051") as client:
        with pytest.raises(FemhundreError, match=named) as failure:
            await client.ping()
    assert "secret" not in str(failure.value)
    with pytest.raises(OperatorError, match=f"{named}: to go directly, add kort.invalid to no_proxy"):
        async with Server("kort.invalid:50051").connected():
            pass


@pytest.mark.parametrize(
    ("address", "is_proxied"),
    [("a.kort.example:1", False), ("10.1.2.3:1", False), ("[::1]:1", False), ("bakort.example:1", True)],
)
def test_a_proxy_is_not_blamed_for_a_server_that_is_exempt(dead_proxy, monkeypatch, address, is_proxied):
    monkeypatch.setenv("no_proxy", "kort.example, 10.0.0.0/8")
    assert bool(proxy_for(address)) == is_proxied


async def test_streams_flow_through_a_plain_nginx(host, settings, deal, tmp_path):
    hosted, table = await host("game", heartbeat=3600), await deal()
    async with (
        serving(settings(), hosted.target, hosted.methods) as gateway,
        nginx_before(gateway, tmp_path) as port,
    ):
        web = Web(port)
        as_json = await web.open("GameService/WatchGame", {"gameId": table.game_id})
        as_grpc_web = await web.open("GameService/WatchGame", WatchGameRequest(game_id=table.game_id))
        assert "update" in await as_json.json()
        assert WatchGameResponse.FromString((await as_grpc_web.read())[1]).HasField("update")
        for stream in web.streams:
            stream.close()


@pytest.mark.slow
async def test_when_old_connections_go_silent_calls_watches_and_seats_go_on(stack, server):
    """The gRPC ping alone can end the wait: heartbeats and the client's patience take longer."""
    direct, other = await two_players(server)
    token = direct._caller.token

    async def next_update(stream):
        return await anext(news.update async for news in stream if news.update)

    async with (
        Relay(stack.target) as relay,
        Client(relay.target, token=token) as caller,
        Client(relay.target) as watcher,
        Client(relay.target, token=token) as player,
        aclosing(watcher.sign_in(other._caller.token).game(direct.id).watch()) as watch,
        player.game(direct.id).play() as seat,
    ):
        for stream in (watch, seat):
            await anext(news async for news in stream if news.caught_up)
        hand = (await caller.game(direct.id).view()).hand
        relay.silence()
        await direct.move("draw")
        async with asyncio.timeout(10):
            _, version, *updates = await asyncio.gather(
                caller.player(), seat.move(f"discard {hand[0]}"), next_update(watch), next_update(seat)
            )
    assert [update.events[0].WhichOneof("kind") for update in updates] == ["drew"] * 2
    assert version == (await direct.view()).cursor.version

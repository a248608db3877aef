"""Connections that ask for nothing are closed, and never lock out those that do."""

import asyncio
import resource
import socket
import ssl
import sys
from contextlib import ExitStack, suppress
from urllib.request import urlopen

import psutil
import pytest

from femhundre_client import Client
from femhundre_services.runtime.open_files import allow_many_sockets
from tests.support.children import Child, lasting_port
from tests.support.sockets import socket_to
from tests.support.topologies import certificates
from tests.support.waiting import eventually

GET = b"GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n"
POST = b"POST %s HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
SIGN_UP = b"/femhundre.v1.LobbyService/CreatePlayer"
UPGRADE = (
    b"GET /socket HTTP/1.1\r\nhost: x\r\nupgrade: websocket\r\nconnection: upgrade\r\n"
    b"sec-websocket-key: MDEyMzQ1Njc4OWFiY2RlZg==\r\nsec-websocket-version: 13\r\n\r\n"
)
# What is sent at once, and what then comes again and again.
TIME_WASTERS = {
    "nothing": (b"", b""),
    "half a request": (GET[:20], b""),
    "endless headers": (GET[:-2], b"a: b\r\n"),
    "a slow body": (POST % (SIGN_UP, 60_000), b" "),
    "a slow body after its answer": (POST % (b"/nowhere", 60_000), b" "),
    "a body that ends after its answer": (POST % (b"/nowhere", 2), b"\n"),
    "a slow body behind another request": (GET + POST % (SIGN_UP, 60_000), b" "),
    "blank lines after a request": (GET, b"\r\n"),
    "a WebSocket that never speaks": (UPGRADE, b""),
    "half a WebSocket frame": (UPGRADE + b"\x81\xfe\xff\xff", b" "),
}


async def until_closed(port, first=b"", again=b""):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(first)
    with suppress(ConnectionError):
        while not reader.at_eof():
            with suppress(TimeoutError):
                await asyncio.wait_for(reader.read(2**16), 0.05)
            writer.write(again)
    writer.close()


async def all_closed(**connections):
    tasks = [asyncio.create_task(waiting, name=name) for name, waiting in connections.items()]
    done, still_open = await asyncio.wait(tasks, timeout=30)
    assert [task.get_name() for task in still_open] == []
    await asyncio.gather(*done)


async def test_a_connection_that_wastes_time_is_closed_and_a_quiet_live_one_is_not(host, gateway):
    web = await gateway(local=(await host("lobby")).methods, request_timeout=1)
    async with socket_to(web.port) as quiet:
        await all_closed(**{name: until_closed(web.port, *sent) for name, sent in TIME_WASTERS.items()})
        assert (await quiet.call("LobbyService/CreatePlayer", {"name": "Åse"}))["token"]


async def test_so_it_is_with_tls_and_on_the_grpc_port(host, gateway, tmp_path):
    authority, tls_cert, tls_key = certificates(tmp_path)
    web = await gateway(tls_cert=tls_cert, tls_key=tls_key, request_timeout=1)
    hosted = await host("lobby", request_timeout=1)
    await all_closed(
        tls=until_closed(web.port),
        half_a_hello=until_closed(web.port, b"\x16\x03\x01\x02\x00"),
        grpc=until_closed(hosted.port),
        half_a_preface=until_closed(hosted.port, b"PRI * HTTP/2.0\r\n"),
    )
    context = ssl.create_default_context(cafile=authority)
    assert await asyncio.to_thread(read, f"https://127.0.0.1:{web.port}/healthz", context) == "ok\n"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has TCP_USER_TIMEOUT")
async def test_a_connection_that_never_reads_its_answers_is_closed(gateway):
    web = await gateway(request_timeout=0.5)
    with socket.create_connection(("127.0.0.1", web.port)) as deaf:
        deaf.sendall(GET.replace(b"/healthz", b"/art/cards.svg") * 1500)

        def is_open():
            return any(c.raddr == deaf.getsockname() for c in psutil.Process().net_connections())

        await eventually(is_open)
        await eventually(lambda: not is_open(), 60)


async def test_past_the_limit_only_a_connection_that_is_in_use_keeps_its_place(gateway, monkeypatch):
    monkeypatch.setattr("femhundre_services.gateway.connections.most_web_connections", lambda: 2)
    web = await gateway(request_timeout=600)
    async with socket_to(web.port) as first:
        await (await first.connection.ping())
        silent = asyncio.create_task(until_closed(web.port))
        await asyncio.sleep(0)
        async with socket_to(web.port) as second:
            await (await second.connection.ping())
            await asyncio.wait_for(silent, 30)
            reader, writer = await asyncio.open_connection("127.0.0.1", web.port)
            assert (await reader.read()).startswith(b"HTTP/1.1 503 ")
            writer.close()
            await (await first.connection.ping())


def read(url, context=None):
    with urlopen(url, timeout=30, context=context) as response:
        return response.read().decode()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads another process's limits")
async def test_up_raises_its_limit_of_files_and_serves_through_a_flood_that_is_larger(tmp_path):
    allow_many_sockets()
    ports = {name: lasting_port() for name in ("port", "web-port", "metrics-port")}
    command = ["prlimit", "--nofile=512:1024", sys.executable, "-m", "femhundre_services", "up"]
    command += [f"--data={tmp_path}", *(f"--{name}={port}" for name, port in ports.items())]
    up = Child(command, tmp_path / "up.log")
    with ExitStack() as stack:
        up.spawn()
        stack.callback(up.kill)
        await eventually(lambda: "is ready" in up.log.read_text(), 90)
        assert psutil.Process(up.process.pid).rlimit(resource.RLIMIT_NOFILE) == (1024, 1024)

        def flood(port):
            for number in range(1100):
                connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                with suppress(ConnectionError):
                    connection.send(GET[: 20 * (number % 2)] if port != ports["port"] else b"")

        flood(ports["web-port"])
        async with Client(f"127.0.0.1:{ports['port']}") as server:
            player = await server.sign_up("Åse")
            flood(ports["port"])
            assert "Fem hundre" in read(f"http://127.0.0.1:{ports['web-port']}/")
            assert 'refused_connections_total{cause="full"}' in read(
                f"http://127.0.0.1:{ports['metrics-port']}/"
            )
            assert (await player.tables.create(seats=2, start=True)).game_id
        await eventually(lambda: psutil.Process(up.process.pid).num_fds() < 100, 60)
        async with Client(f"127.0.0.1:{ports['port']}") as server:
            await server.sign_up("Bjørn")
    assert "too many web connections" in up.log.read_text()
    assert "Too many open files" not in up.log.read_text()

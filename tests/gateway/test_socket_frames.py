"""The WebSocket below its calls: the handshake, fragments, pings and closing."""

import asyncio

import pytest
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

PING, PONG = '{"ping":true}', '{"pong":true}'


@pytest.fixture
async def socket(gateway):
    async with connect(f"ws://127.0.0.1:{(await gateway()).port}/socket", proxy=None) as connection:
        yield connection


def masked(opcode, data=b" ", **bits):
    return Frame(opcode, data, **bits).serialize(mask=True)


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("Connection: keep-alive, Upgrade", 101),
        ("Connection: Upgrade\r\nCookie: navn=Åse", 101),
        (f"Connection: Upgrade\r\nCookie: a={'x' * 8000}", 101),
        ("Connection: Upgrade\r\nSec-WebSocket-Key: short", 400),
    ],
    ids=["firefox", "cookie-in-utf-8", "long-cookie", "bad-key"],
)
async def test_the_handshake_takes_what_browsers_send(gateway, header, status):
    reader, writer = await asyncio.open_connection("127.0.0.1", (await gateway()).port)
    writer.write(
        f"GET /socket HTTP/1.1\r\nHost: localhost\r\n{header}\r\nUpgrade: websocket\r\n"
        f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
    )
    assert (await reader.readline()).split()[1] == b"%d" % status
    writer.close()


async def test_a_message_may_come_in_fragments_with_a_ping_between(socket):
    async def fragments():
        yield ""
        yield PING[:4]
        await (await socket.ping(b"between"))
        yield PING[4:] + " " * 50_000

    await socket.send(fragments())
    await socket.send(PING)
    assert [await socket.recv(), await socket.recv()] == [PONG, PONG]


async def test_a_burst_longer_than_one_read_is_answered_whole(socket):
    socket.transport.write(masked(Opcode.TEXT, PING.encode()) * 3000)
    assert [await socket.recv() for _ in range(3000)] == [PONG] * 3000


@pytest.mark.parametrize(
    ("frames", "code"),
    [
        (masked(Opcode.CONT), 1002),
        (masked(Opcode.TEXT, fin=False) + masked(Opcode.TEXT), 1002),
        (b"\xc1" + masked(Opcode.TEXT)[1:], 1002),
        (Frame(Opcode.TEXT, b"{}").serialize(mask=False), 1002),
        (masked(Opcode.TEXT, b'"\xff"'), 1008),
        (masked(Opcode.TEXT, fin=False) + masked(Opcode.CONT, b" " * 60_000, fin=False) * 5, 1009),
    ],
    ids=["no-start", "two-starts", "compressed", "unmasked", "not-utf-8", "long-in-fragments"],
)
async def test_broken_frames_close_the_socket(socket, frames, code):
    socket.transport.write(frames)
    await socket.wait_closed()
    assert socket.close_code == code


@pytest.mark.parametrize("code", [1000, 1001, 4000])
async def test_a_clients_closing_is_answered(socket, code):
    await socket.close(code)
    assert socket.close_code == 1000

"""A request that offers HTTP/2, as `curl --http2` and Java's client do, is read whole."""

import asyncio
import json
from contextlib import closing

import pytest

OFFER = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}


@pytest.mark.parametrize("sent", ["with the headers", "in chunks"])
async def test_the_table_is_the_one_that_was_asked_for_and_the_connection_goes_on(
    stack, gateway, server, sent
):
    web, token = await gateway(local=stack.methods), (await server.sign_up("Åse")).token
    headers = OFFER | {"content-type": "application/json", "authorization": f"Bearer {token}"}

    def create(connection, seats):
        body = json.dumps({"seats": seats, "private": True}).encode()
        body = body if sent == "with the headers" else iter([body[:5], body[5:]])
        connection.request("POST", "/femhundre.v1.LobbyService/CreateTable", body, headers)
        table = json.loads(connection.getresponse().read())["table"]
        return len(table["seats"]), table["private"]

    with closing(web.connect()) as connection:
        for seats in (2, 3):
            assert await asyncio.to_thread(create, connection, seats) == (seats, True)


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (
            b"POST /femhundre.v1.GameService/GetView HTTP/1.1\r\nconnection: upgrade\r\nupgrade: h2c\r\n"
            b"content-type: application/json\r\ncontent-length: 9\r\n\r\n{",
            b"",
        ),
        (b"GET /healthz HTTP/1.1\r\nconnection: upgrade, close\r\nupgrade: h2c\r\n\r\n", b"HTTP/1.1 200"),
        (b"CONNECT localhost:80 HTTP/1.1\r\n\r\n", b"HTTP/1.1 400"),
    ],
    ids=["a body that never ends", "no body", "CONNECT"],
)
async def test_no_offer_holds_a_connection_open(gateway, sent, answer):
    reader, writer = await asyncio.open_connection("127.0.0.1", (await gateway(request_timeout=0.3)).port)
    with closing(writer):
        writer.write(sent)
        assert (await asyncio.wait_for(reader.read(), 30))[:12] == answer

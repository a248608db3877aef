"""Tables whose players call the gateway: as the page does, or by Connect JSON with views."""

import asyncio
import json
import struct
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import httptools
from google.protobuf.json_format import MessageToDict
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from bench.games import SEATS, new_game
from bench.table import Table
from femhundre.v1.game_pb2 import MakeMovesRequest
from femhundre.v1.view_pb2 import Update
from femhundre_services.gateway.codec import from_json

_SERVICE = "femhundre.v1.GameService"
_INBOX, _INBOX_IDS = "femhundre.v1.LobbyService/WatchInbox", 10**6
Hear = Callable[[bytes], None]


class _Socket(asyncio.Protocol):
    def __init__(self, hear: Hear) -> None:
        self._hear = hear
        self._parser = ClientProtocol(parse_uri("ws://localhost/socket"))
        self.opened = asyncio.Event()

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        self._parser.send_request(self._parser.connect())
        transport.writelines(self._parser.data_to_send())

    def data_received(self, data: bytes) -> None:
        self._parser.receive_data(data)
        for event in self._parser.events_received():
            if not isinstance(event, Frame):
                self.opened.set()
            elif event.opcode is Opcode.TEXT:
                self._hear(bytes(event.data))
            else:
                self.transport.writelines(self._parser.data_to_send())

    def send(self, **message: object) -> None:
        self._parser.send_text(json.dumps(message).encode())
        self.transport.writelines(self._parser.data_to_send())


class _Http(asyncio.Protocol):
    """A kept-alive connection. It hears each of a stream's messages, or a call's whole answer."""

    def __init__(self, hear: Hear, is_stream: bool) -> None:
        self._hear, self._is_stream = hear, is_stream
        self._parser = httptools.HttpResponseParser(self)
        self._body = b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, data: bytes) -> None:
        self._body += data
        while self._is_stream and len(self._body) >= (end := 5 + int.from_bytes(self._body[1:5])):
            message, self._body = self._body[5:end], self._body[end:]
            self._hear(message)

    def on_message_complete(self) -> None:
        if not self._is_stream:
            answer, self._body = self._body, b""
            self._hear(answer)

    def post(self, method: str, headers: dict[str, str], request: object) -> None:
        body, kind = json.dumps(request).encode(), "json"
        if self._is_stream:
            body, kind = struct.pack(">BI", 0, len(body)) + body, "connect+json"
        fields = {
            **headers,
            "host": "localhost",
            "content-type": f"application/{kind}",
            "content-length": len(body),
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.transport.write(f"POST /{_SERVICE}/{method} HTTP/1.1\r\n{head}\r\n".encode() + body)


class _WebTable(Table):
    """Parses only what it needs to choose the next move, so that the clients keep up with the server."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._texts = [b""] * SEATS
        self._connections: list[Any] = []

    async def _connect(self, protocol: Callable[[], Any]) -> Any:
        loop = asyncio.get_running_loop()
        return (await loop.create_connection(protocol, "127.0.0.1", self._servers.gateway_port))[1]

    async def _begin_game(self) -> None:
        self.game_id, self.state = await new_game(self._servers.store, self._seats), None
        self._unseen, self._seen = 2 * SEATS, asyncio.get_running_loop().create_future()
        await self._watch()
        await self._seen
        self._follow(0)

    async def _watch(self) -> None:
        raise NotImplementedError

    def _hear(self, seat: int, text: bytes) -> None:
        if b'"update":' in text:
            self._texts[seat] = text
            self._count_message()
        elif b'"refusal":' in text or (b'"code":' in text and b'"canceled"' not in text):
            self._seen.set_exception(RuntimeError(f"a call failed: {text!r}"))
        elif b'"caughtUp":' in text:
            self._count_message()

    def _count_message(self) -> None:
        self._unseen -= 1
        if not self._unseen:
            self._seen.set_result(None)

    async def _moved(self, seat: int, messages: int) -> None:
        self._unseen, self._seen = messages, asyncio.get_running_loop().create_future()
        self.last_sent_in_round[self.state.round] = perf_counter()
        await self._seen
        self._follow(seat)

    def _follow(self, mover: int) -> None:
        for seat in range(SEATS) if b'"roundDealt":' in self._texts[mover] else [mover]:
            message = json.loads(self._texts[seat])
            update = from_json(message.get("response", message)["update"], Update.DESCRIPTOR)
            self._updates[seat] = Update.FromString(update)
        super()._follow(mover)

    def close(self) -> None:
        for connection in self._connections:
            connection.transport.close()


class PageTable(_WebTable):
    """A socket for each player, with a Play stream that prefers changes."""

    _call_id = 0

    async def _watch(self) -> None:
        for seat in range(len(self._connections), SEATS):
            self._connections.append(await self._connect(partial(_Socket, partial(self._hear, seat))))
        watch = {"gameId": self.game_id, "includeView": True, "preferChanges": True}
        self._call_id += 1
        for socket, headers in zip(self._connections, self.headers, strict=True):
            await socket.opened.wait()
            socket.send(id=self._call_id - 1, cancel=True)
            method = f"{_SERVICE}/Play"
            socket.send(id=self._call_id, method=method, headers=dict(headers), request={"watch": watch})

    async def move(self, seat: int, request: MakeMovesRequest) -> None:
        self._connections[seat].send(id=self._call_id, request={"moves": MessageToDict(request)})
        await self._moved(seat, SEATS)


class BrowserTable(PageTable):
    """Each player also holds their inbox, as a browser does. It leaves out the game that is being played."""

    _seats_without_inbox: set[int]

    async def _watch(self) -> None:
        """A table has not begun until each inbox has sent its first message."""
        self._seats_without_inbox = set(range(SEATS))
        self._unseen += SEATS
        await super()._watch()
        call_id, request = _INBOX_IDS + self._call_id, {"exceptGameId": self.game_id}
        for socket, headers in zip(self._connections, self.headers, strict=True):
            socket.send(id=call_id - 1, cancel=True)
            socket.send(id=call_id, method=_INBOX, headers=dict(headers), request=request)

    def _hear(self, seat: int, text: bytes) -> None:
        if seat in self._seats_without_inbox and b'"inbox":' in text:
            self._seats_without_inbox.remove(seat)
            self._count_message()
        else:
            super()._hear(seat, text)


class JsonTable(_WebTable):
    """A watch with views for each player, and a call for each move, whose answer has a view too."""

    async def _watch(self) -> None:
        self.close()
        self._connections = [
            await self._connect(partial(_Http, partial(self._hear, seat), is_stream))
            for is_stream in (True, False)
            for seat in range(SEATS)
        ]
        for watch, headers in zip(self._connections, self.headers, strict=False):
            watch.post("WatchGame", dict(headers), {"gameId": self.game_id, "includeView": True})

    async def move(self, seat: int, request: MakeMovesRequest) -> None:
        if self._connections[SEATS + seat].transport.is_closing():  # the gateway closes an idle one
            self._connections[SEATS + seat] = await self._connect(
                partial(_Http, partial(self._hear, seat), False)
            )
        request.include_view = True
        self._connections[SEATS + seat].post("MakeMoves", dict(self.headers[seat]), MessageToDict(request))
        await self._moved(seat, SEATS + 1)

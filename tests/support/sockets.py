"""A client of the WebSocket, written from docs/api/gateway.md. It shares no code with the gateway."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from itertools import count

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed


class SocketError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.error, self.code, self.reason = error, error["code"], error.get("reason")


class SocketCall:
    """Iterate over it for the responses."""

    def __init__(self, socket, call_id):
        self._socket, self.id = socket, call_id
        self.messages = asyncio.Queue()
        self._ended = False

    async def send(self, **message):
        with suppress(ConnectionClosed):  # the reader reports it
            await self._socket.connection.send(json.dumps({"id": self.id, **message}))

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self._ended:
            message = await self.messages.get()
            self._ended = message.get("end", False)
            if "error" in message:
                raise SocketError(message["error"])
            if "response" in message:
                return message["response"]
        raise StopAsyncIteration

    async def until(self, key):
        """The next response that has this field."""
        while key not in (response := await anext(self)):
            pass
        return response


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.received = []
        """The text of every message."""
        self._calls, self._ids = {}, count(1)
        self.is_closed = False

    async def open(self, method, request=None, token=None):
        call = SocketCall(self, next(self._ids))
        self._calls[call.id] = call
        if self.is_closed:
            self._fail_all()
        headers = {"authorization": f"Bearer {token}"} if token else {}
        first = {} if request is None else {"request": request}
        await call.send(method=f"femhundre.v1.{method}", headers=headers, **first)
        return call

    async def call(self, method, request, token=None):
        return await anext(await self.open(method, request, token))

    async def read(self):
        with suppress(ConnectionClosed):
            async for text in self.connection:
                self.received.append(text)
                message = json.loads(text)
                if call := self._calls.get(message.get("id")):
                    call.messages.put_nowait(message)
                    if message.get("end"):
                        del self._calls[call.id]
        self.is_closed = True
        self._fail_all()

    def _fail_all(self):
        while self._calls:
            self._calls.popitem()[1].messages.put_nowait({"error": {"code": "unavailable"}, "end": True})


@asynccontextmanager
async def socket_to(port, query="", scheme="ws", hostname="127.0.0.1", **options):
    url = f"{scheme}://{hostname}:{port}/socket{query}"
    async with connect(url, proxy=None, close_timeout=1, max_size=None, **options) as connection:
        socket = Socket(connection)
        reader = asyncio.create_task(socket.read())
        try:
            yield socket
        finally:
            reader.cancel()

"""One WebSocket connection: its handshake, frames, back-pressure and pings.

uvicorn hands the connection over when a request asks for an upgrade. This is an asyncio protocol around
websockets' parser, because ASGI would add a queue and a task switch to every message.
"""

import asyncio
from collections import Counter
from functools import lru_cache
from http import HTTPStatus
from time import monotonic
from typing import Any, cast
from urllib.parse import urlsplit

from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from femhundre_services.gateway.calls import Services
from femhundre_services.gateway.connections import PendingConnections
from femhundre_services.gateway.host_names import UNKNOWN_HOST, HostNames
from femhundre_services.gateway.socket_calls import BrokenProtocol, SocketCalls
from femhundre_services.runtime.background import visit_every
from femhundre_services.runtime.serving.address import client_address, limit_key
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics

PATH = "/socket"
# A message over the limit fails its own call. Only one that is this many times too long ends the connection.
_OVERSIZE = 4
_CLOSE_SECONDS = 2
_MOST_UNSENT_BYTES = 16 * 1024


@lru_cache(4096)
def _text_header(length: int) -> bytes:
    """A server's frames are not masked, so their header depends only on their length."""
    return Frame(Opcode.TEXT, bytes(length)).serialize(mask=False)[:-length]


class Sockets:
    """A gateway's open sockets."""

    def __init__(
        self, settings: Settings, services: Services, pending: PendingConnections, names: HostNames
    ) -> None:
        self.names = names
        self.pending = pending
        self.settings = settings
        self.services = services
        self.open: set[Socket] = set()
        self.by_address: Counter[str] = Counter()
        self._to_write: list[Socket] = []

    def write_soon(self, socket: "Socket") -> None:
        if not self._to_write:
            asyncio.get_running_loop().call_soon(self._write)
        self._to_write.append(socket)

    def _write(self) -> None:
        sockets, self._to_write = self._to_write, []
        for socket in sockets:
            socket.write()

    def protocol(self, *, server_state: Any, **_: object) -> "Socket":
        """uvicorn calls this for each upgrade. On stopping, it calls `shutdown` on its connections."""
        return Socket(self, server_state.connections)

    def allows(self, origin: str | None, host: str | None) -> bool:
        """Browsers apply no CORS to a WebSocket, so this does. Other programs send no origin."""
        allowed, public = self.settings.allowed_origins, urlsplit(self.settings.public_url).netloc
        if origin is None or origin in allowed or "*" in allowed:
            return True
        return origin.partition("://")[2].lower() in {name.lower() for name in (host, public) if name}

    async def drop_dead_peers(self) -> None:
        """Ping whoever has been silent for two heartbeats, and drop them after four."""
        heartbeat = self.settings.heartbeat

        def visit(socket: Socket) -> None:
            if monotonic() - socket.heard_at > 2 * heartbeat:
                socket.ping_or_drop()

        await visit_every(heartbeat, self.open, visit)


class Socket(asyncio.Protocol):
    def __init__(self, sockets: Sockets, connections: set[Any]) -> None:
        self._sockets = sockets
        self._connections = connections
        self._parser = ServerProtocol(max_size=_OVERSIZE * sockets.settings.max_message_bytes)
        self._calls: SocketCalls | None = None
        self._address = ""
        self._fragments = bytearray()
        self._unanswered_pings = 0
        self._first_ping: asyncio.TimerHandle | None = None
        self._holds = 0
        self._unsent = b""
        self.heard_at = monotonic()
        self.writable = asyncio.Event()
        """Clear while the client is not keeping up with what is sent."""
        self.writable.set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._connections.add(self)
        # A live client answers a ping by itself, so it need not have anything to ask yet.
        pending = self._sockets.pending
        pending.add(self, self._transport.abort)
        self._first_ping = asyncio.get_running_loop().call_later(pending.timeout / 4, self.ping_or_drop)

    def connection_lost(self, error: Exception | None) -> None:
        self._parser.state = State.CLOSED
        self._connections.discard(self)
        self._end_pending()
        if self._calls is not None:
            self._calls.cancel_all()
            self._sockets.open.discard(self)
            metrics.GATEWAY_SOCKETS.dec()
            by_address = self._sockets.by_address
            by_address[self._address] -= 1
            if not by_address[self._address]:
                del by_address[self._address]

    def _end_pending(self) -> None:
        if self._first_ping is not None:
            self._first_ping.cancel()
            self._first_ping = None
            self._sockets.pending.discard(self)

    def data_received(self, data: bytes) -> None:
        self.heard_at, self._unanswered_pings = monotonic(), 0
        self._parser.receive_data(data)
        for event in self._parser.events_received():
            if isinstance(event, Frame):
                if self._first_ping is not None:
                    self._end_pending()
                self._frame_received(event)
            elif isinstance(event, Request):
                self._parser.send_response(response := self._handshake(event))
                metrics.GATEWAY_REQUESTS.labels("socket", int(response.status_code)).inc()
        self._flush()

    def _handshake(self, request: Request) -> Response:
        sockets, settings, parser = self._sockets, self._sockets.settings, self._parser
        origin, host = (",".join(request.headers.get_all(name)) or None for name in ("origin", "host"))
        peer = (self._transport.get_extra_info("peername") or ("",))[0]
        forwarded_for = ",".join(request.headers.get_all("x-forwarded-for"))
        self._address = limit_key(client_address(peer, forwarded_for, settings.trusted_proxies))
        if not sockets.names.allows(host):
            return parser.reject(HTTPStatus.FORBIDDEN, UNKNOWN_HOST)
        if request.path.partition("?")[0] != PATH:
            return parser.reject(HTTPStatus.NOT_FOUND, f"The WebSocket is at {PATH}.\n")
        if not sockets.allows(origin, host):
            return parser.reject(HTTPStatus.FORBIDDEN, "This origin is not in FEMHUNDRE_ALLOWED_ORIGINS.\n")
        if sockets.services.draining or len(sockets.open) >= settings.max_streams:
            return parser.reject(HTTPStatus.SERVICE_UNAVAILABLE, "This gateway is full or stopping.\n")
        if sockets.by_address[self._address] >= settings.streams_per_address:
            return parser.reject(HTTPStatus.TOO_MANY_REQUESTS, "Too many sockets from this address.\n")
        response = parser.accept(request)
        if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
            self._calls = SocketCalls(self, sockets.services, settings, peer, forwarded_for)
            sockets.open.add(self)
            metrics.GATEWAY_SOCKETS.inc()
            sockets.by_address[self._address] += 1
        return response

    def _frame_received(self, frame: Frame) -> None:
        if self._calls is None or self._parser.state is not State.OPEN:
            return
        if frame.opcode is Opcode.TEXT or frame.opcode is Opcode.CONT:
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = self._fragments, bytearray()
                try:
                    self._calls.receive(message)
                except BrokenProtocol as error:
                    self.close(CloseCode.POLICY_VIOLATION, str(error))
        elif frame.opcode is Opcode.BINARY:
            self.close(CloseCode.UNSUPPORTED_DATA, "Send JSON in text messages")

    def send(self, text: bytes) -> None:
        """Writes wait for the event loop's next turn. Encoding is faster with no system calls in between."""
        if self._parser.state is State.OPEN:
            if not self._unsent:
                self._sockets.write_soon(self)
            self._unsent += _text_header(len(text)) + text
            if len(self._unsent) > _MOST_UNSENT_BYTES:
                self.write()

    def write(self) -> None:
        data, self._unsent = self._unsent, b""
        if data and not self._transport.is_closing():
            self._transport.write(data)

    def _flush(self) -> None:
        """Send what the parser has to say, such as a pong or a close, after the messages before it."""
        for data in self._parser.data_to_send():
            self.write()
            if self._transport.is_closing():
                return
            if data:
                self._transport.write(data)
            else:
                self._transport.close()

    def pause_writing(self) -> None:
        self.writable.clear()
        self.hold_reading()

    def resume_writing(self) -> None:
        self.writable.set()
        self.release_reading()

    def hold_reading(self) -> None:
        """Read no more until each hold has been released."""
        self._holds += 1
        if self._holds == 1 and not self._transport.is_closing():
            self._transport.pause_reading()

    def release_reading(self) -> None:
        self._holds -= 1
        if not self._holds and not self._transport.is_closing():
            self._transport.resume_reading()

    def ping_or_drop(self) -> None:
        self._unanswered_pings += 1
        if self._unanswered_pings > 2:
            self._transport.abort()
        elif self._parser.state is State.OPEN:
            self._parser.send_ping(b"")
            self._flush()

    def close(self, code: int = CloseCode.GOING_AWAY, reason: str = "This gateway is stopping") -> None:
        if self._parser.state is State.OPEN:
            self._parser.send_close(code, reason)
            self._flush()
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.abort)

    def shutdown(self) -> None:
        if self._calls is None:
            self._transport.abort()
        else:
            self._calls.close_when_idle()

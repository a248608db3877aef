"""One WebSocket connection: its handshake, incoming frames and pings.

uvicorn hands the connection over when a request asks for an upgrade. This is an asyncio protocol around
websockets' parser, because ASGI would add a queue and a task switch to every message.
"""

import asyncio
from collections import Counter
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
from femhundre_services.gateway.socket_frames import FrameSender, WriteBatch
from femhundre_services.runtime.background import visit_every
from femhundre_services.runtime.serving.address import client_address, limit_key
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics

PATH = "/socket"
# A message over the limit fails its own call. Only one that is this many times too long ends the connection.
_OVERSIZE = 4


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
        self.batch = WriteBatch()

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


class Socket(FrameSender):
    def __init__(self, sockets: Sockets, connections: set[Any]) -> None:
        most = _OVERSIZE * sockets.settings.max_message_bytes
        super().__init__(ServerProtocol(max_size=most), sockets.batch)
        self._sockets = sockets
        self._connections = connections
        self._calls: SocketCalls | None = None
        self._address = ""
        self._fragments = bytearray()
        self._unanswered_pings = 0
        self._first_ping: asyncio.TimerHandle | None = None
        self.heard_at = monotonic()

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

    def ping_or_drop(self) -> None:
        self._unanswered_pings += 1
        if self._unanswered_pings > 2:
            self._transport.abort()
        elif self._parser.state is State.OPEN:
            self._parser.send_ping(b"")
            self._flush()

    def shutdown(self) -> None:
        if self._calls is None:
            self._transport.abort()
        else:
            self._calls.close_when_idle()

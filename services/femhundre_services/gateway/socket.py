"""Who may open a WebSocket, and for how long it stays open.

uvicorn hands the connection over when a request asks for an upgrade. It does not go through ASGI, which would
add a queue and a task switch to every message.
"""

import asyncio
from collections import Counter
from http import HTTPStatus
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import structlog
from picows import (
    WSCloseCode,
    WSFrame,
    WSMsgType,
    WSTransport,
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
)

from femhundre_services.gateway.calls import Services
from femhundre_services.gateway.connections import PendingConnections
from femhundre_services.gateway.host_names import UNKNOWN_HOST, HostNames
from femhundre_services.gateway.socket_calls import BrokenProtocol, SocketCalls
from femhundre_services.gateway.socket_frames import Messages, Upgrade, WriteBatch
from femhundre_services.runtime.background import visit_every
from femhundre_services.runtime.serving.address import client_address, limit_key
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics

PATH = "/socket"
# A message over the limit fails its own call. Only one that is this many times too long ends the connection.
_OVERSIZE = 4
_log = structlog.get_logger()


class Sockets:
    """A gateway's open sockets."""

    def __init__(
        self, settings: Settings, services: Services, pending: PendingConnections, names: HostNames
    ) -> None:
        self._names = names
        self.pending = pending
        self.settings = settings
        self.services = services
        self.most_bytes = _OVERSIZE * settings.max_message_bytes
        self.open: set[Socket] = set()
        self.by_address: Counter[str] = Counter()
        self.batch = WriteBatch()

    def protocol(self, *, server_state: Any, **_: object) -> Upgrade:
        """uvicorn calls this for each upgrade. On stopping, it calls `shutdown` on its connections."""

        def answer(request: WSUpgradeRequest, connection: asyncio.Transport) -> WSUpgradeResponseWithListener:
            socket = Socket(self, connection, _header(request, "x-forwarded-for"), server_state.connections)
            if refusal := self._refusal(request, socket.address):
                response = WSUpgradeResponse.create_error_response(refusal[0], refusal[1].encode())
                return WSUpgradeResponseWithListener(response, None)
            # uvicorn has checked this header, and picows would refuse Firefox's `keep-alive, Upgrade`.
            request.headers["connection"] = "upgrade"
            return WSUpgradeResponseWithListener(WSUpgradeResponse.create_101_response(), socket)

        return Upgrade(answer, self.most_bytes)

    def _refusal(self, request: WSUpgradeRequest, address: str) -> tuple[HTTPStatus, str] | None:
        origin, host = _header(request, "origin") or None, _header(request, "host") or None
        if not self._names.allows(host):
            return HTTPStatus.FORBIDDEN, UNKNOWN_HOST
        if request.path.partition(b"?")[0] != PATH.encode():
            return HTTPStatus.NOT_FOUND, f"The WebSocket is at {PATH}.\n"
        if not self._allows(origin, host):
            return HTTPStatus.FORBIDDEN, "This origin is not in FEMHUNDRE_ALLOWED_ORIGINS.\n"
        if self.services.draining or len(self.open) >= self.settings.max_streams:
            return HTTPStatus.SERVICE_UNAVAILABLE, "This gateway is full or stopping.\n"
        if self.by_address[address] >= self.settings.streams_per_address:
            return HTTPStatus.TOO_MANY_REQUESTS, "Too many sockets from this address.\n"
        return None

    def _allows(self, origin: str | None, host: str | None) -> bool:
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


def _header(request: WSUpgradeRequest, name: str) -> str:
    return ",".join(request.headers.getall(name, ()))


class Socket(Messages):
    def __init__(
        self, sockets: Sockets, connection: asyncio.Transport, forwarded_for: str, connections: set[Any]
    ) -> None:
        super().__init__(connection, sockets.batch, sockets.most_bytes)
        self._sockets = sockets
        self._connections = connections
        self._peer = (connection.get_extra_info("peername") or ("",))[0]
        self._forwarded_for = forwarded_for
        self.address = limit_key(client_address(self._peer, forwarded_for, sockets.settings.trusted_proxies))
        self._unanswered_pings = 0
        self._first_ping: asyncio.TimerHandle | None = None
        self.heard_at = monotonic()

    def on_ws_connected(self, transport: WSTransport) -> None:
        super().on_ws_connected(transport)
        sockets, pending = self._sockets, self._sockets.pending
        self._calls = SocketCalls(self, sockets.services, sockets.settings, self._peer, self._forwarded_for)
        self._connections.add(self)
        sockets.open.add(self)
        sockets.by_address[self.address] += 1
        metrics.GATEWAY_SOCKETS.inc()
        # A live client answers a ping by itself, so it need not have anything to ask yet.
        pending.add(self, self._connection.abort)
        self._first_ping = asyncio.get_running_loop().call_later(pending.timeout / 4, self.ping_or_drop)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._end_pending()
        self._calls.cancel_all()
        del self._calls  # It refers back to this socket, and a cycle would wait for the collector.
        self._connections.discard(self)
        self._sockets.open.discard(self)
        metrics.GATEWAY_SOCKETS.dec()
        by_address = self._sockets.by_address
        by_address[self.address] -= 1
        if not by_address[self.address]:
            del by_address[self.address]

    def _end_pending(self) -> None:
        if self._first_ping is not None:
            self._first_ping.cancel()
            self._first_ping = None
            self._sockets.pending.discard(self)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self.heard_at, self._unanswered_pings = monotonic(), 0
        if self._first_ping is not None:
            self._end_pending()
        try:
            if (message := self.message_of(frame)) is not None:
                self._calls.receive(message)
        except BrokenProtocol as error:
            self.close(WSCloseCode.POLICY_VIOLATION, str(error))
        except Exception:
            _log.exception("fault")
            raise

    def ping_or_drop(self) -> None:
        self._unanswered_pings += 1
        if self._unanswered_pings > 2:
            self._connection.abort()
        else:
            self.write(WSMsgType.PING, b"")

    def shutdown(self) -> None:
        self._calls.close_when_idle()

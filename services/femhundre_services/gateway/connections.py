"""Accepts the web port's connections, and closes those that hold an open file without asking for anything.

uvicorn limits neither how long a request may take to arrive, nor how many connections wait with none.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

import structlog
import uvicorn

from femhundre_services.gateway.upgrades import WithoutOtherUpgrades
from femhundre_services.runtime.background import stop_tasks
from femhundre_services.runtime.open_files import most_web_connections
from femhundre_services.runtime.telemetry import metrics

_FULL = (
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\n\r\nThe server is full.\n"
)
_SECONDS_BETWEEN_WARNINGS = 30
_log = structlog.get_logger()


class PendingConnections:
    """The connections that have yet to finish a handshake or a request, oldest first."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._connections: dict[object, tuple[float, Callable[[], object]]] = {}

    def add(self, connection: object, close: Callable[[], object]) -> None:
        """One that is already pending keeps its deadline, so sending a byte now and then gains nothing."""
        self._connections.setdefault(connection, (monotonic() + self.timeout, close))

    def discard(self, connection: object) -> None:
        self._connections.pop(connection, None)

    def close_oldest(self) -> bool:
        for connection in self._connections:
            _, close = self._connections.pop(connection)
            close()
            return True
        return False

    async def close_overdue(self) -> None:
        while True:
            # Requests that came in while the event loop was held up are read during the sleep.
            now = monotonic()
            await asyncio.sleep(self.timeout / 10)
            while self._connections and next(iter(self._connections.values()))[0] < now:
                self.close_oldest()
                metrics.REFUSED_CONNECTIONS.labels("slow").inc()


class _Http(WithoutOtherUpgrades):
    def __init__(self, pending: PendingConnections, server: uvicorn.Server) -> None:
        super().__init__(server.config, server.server_state, app_state={})
        self._pending = pending

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._pending.add(self, transport.abort)

    def on_message_complete(self) -> None:
        # It stays pending if it was answered before its body ended, or is about to be parsed again.
        if not (self.cycle and self.cycle.response_complete) and not self.offers_other_upgrade():
            self._pending.discard(self)
        super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline or self.cycle.more_body:
            self._pending.add(self, self.transport.abort)
        super().on_response_complete()

    def handle_websocket_upgrade(self) -> None:
        self._pending.discard(self)
        super().handle_websocket_upgrade()
        del self.parser  # It refers back to this protocol, and a cycle would wait for the collector.

    def connection_lost(self, exc: Exception | None) -> None:
        self._pending.discard(self)
        super().connection_lost(exc)


class Listener:
    def __init__(self, listening: socket.socket, server: uvicorn.Server, pending: PendingConnections) -> None:
        self._listening = listening
        self._server = server
        self._pending = pending
        self._most = most_web_connections()
        self._starting: set[asyncio.Task[None]] = set()
        self._next_warning = 0.0
        listening.setblocking(False)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Linux then drops a peer that takes none of what is sent to it. Connections inherit the option.
            milliseconds = min(int(6 * pending.timeout * 1000), 2**31 - 1)
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)

    async def accept(self) -> None:
        while True:
            with suppress(ConnectionError):
                connection, _ = await asyncio.get_running_loop().sock_accept(self._listening)
                if self._free_a_slot():
                    self._starting.add(task := asyncio.create_task(self._start(connection)))
                    task.add_done_callback(partial(self._started, connection))
                    self._pending.add(task, task.cancel)
                else:
                    with connection, suppress(OSError):
                        connection.send(b"" if self._server.config.ssl else _FULL)
                        connection.recv(2**16)  # closing with unread bytes would discard the answer
            await asyncio.sleep(0)  # lets an evicted connection finish closing

    async def close(self) -> None:
        self._listening.close()
        await stop_tasks(list(self._starting))

    def _free_a_slot(self) -> bool:
        """At the limit, close the oldest pending connection. Returns False if all are in use."""
        if len(self._server.server_state.connections) + len(self._starting) < self._most:
            return True
        metrics.REFUSED_CONNECTIONS.labels("full").inc()
        if monotonic() >= self._next_warning:
            self._next_warning = monotonic() + _SECONDS_BETWEEN_WARNINGS
            _log.warning("too many web connections", most=self._most, advice="raise the limit of open files")
        return self._pending.close_oldest()

    async def _start(self, connection: socket.socket) -> None:
        with suppress(OSError):  # a failed TLS handshake
            await asyncio.get_running_loop().connect_accepted_socket(
                partial(_Http, self._pending, self._server), connection, ssl=self._server.config.ssl
            )

    def _started(self, connection: socket.socket, task: "asyncio.Task[None]") -> None:
        self._starting.discard(task)
        self._pending.discard(task)
        if task.cancelled():
            connection.close()

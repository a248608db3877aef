"""A WebSocket's messages and its back-pressure, on picows. It knows nothing of calls."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from picows import (
    WSAutoPingStrategy,
    WSCloseCode,
    WSFrame,
    WSListener,
    WSMsgType,
    WSTransport,
    WSUpgradeRequest,
    WSUpgradeResponseWithListener,
)
from picows.picows import WSProtocol  # type: ignore[attr-defined]

from femhundre_services.runtime.telemetry import metrics

_CLOSE_SECONDS = 2
_MOST_UNSENT_BYTES = 64 * 1024
_MOST_READ_AT_ONCE = 16 * 1024
_TEXT = WSMsgType.TEXT
_Answer = Callable[[WSUpgradeRequest, asyncio.Transport], WSUpgradeResponseWithListener]
# picows logs each broken frame as an error, and a client must not be able to fill the log.
_silent = logging.LoggerAdapter(logging.Logger("picows", logging.CRITICAL))


class Upgrade(WSProtocol):  # type: ignore[misc]
    """Takes a connection over from uvicorn, which gives it the head of the request as `data_received`."""

    def __init__(self, answer: _Answer, most: int) -> None:
        super().__init__(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=lambda request: answer(request, self.transport.underlying_transport),
            logger=_silent,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,
            enable_auto_ping=False,
            auto_ping_idle_timeout=0,
            auto_ping_reply_timeout=0,
            auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=False,
            max_frame_size=most,
            extra_headers=None,
            read_buffer_init_size=0,
        )

    def data_received(self, head: bytes) -> None:
        connection = self.transport.underlying_transport
        # uvloop notices that the protocol now brings its own buffer only when it starts to read anew.
        connection.pause_reading()
        connection.resume_reading()
        while head and not connection.is_closing():
            size = min(len(buffer := self.get_buffer(-1)), len(head))
            buffer[:size], head = head[:size], head[size:]
            self.buffer_updated(size)
        response = self.transport.response
        metrics.GATEWAY_REQUESTS.labels("socket", int(response.status) if response else 400).inc()
        if connection.is_closing():
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, connection.abort)

    def get_buffer(self, size_hint: int) -> Any:
        """picows would double its buffer after each read that fills it, and so take a flood in one step."""
        return WSProtocol.get_buffer(self, size_hint)[:_MOST_READ_AT_ONCE]


class WriteBatch:
    """Messages wait for the event loop's next turn. Encoding is faster with no system calls in between."""

    def __init__(self) -> None:
        self._unsent: list[tuple[Messages, bytes]] = []
        self._size = 0

    def add(self, socket: "Messages", text: bytes) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self.write)
        self._unsent.append((socket, text))
        self._size += len(text)
        if self._size > _MOST_UNSENT_BYTES:
            self.write()

    def write(self) -> None:
        unsent, self._unsent, self._size = self._unsent, [], 0
        for socket, text in unsent:
            socket.write(_TEXT, text)


class Messages(WSListener):
    """Puts a socket's text messages together from their frames, and answers its pings and its closing."""

    def __init__(self, connection: asyncio.Transport, batch: WriteBatch, most: int) -> None:
        self._connection = connection
        self._batch = batch
        self._most = most
        self._fragments: bytearray | None = None
        self._holds = 0
        self.writable = asyncio.Event()
        """Clear while the client is not keeping up with what is sent."""
        self.writable.set()

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._frames = transport

    def message_of(self, frame: WSFrame) -> bytes | None:
        """The text message that this frame completes, if any."""
        kind, data = frame.msg_type, frame.get_payload_as_bytes()
        if kind == WSMsgType.CLOSE:
            self.close(WSCloseCode.OK, "")
            self._connection.close()
        elif self._frames.is_close_frame_sent or kind == WSMsgType.PONG:
            pass
        elif frame.rsv1 or frame.rsv2 or frame.rsv3:
            self.close(WSCloseCode.PROTOCOL_ERROR, "No extension is in use")
        elif kind == _TEXT and frame.fin and self._fragments is None:
            return data
        elif kind == WSMsgType.PING:
            self.write(WSMsgType.PONG, data)
        elif kind == WSMsgType.BINARY:
            self.close(WSCloseCode.UNSUPPORTED_DATA, "Send JSON in text messages")
        elif (kind == _TEXT) != (self._fragments is None):
            self.close(WSCloseCode.PROTOCOL_ERROR, "A message's frames are out of order")
        else:
            return self._add_fragment(data, frame.fin)
        return None

    def _add_fragment(self, data: bytes, is_last: bool) -> bytes | None:
        message = self._fragments or bytearray()
        message += data
        self._fragments = None if is_last else message
        if len(message) > self._most:
            self.close(WSCloseCode.MESSAGE_TOO_BIG, "The message is too long")
        elif is_last:
            return bytes(message)
        return None

    def send(self, text: bytes) -> None:
        self._batch.add(self, text)

    def write(self, kind: WSMsgType, data: bytes) -> None:
        # picows writes by the file's number, which may belong to another connection once this one has closed.
        if not self._connection.is_closing():
            self._frames.send(kind, data)

    def pause_writing(self) -> None:
        self.writable.clear()
        self.hold_reading()

    def resume_writing(self) -> None:
        self.writable.set()
        self.release_reading()

    def hold_reading(self) -> None:
        """Read no more until each hold has been released."""
        self._holds += 1
        if self._holds == 1 and not self._connection.is_closing():
            self._connection.pause_reading()

    def release_reading(self) -> None:
        self._holds -= 1
        if not self._holds and not self._connection.is_closing():
            self._connection.resume_reading()

    def close(
        self, code: WSCloseCode = WSCloseCode.GOING_AWAY, reason: str = "This gateway is stopping"
    ) -> None:
        self._batch.write()
        if not self._frames.is_close_frame_sent and not self._connection.is_closing():
            self._frames.send_close(code, reason)
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._connection.abort)

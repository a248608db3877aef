"""The sending half of a WebSocket, and its back-pressure. It knows nothing of calls."""

import asyncio
from functools import lru_cache

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol

_CLOSE_SECONDS = 2
_MOST_UNSENT_BYTES = 16 * 1024


@lru_cache(4096)
def _text_header(length: int) -> bytes:
    """A server's frames are not masked, so their header depends only on their length."""
    return Frame(Opcode.TEXT, bytes(length)).serialize(mask=False)[:-length]


class WriteBatch:
    """The sockets whose frames are written in the event loop's next turn."""

    def __init__(self) -> None:
        self._to_write: list[FrameSender] = []

    def write_soon(self, socket: "FrameSender") -> None:
        if not self._to_write:
            asyncio.get_running_loop().call_soon(self._write)
        self._to_write.append(socket)

    def _write(self) -> None:
        sockets, self._to_write = self._to_write, []
        for socket in sockets:
            socket.write()


class FrameSender(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, parser: ServerProtocol, batch: WriteBatch) -> None:
        self._parser = parser
        self._batch = batch
        self._holds = 0
        self._unsent = b""
        self.writable = asyncio.Event()
        """Clear while the client is not keeping up with what is sent."""
        self.writable.set()

    def send(self, text: bytes) -> None:
        """Writes wait for the event loop's next turn. Encoding is faster with no system calls in between."""
        if self._parser.state is State.OPEN:
            if not self._unsent:
                self._batch.write_soon(self)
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

    def close(self, code: int = CloseCode.GOING_AWAY, reason: str = "This gateway is stopping") -> None:
        if self._parser.state is State.OPEN:
            self._parser.send_close(code, reason)
            self._flush()
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.abort)

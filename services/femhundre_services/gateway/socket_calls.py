"""The calls that one WebSocket carries. docs/api/gateway.md describes the messages."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from google.protobuf.descriptor import MethodDescriptor

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED, ErrorReason
from femhundre_services.gateway.calls import RPCS, Services, draining
from femhundre_services.gateway.codec import from_json, shared_json, to_json
from femhundre_services.gateway.failures import error_fields
from femhundre_services.gateway.long_responses import is_long, long_json
from femhundre_services.gateway.relay import PASSED_HEADERS
from femhundre_services.gateway.socket_frames import Messages
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.settings import Settings

MOST_CALLS = 100
_MOST_UNREAD_REQUESTS = 32
_KEYS = frozenset(("id", "method", "headers", "request", "end", "cancel"))


class BrokenProtocol(Exception):
    """A message that belongs to no call, so that only closing the socket can answer it."""


class _SocketCall(Call):
    TRANSPORT = "websocket"

    def __init__(
        self,
        socket: Messages,
        call_id: int,
        rpc: MethodDescriptor,
        headers: Mapping[str, str],
        peer: str,
        settings: Settings,
    ) -> None:
        super().__init__(headers, settings)
        self.id = call_id
        self.rpc = rpc
        self.takes_requests: bool = rpc.client_streaming
        self.has_ended = False
        self._socket = socket
        self._peer = peer
        self._response_type = rpc.output_type
        self._requests: list[bytes] = []
        self._arrival: asyncio.Future[None] | None = None
        self._holds_reading = False

    def peer(self) -> str:
        return self._peer

    def time_remaining(self) -> None:
        """A client that tires of waiting cancels the call."""

    async def send_bytes(self, response: bytes) -> None:
        if self.has_ended:
            return  # Nothing follows a call's last message, whatever its handler sends while it stops.
        socket, kind = self._socket, self._response_type
        text = await long_json(kind, response, self) if is_long(response) else shared_json(kind, response)
        socket.send(b'{"id":%d,"response":%b}' % (self.id, text))
        if not socket.writable.is_set():
            await socket.writable.wait()

    def deliver(self, request: bytes | None) -> None:
        """None says that the client has closed its side."""
        if not self.takes_requests:
            raise invalid("request", FIELD_NOT_ALLOWED, "This call takes no more requests")
        if request is None:
            self.takes_requests = False
        else:
            self._requests.append(request)
        if self._arrival is not None and not self._arrival.done():
            self._arrival.set_result(None)
        if len(self._requests) > _MOST_UNREAD_REQUESTS and not self._holds_reading:
            self._holds_reading = True
            self._socket.hold_reading()

    async def receive_bytes(self) -> bytes | None:
        if self.takes_requests and not self._requests:
            self.release_reading()
            self._arrival = asyncio.get_running_loop().create_future()
            await self._arrival
        return self._requests.pop(0) if self._requests else None

    def release_reading(self) -> None:
        if self._holds_reading:
            self._holds_reading = False
            self._socket.release_reading()


class SocketCalls:
    def __init__(
        self, socket: Messages, services: Services, settings: Settings, peer: str, forwarded_for: str
    ) -> None:
        self._socket = socket
        self._services = services
        self._settings = settings
        self._peer = peer
        self._forwarded_for = forwarded_for
        self._open: dict[int, tuple[_SocketCall, asyncio.Task[None]]] = {}
        self._is_closing = False

    def receive(self, text: bytes) -> None:
        try:
            message = json.loads(text.decode())
        except (ValueError, RecursionError):
            raise BrokenProtocol("A message must be JSON") from None
        call_id = message.get("id") if isinstance(message, dict) else None
        if type(call_id) is not int or not 0 <= call_id < 2**53:
            if message == {"ping": True}:
                return self._socket.send(b'{"pong":true}')
            raise BrokenProtocol("A message must be an object with an id from 0 to 2^53 - 1")
        is_open, opens = call_id in self._open, "method" in message
        if is_open and opens:
            raise BrokenProtocol(f"The id {call_id} belongs to a call that is still open")
        if not is_open and not opens:
            return None  # the call ended while this message was on its way
        try:
            self._handle(call_id, message, len(text))
        except Exception as error:
            self._end(call_id, error)

    def _handle(self, call_id: int, message: dict[str, Any], size: int) -> None:
        if size > (most := self._settings.max_message_bytes):
            raise ConnectError(Code.RESOURCE_EXHAUSTED, f"A message may have at most {most} bytes.")
        if not _KEYS.issuperset(message):
            raise invalid("", FIELD_MALFORMED, f"A message takes only the keys {', '.join(sorted(_KEYS))}")
        if "method" in message:
            self._start(call_id, message)
        call = self._open[call_id][0]
        if message.get("cancel"):
            raise ConnectError(Code.CANCELED, "The client cancelled the call.")
        if "request" in message and (call.rpc.client_streaming or "method" not in message):
            call.deliver(_serialised(call.rpc, message["request"]))
        if message.get("end") and call.takes_requests:
            call.deliver(None)

    def _start(self, call_id: int, message: dict[str, Any]) -> None:
        method, headers = message["method"], message.get("headers", {})
        if not isinstance(method, str) or (rpc := RPCS.get(method)) is None:
            raise ConnectError(Code.UNIMPLEMENTED, "No such method. One is femhundre.v1.GameService/GetView.")
        if self._services.draining:
            raise draining()
        if len(self._open) >= MOST_CALLS:
            raise ApiError(ErrorReason.TOO_MANY_STREAMS, f"At most {MOST_CALLS} calls may be open at once")
        if not isinstance(headers, dict) or not all(map(_is_ascii, headers.values())):
            raise invalid("headers", FIELD_MALFORMED, "headers must be an object of ASCII strings")
        passed = {name.lower(): value for name, value in headers.items() if name.lower() in PASSED_HEADERS}
        passed["x-forwarded-for"] = self._forwarded_for
        data = None if rpc.client_streaming else _serialised(rpc, message.get("request", {}))
        call = _SocketCall(self._socket, call_id, rpc, passed, self._peer, self._settings)
        self._open[call_id] = call, asyncio.create_task(self._run(call, data))

    async def _run(self, call: _SocketCall, data: bytes | None) -> None:
        rpc, response = call.rpc, b""
        try:
            if data is None or rpc.server_streaming:
                await self._services.stream(rpc, data, call)
            else:
                kind, answer = rpc.output_type, await self._services.unary(rpc, data, call)
                response = await long_json(kind, answer, call) if is_long(answer) else to_json(kind, answer)
        except Exception as error:
            self._finish(call, error)
        else:
            self._finish(call, None, response)

    def _finish(self, call: _SocketCall, error: Exception | None, response: bytes = b"") -> None:
        # If the client cancelled the call, its id may already belong to another.
        if self._open.get(call.id) == (call, asyncio.current_task()):
            self._end(call.id, error, response)

    def _end(self, call_id: int, error: Exception | None, response: bytes = b"") -> None:
        """Send a call's last message, and stop its handler."""
        if call_id in self._open:
            call, task = self._open.pop(call_id)
            call.release_reading()
            call.has_ended = True
            if task is not asyncio.current_task():
                task.cancel()
        if error is not None:
            self._socket.send(json.dumps({"id": call_id, "error": error_fields(error), "end": True}).encode())
        elif response:
            self._socket.send(b'{"id":%d,"response":%b,"end":true}' % (call_id, response))
        else:
            self._socket.send(b'{"id":%d,"end":true}' % call_id)
        if self._is_closing:
            self.close_when_idle()

    def close_when_idle(self) -> None:
        self._is_closing = True
        if not self._open:
            self._socket.close()

    def cancel_all(self) -> None:
        for _, task in self._open.values():
            task.cancel()
        self._open.clear()


def _is_ascii(value: object) -> bool:
    return isinstance(value, str) and value.isascii()


def _serialised(rpc: MethodDescriptor, fields: object) -> bytes:
    try:
        return from_json(fields, rpc.input_type)
    except (ValueError, RecursionError) as error:
        cause = str(error)[:500].encode(errors="replace").decode()
        raise invalid("", FIELD_MALFORMED, f"The request is not a {rpc.input_type.name}: {cause}") from None

"""Forwards calls over gRPC to a service in another process."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from femhundre.v1.errors_pb2 import FIELD_BAD_CHARACTER
from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.failures import relayed
from femhundre_services.runtime.errors import invalid
from femhundre_services.runtime.serving.address import client_address
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.settings import Settings

PASSED_HEADERS = ("authorization", "femhundre-game", "traceparent")


class RelayedMethod:
    """Has the same methods as `dispatch.Method`. A failure of the service is raised as a ConnectError."""

    def __init__(self, rpc: MethodDescriptor, channels: Channels, settings: Settings) -> None:
        self._path = f"/{rpc.containing_service.full_name}/{rpc.name}"
        self._channels = channels
        self._settings = settings

    async def unary(self, data: bytes, call: Call) -> bytes:
        with self._channels.borrow() as channel:
            method: Any = channel.unary_unary(self._path)
            try:
                response: bytes = await method(data, **self._options(call))
            except grpc.aio.AioRpcError as error:
                raise relayed(error) from None
            return response

    async def stream(self, data: bytes | None, call: Call) -> None:
        with call.streaming(), self._channels.borrow() as channel:
            method: Any = (channel.stream_stream if data is None else channel.unary_stream)(self._path)
            responses = method(_requests(call) if data is None else data, **self._options(call))
            try:
                async for response in responses:
                    await call.send_bytes(response)
            except grpc.aio.AioRpcError as error:
                raise relayed(error) from None
            except asyncio.CancelledError:
                if call.interruption is None:
                    raise
                raise call.interruption from None
            finally:
                responses.cancel()

    def _options(self, call: Call) -> dict[str, Any]:
        headers = call.headers
        address = client_address(call.peer(), headers.get("x-forwarded-for"), self._settings.trusted_proxies)
        metadata = [("x-forwarded-for", address)]
        metadata += [(name, headers[name]) for name in PASSED_HEADERS if name in headers]
        for name, value in metadata:
            if not (value.isascii() and value.isprintable()):
                raise invalid(name, FIELD_BAD_CHARACTER, f"The header {name} must be printable ASCII.")
        return {"timeout": call.time_remaining(), "metadata": tuple(metadata)}


async def _requests(call: Call) -> AsyncIterator[bytes]:
    while (request := await call.receive_bytes()) is not None:
        yield request

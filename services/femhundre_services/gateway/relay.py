"""Makes each web call again over gRPC."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import grpc
from connectrpc.code import Code
from connectrpc.request import RequestContext
from google.protobuf.message import Message

from femhundre.v1 import errors_pb2
from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.failures import Failure, failure, relayed
from femhundre_services.runtime.address import client_address
from femhundre_services.runtime.settings import Settings

PASSED_HEADERS = ("authorization", "femhundre-game")

Context = RequestContext[Any, Any]


class Relay:
    def __init__(self, settings: Settings, channels: Channels) -> None:
        self._settings = settings
        self._channels = channels
        self._streams: set[grpc.aio.Call] = set()
        self.draining = False

    async def unary(self, request: Message, ctx: Context) -> Message:
        with self._channels.borrow() as channel:
            method = channel.unary_unary(*_signature(ctx))
            try:
                response: Message = await method(request, timeout=_timeout(ctx), metadata=self._metadata(ctx))
            except grpc.aio.AioRpcError as error:
                raise relayed(error) from None
            return response

    async def stream(self, request: Message, ctx: Context) -> AsyncIterator[Message]:
        if self.draining:
            raise _draining()
        with self._channels.borrow() as channel:
            method = channel.unary_stream(*_signature(ctx))
            call = method(request, timeout=_timeout(ctx), metadata=self._metadata(ctx))
            self._streams.add(call)
            try:
                async for response in call:
                    yield response
            except grpc.aio.AioRpcError as error:
                raise relayed(error) from None
            except asyncio.CancelledError:
                # grpcio reports a cancelled call as if its reader had been cancelled.
                if self.draining:
                    raise _draining() from None
                raise
            finally:
                self._streams.discard(call)
                call.cancel()

    def drain(self) -> None:
        """Ends every stream now. Unary calls are short, and may finish."""
        self.draining = True
        for call in self._streams:
            call.cancel()

    def _metadata(self, ctx: Context) -> tuple[tuple[str, str], ...]:
        headers = ctx.request_headers
        peer = (ctx.client_address or "").rpartition(":")[0].strip("[]")
        claimed = ",".join(headers.getall("x-forwarded-for")) or None
        metadata = [("x-forwarded-for", client_address(peer, claimed, self._settings.trusted_proxies))]
        metadata += [(name, headers[name]) for name in PASSED_HEADERS if name in headers]
        for name, value in metadata:
            if not (value.isascii() and value.isprintable()):
                problem = f"The header {name} must be printable ASCII."
                raise failure(Code.INVALID_ARGUMENT, errors_pb2.INVALID_REQUEST, problem)
        return tuple(metadata)


def _signature(ctx: Context) -> tuple[str, Any, Any]:
    method = ctx.method
    return f"/{method.service_name}/{method.name}", method.input.SerializeToString, method.output.FromString


def _timeout(ctx: Context) -> float | None:
    return None if ctx.timeout_ms is None else ctx.timeout_ms / 1000


def _draining() -> Failure:
    return failure(Code.UNAVAILABLE, errors_pb2.DRAINING, "This gateway is stopping. Call again.")

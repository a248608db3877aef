"""Serves the methods over gRPC."""

import asyncio
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.dispatch import Method
from femhundre_services.runtime.settings import Settings

_Context = grpc.aio.ServicerContext[bytes, bytes]
_FIRST_REQUEST_SECONDS = 1.0


class _GrpcCall(Call):
    DISCONNECTS = (grpc.aio.BaseError, grpc.aio.InternalError)

    def __init__(self, context: _Context, settings: Settings) -> None:
        super().__init__(dict(context.invocation_metadata() or ()), settings)
        self._context = context
        self._is_sending_headers = False
        self._has_read = self._has_sent = False

    def peer(self) -> str:
        return self._context.peer()

    def time_remaining(self) -> float | None:
        return self._context.time_remaining()

    async def receive_bytes(self) -> bytes | None:
        self._has_read = True
        data = await self._context.read()
        return data if isinstance(data, bytes) else None

    async def let_first_request_arrive(self) -> None:
        """If a two-way stream ends while grpc.aio's client writes, it reports INTERNAL, not the refusal."""
        if not self._has_read:
            with suppress(TimeoutError, *self.DISCONNECTS):
                await asyncio.wait_for(self.receive_bytes(), _FIRST_REQUEST_SECONDS)

    def send_bytes(self, response: bytes) -> Awaitable[None]:
        return self._context.write(response) if self._has_sent else self._send_first(response)

    async def _send_first(self, response: bytes) -> None:
        # This write also sends the headers. If it were cancelled, gRPC could not send a status afterwards.
        self._is_sending_headers = True
        await self._context.write(response)
        self._is_sending_headers, self._has_sent = False, True
        if self.interruption is not None:
            raise self.interruption

    def _cancel_handler(self) -> None:
        if not self._is_sending_headers:
            super()._cancel_handler()


def _grpc_method(
    rpc: MethodDescriptor, method: Method, settings: Settings
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def unary(data: bytes, context: _Context) -> bytes:
        try:
            return await method.unary(data, _GrpcCall(context, settings))
        except ApiError as error:
            await context.abort(error.code, error.message, error.trailers())

    async def stream(data: object, context: _Context) -> None:
        call = _GrpcCall(context, settings)
        try:
            await method.stream(data if isinstance(data, bytes) else None, call)
        except ApiError as error:
            if rpc.client_streaming:
                await call.let_first_request_arrive()
            await context.abort(error.code, error.message, error.trailers())

    if rpc.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream)
    if rpc.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(unary)


def grpc_service(
    service: ServiceDescriptor, methods: Mapping[str, Method], settings: Settings
) -> grpc.GenericRpcHandler:
    handlers = {rpc.name: _grpc_method(rpc, methods[rpc.full_name], settings) for rpc in service.methods}
    return grpc.method_handlers_generic_handler(service.full_name, handlers)

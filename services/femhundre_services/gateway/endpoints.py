"""The Connect and gRPC-Web endpoints, built from the services' descriptors so that none can be left out."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.request import RequestContext
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf.descriptor import Descriptor, MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from femhundre_services.gateway.calls import Services
from femhundre_services.gateway.codec import BinaryCodec, JsonCodec, Serialised
from femhundre_services.gateway.failures import ErrorTranslator
from femhundre_services.gateway.long_responses import Gzip, is_long, long_json, with_gzip
from femhundre_services.gateway.relay import PASSED_HEADERS
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.settings import Settings

_ACCEPTED_FOR_STREAMS = ("connect-accept-encoding", "grpc-accept-encoding")
Context = RequestContext[Any, Any]


class _HttpCall(Call):
    TRANSPORT = "http"
    responses: asyncio.Queue[bytes | None]
    """A stream's handler pushes its responses and connectrpc pulls them, so a queue lies between the two."""

    def __init__(self, ctx: Context, settings: Settings) -> None:
        given = ctx.request_headers
        headers = {name: given[name] for name in PASSED_HEADERS if name in given}
        headers["x-forwarded-for"] = ",".join(given.getall("x-forwarded-for"))
        super().__init__(headers, settings)
        self._ctx = ctx

    def peer(self) -> str:
        return (self._ctx.client_address or "").rpartition(":")[0].strip("[]")

    def time_remaining(self) -> float | None:
        return None if (milliseconds := self._ctx.timeout_ms) is None else milliseconds / 1000

    async def serialised(self, kind: Descriptor, response: bytes) -> Serialised:
        if not is_long(response):
            return Serialised(kind, response)
        given, body = self._ctx.request_headers, response
        if (form := given.get("content-type", "").partition(";")[0].strip().lower()).endswith("json"):
            body = await long_json(kind, response, self)
        accepted = _ACCEPTED_FOR_STREAMS if self.is_stream or "grpc" in form else ["accept-encoding"]
        if any("gzip" in given.get(name, "") for name in accepted):
            body = await with_gzip(body, self)
        return Serialised(kind, response, body)

    def send_bytes(self, response: bytes) -> Awaitable[None]:
        return self.responses.put(response)

    async def receive_bytes(self) -> None:
        """HTTP/1.1 has no two-way streams."""


class ServiceEndpoints(ConnectASGIApplication[Services]):
    def __init__(self, service: ServiceDescriptor, services: Services, settings: Settings) -> None:
        self._name = service.full_name
        endpoints = {f"{self.path}/{rpc.name}": _endpoint(rpc, services, settings) for rpc in service.methods}
        super().__init__(
            service=services,
            endpoints=lambda _: endpoints,
            interceptors=[ErrorTranslator()],
            read_max_bytes=settings.max_message_bytes,
            codecs=[JsonCodec(), BinaryCodec()],
            compressions=[Gzip()],
        )

    @property
    def path(self) -> str:
        return f"/{self._name}"


def _endpoint(rpc: MethodDescriptor, services: Services, settings: Settings) -> Any:
    def described(stream_type: StreamType) -> MethodInfo[Message, Any]:
        return MethodInfo(
            name=rpc.name,
            service_name=rpc.containing_service.full_name,
            input=GetMessageClass(rpc.input_type),
            output=GetMessageClass(rpc.output_type),
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=stream_type,
        )

    async def unary(request: Message, ctx: Context) -> Serialised:
        call = _HttpCall(ctx, settings)
        return await call.serialised(
            rpc.output_type, await services.unary(rpc, request.SerializeToString(), call)
        )

    async def stream(request: Message, ctx: Context) -> AsyncIterator[Serialised]:
        call = _HttpCall(ctx, settings)
        responses = call.responses = asyncio.Queue(1)
        handler = asyncio.create_task(services.stream(rpc, request.SerializeToString(), call))
        handler.add_done_callback(lambda _: None if responses.full() else responses.put_nowait(None))
        try:
            while not (handler.done() and responses.empty()):
                if (response := await responses.get()) is not None:
                    yield await call.serialised(rpc.output_type, response)
            handler.result()
        finally:
            handler.cancel()

    if rpc.client_streaming:
        return Endpoint.bidi_stream(described(StreamType.BIDI_STREAM), _refuse_two_way)
    if rpc.server_streaming:
        return Endpoint.server_stream(described(StreamType.SERVER_STREAM), stream)
    return Endpoint.unary(described(StreamType.UNARY), unary)


def _refuse_two_way(requests: AsyncIterator[Message], ctx: Context) -> AsyncIterator[Message]:
    advice = "A two-way stream needs gRPC or the WebSocket. Use WatchGame and MakeMoves here."
    raise ConnectError(Code.UNIMPLEMENTED, advice)

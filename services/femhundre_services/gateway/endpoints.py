"""The Connect and gRPC-Web endpoints, read off the services' descriptors so that none can be left out."""

from collections.abc import AsyncIterator
from typing import Any

from connectrpc.code import Code
from connectrpc.compat import google_protobuf_binary_codec
from connectrpc.errors import ConnectError
from connectrpc.method import IdempotencyLevel, MethodInfo, StreamType
from connectrpc.server import ConnectASGIApplication, Endpoint
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1 import game_pb2, lobby_pb2, scoring_pb2
from femhundre_services.gateway.codec import JsonCodec
from femhundre_services.gateway.failures import NameReasons
from femhundre_services.gateway.relay import Context, Relay

SERVICES = [
    service
    for module in (game_pb2, lobby_pb2, scoring_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]


class ServiceEndpoints(ConnectASGIApplication[Relay]):
    def __init__(self, service: ServiceDescriptor, relay: Relay, max_message_bytes: int) -> None:
        self._name = service.full_name
        super().__init__(
            service=relay,
            endpoints=lambda _: {
                f"{self.path}/{each.name}": _endpoint(each, relay) for each in service.methods
            },
            interceptors=[NameReasons()],
            read_max_bytes=max_message_bytes,
            codecs=[JsonCodec(), google_protobuf_binary_codec()],
        )

    @property
    def path(self) -> str:
        return f"/{self._name}"


def _endpoint(method: MethodDescriptor, relay: Relay) -> Any:
    def described(stream_type: StreamType) -> MethodInfo[Message, Message]:
        return MethodInfo(
            name=method.name,
            service_name=method.containing_service.full_name,
            input=GetMessageClass(method.input_type),
            output=GetMessageClass(method.output_type),
            idempotency_level=IdempotencyLevel.UNKNOWN,
            stream_type=stream_type,
        )

    if method.client_streaming:
        return Endpoint.bidi_stream(described(StreamType.BIDI_STREAM), _refuse_two_way)
    if method.server_streaming:
        return Endpoint.server_stream(described(StreamType.SERVER_STREAM), relay.stream)
    return Endpoint.unary(described(StreamType.UNARY), relay.unary)


def _refuse_two_way(requests: AsyncIterator[Message], ctx: Context) -> AsyncIterator[Message]:
    raise ConnectError(Code.UNIMPLEMENTED, "A two-way stream needs gRPC. Use WatchGame and MakeMoves here.")

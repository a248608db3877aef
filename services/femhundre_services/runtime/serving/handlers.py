"""How a service registers its handlers: a line for each RPC, which mypy checks against the handler."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from femhundre.v1 import admin_pb2, game_pb2, lobby_pb2, scoring_pb2
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call, Request, Response

SERVICES = {
    "game": game_pb2.DESCRIPTOR.services_by_name["GameService"],
    "scoring": scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"],
    "lobby": lobby_pb2.DESCRIPTOR.services_by_name["LobbyService"],
}
APIS = SERVICES | {"admin": admin_pb2.DESCRIPTOR.services_by_name["AdminService"]}
"""All that callers see. The admin API has no replicas of its own: the lobby's serve it."""


@dataclass(frozen=True)
class Handler:
    rpc: "Rpc[Any, Any]"
    handle: Callable[..., Awaitable[Any]]
    client_streaming: bool = False
    server_streaming: bool = False

    def serves(self, method: MethodDescriptor) -> bool:
        return (
            self.rpc.request.DESCRIPTOR is method.input_type
            and self.rpc.response.DESCRIPTOR is method.output_type
            and self.client_streaming == method.client_streaming
            and self.server_streaming == method.server_streaming
        )


@dataclass(frozen=True)
class Rpc(Generic[Request, Response]):
    """Each RPC has message types of its own, so they identify it."""

    request: type[Request]
    response: type[Response]
    access: Access

    def unary(self, handle: Callable[[Request, Call], Awaitable[Response | bytes]]) -> Handler:
        """The handler may return its response already serialised."""
        return Handler(self, handle)

    def stream(self, handle: Callable[[Request, Call[Response]], Awaitable[None]]) -> Handler:
        return Handler(self, handle, server_streaming=True)

    def two_way(self, handle: Callable[[Call[Response]], Awaitable[None]]) -> Handler:
        return Handler(self, handle, client_streaming=True, server_streaming=True)


def by_method_name(service: ServiceDescriptor, handlers: Sequence[Handler]) -> dict[str, Handler]:
    """Raises TypeError unless the handlers match the service's RPCs one to one."""
    named = {rpc.name: handler for rpc in service.methods for handler in handlers if handler.serves(rpc)}
    if missing := [rpc.name for rpc in service.methods if rpc.name not in named]:
        raise TypeError(f"{service.name} has no handler of the right types for {', '.join(missing)}")
    if len(handlers) > len(named):
        raise TypeError(f"{service.name} has {len(named)} RPCs but {len(handlers)} handlers")
    return named

"""How a feature serves an RPC: with a method that has the RPC's name, marked `@rpc(access)`."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1 import admin_pb2, game_pb2, lobby_pb2, scoring_pb2
from femhundre_services.runtime.serving.access import Access

SERVICES = {
    "game": game_pb2.DESCRIPTOR.services_by_name["GameService"],
    "scoring": scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"],
    "lobby": lobby_pb2.DESCRIPTOR.services_by_name["LobbyService"],
}
APIS = SERVICES | {"admin": admin_pb2.DESCRIPTOR.services_by_name["AdminService"]}
"""All that callers see. The admin API has no replicas of its own: the lobby's serve it."""

_RPCS = {re.sub(r"\B([A-Z])", r"_\1", rpc.name).lower(): rpc for api in APIS.values() for rpc in api.methods}
_Function = TypeVar("_Function", bound=Callable[..., Awaitable[Any]])


class Handler(NamedTuple):
    rpc: MethodDescriptor
    access: Access
    part: type[Any]
    name: str
    is_costly: bool

    @property
    def request(self) -> type[Message]:
        return GetMessageClass(self.rpc.input_type)

    @property
    def service(self) -> str:
        return next((name for name, api in SERVICES.items() if api is self.rpc.containing_service), "lobby")


def rpc(access: Access, *, costly: bool = False) -> Callable[[_Function], _Function]:
    """Raises TypeError unless the method's annotations are the RPC's own messages.

    A unary one returns its response, or that response's bytes. A stream takes a `Call[Response]`.
    With `costly`, all of the method is a costly read: see reads.py.
    """

    def mark(handle: _Function) -> _Function:
        served, hints = _RPCS[handle.__name__], get_type_hints(handle)
        request, response = map(GetMessageClass, (served.input_type, served.output_type))
        answers = get_args(hints["call"]) if served.server_streaming else [hints["return"]]
        if hints.get("request", request) is not request or not {response, bytes}.intersection(answers):
            raise TypeError(f"{handle.__qualname__} does not have the types of {served.name}")
        vars(handle).update(access=access, is_costly=costly)
        return handle

    return mark


def handlers_in(parts: Iterable[type[Any]]) -> list[Handler]:
    """Raises TypeError unless every RPC has exactly one."""
    found = [
        Handler(_RPCS[name], member.access, part, name, member.is_costly)
        for part in parts
        for name, member in vars(part).items()
        if hasattr(member, "access")
    ]
    names = [handler.name for handler in found]
    if wrong := [rpc.name for name, rpc in _RPCS.items() if names.count(name) != 1]:
        raise TypeError(f"These RPCs need exactly one handler: {', '.join(wrong)}")
    return found

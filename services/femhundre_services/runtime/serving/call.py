"""What a handler knows of the call that it serves, whichever transport brought it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Generic

from google.protobuf.message import DecodeError, Message
from typing_extensions import TypeVar

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.serving.access import (
    Access,
    is_limited_token,
    read_only,
    token_invalid,
    token_missing,
)
from femhundre_services.runtime.serving.address import client_address, limit_key
from femhundre_services.runtime.serving.rates import Allowance
from femhundre_services.runtime.serving.reads import CostlyReads, charged_send
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.players import hash_token, is_admin

Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response", bound=Message, default=Any)


def parse_request(kind: type[Request], data: bytes) -> Request:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise invalid("", FIELD_MALFORMED, f"The request is not a {kind.DESCRIPTOR.name}") from None


class Call(ABC, Generic[Response]):
    """Each transport has a subclass."""

    TRANSPORT: ClassVar[str] = "grpc"
    """Its name in metrics."""
    DISCONNECTS: ClassVar[tuple[type[Exception], ...]] = ()
    """What the transport raises when the client has gone."""
    is_operator: ClassVar[bool] = False
    """An operator calls from a command that has the store itself, with an admin's rights and no token."""
    read_token_id = ""
    """Set if the token is a valid read-only one. There is then no `caller`."""
    allowance: Allowance
    """The caller's rate limit. The call itself has been counted; count further requests on a stream."""
    reads: CostlyReads | None = None
    """Where its costly reads are charged. An operator's are free."""
    read_deadline: float | None = None
    """When its costly reads stop waiting for a turn."""
    access: Access
    """What the RPC requires. An open stream is held to it whenever its player's record changes."""
    is_stream = False

    def __init__(self, headers: Mapping[str, Any], settings: Settings) -> None:
        self.headers = headers
        self.settings = settings
        self.token = self.token_hash = ""
        """The token presented, valid or not. Empty if there was none."""
        self.caller: PlayerRecord | None = None
        """The token's player, for calls that anyone may make."""
        self.interruption: ApiError | None = None
        self._task: asyncio.Task[Any] | None = None

    @abstractmethod
    def peer(self) -> str:
        """The address at the other end of the connection."""

    def time_remaining(self) -> float | None:
        """The seconds until the client's deadline, if it has set one."""
        return None

    @contextmanager
    def streaming(self) -> Iterator[None]:
        """Run a stream's handler in this block, so that `interrupt` can end it."""
        self.is_stream, self._task = True, asyncio.current_task()
        try:
            yield
        finally:
            self._task = None  # A cancelled task refers back to this call, and a cycle would outlast it.

    def send_bytes(self, response: bytes) -> Awaitable[None]:
        """Send a serialised response on a stream, and wait while the client is not reading."""
        raise NotImplementedError

    async def receive_bytes(self) -> bytes | None:
        """The next serialised request of a two-way stream, or None once the client has closed its side."""
        return None

    def read_token(self) -> None:
        if (authorization := self.headers.get("authorization")) is not None:
            scheme, _, token = authorization.partition(" ")
            if scheme.lower() != "bearer":
                raise ApiError(ErrorReason.TOKEN_INVALID, "The authorization header must read `Bearer TOKEN`")
            self.token = token.strip()
            self.token_hash = hash_token(self.token)

    @property
    def player(self) -> PlayerRecord:
        """The token's player, for calls that need one."""
        if self.caller is not None:
            return self.caller
        if self.token_hash:
            raise read_only() if self.read_token_id else token_invalid()
        raise token_missing()

    @property
    def player_id(self) -> str:
        """Empty for a caller with no token."""
        return self.caller.player_id if self.caller else ""

    @property
    def is_by_admin(self) -> bool:
        """An admin's limited device has only a member's rights."""
        if self.caller is None:
            return self.is_operator
        return is_admin(self.caller) and not is_limited_token(self.caller, self.token_hash)

    @property
    def address(self) -> str:
        """Where the call really comes from, in the form that limits count by."""
        forwarded_for = self.headers.get("x-forwarded-for")
        trusted = self.settings.trusted_proxies
        return limit_key(client_address(self.peer(), forwarded_for, trusted))

    def seconds_to_answer(self, at_most: float) -> float:
        """How long the work may take if an error is still to reach the client before its deadline."""
        remaining = self.time_remaining()
        return at_most if remaining is None else min(at_most, remaining * 0.8)

    async def send(self, response: Response) -> None:
        await charged_send(self.send_bytes(response.SerializeToString()))

    async def receive(self, kind: type[Request]) -> Request | None:
        """The next request of a two-way stream, or None once the client has closed its side."""
        data = await self.receive_bytes()
        return None if data is None else parse_request(kind, data)

    def interrupt(self, error: ApiError) -> None:
        """End the call with this error, from outside its handler."""
        if self.interruption is None:
            self.interruption = error
            self._cancel_handler()

    def _cancel_handler(self) -> None:
        if self._task is not None:
            self._task.cancel()

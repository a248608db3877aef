"""What a handler knows of the call that it serves."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.address import client_address, subscriber_of
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.rates import Allowance
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.players import hash_token

Request = TypeVar("Request", bound=Message)
Handler = TypeVar("Handler", bound=Callable[..., Any])


def parse_request(kind: type[Request], data: bytes) -> Request:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise invalid(f"The request is not a {kind.DESCRIPTOR.name}") from None


def token_invalid() -> ApiError:
    return ApiError(ErrorReason.TOKEN_INVALID, "The token is unknown, or has been replaced")


def accepts_any_token(handler: Handler) -> Handler:
    """Marks a handler that is called even with a wrong token, which otherwise ends the call."""
    handler.accepts_any_token = True  # type: ignore[attr-defined]
    return handler


class Call:
    allowance: Allowance
    """The caller's rate limit. The call itself has been counted; count further requests on a stream."""

    def __init__(self, context: grpc.aio.ServicerContext[bytes, bytes], settings: Settings) -> None:
        self._context = context
        self._settings = settings
        self._headers: dict[str, Any] = dict(context.invocation_metadata() or ())
        self.token_hash = ""
        """The hash of the token presented, valid or not. Empty if there was none."""
        if (authorization := self._headers.get("authorization")) is not None:
            scheme, _, token = authorization.partition(" ")
            if scheme.lower() != "bearer":
                raise ApiError(ErrorReason.TOKEN_INVALID, "The authorization header must read `Bearer TOKEN`")
            self.token_hash = hash_token(token.strip())
        self.caller: PlayerRecord | None = None
        """The token's player, for calls that anyone may make."""
        self.interruption: ApiError | None = None
        self._task = asyncio.current_task()
        self._is_sending_headers = False
        self.send_bytes: Callable[[bytes], Awaitable[None]] = self._send_first

    @property
    def player(self) -> PlayerRecord:
        """The token's player, for calls that need one."""
        if self.caller is not None:
            return self.caller
        if self.token_hash:
            raise token_invalid()
        raise ApiError(ErrorReason.TOKEN_MISSING, "This call needs the header `authorization: Bearer TOKEN`")

    @property
    def address(self) -> str:
        """Where the call really comes from, in the form that limits count by."""
        forwarded_for = self._headers.get("x-forwarded-for")
        trusted = self._settings.trusted_proxies
        return subscriber_of(client_address(self._context.peer(), forwarded_for, trusted))

    def seconds_to_answer(self, at_most: float) -> float:
        """How long the work may take if an error is still to reach the client before its deadline."""
        remaining = self._context.time_remaining()
        return at_most if remaining is None else min(at_most, remaining * 0.8)

    async def send(self, response: Message) -> None:
        await self.send_bytes(response.SerializeToString())

    async def _send_first(self, response: bytes) -> None:
        # The headers go with this write. Were it cancelled, gRPC would fail to send any status after it.
        self._is_sending_headers = True
        await self._context.write(response)
        self._is_sending_headers, self.send_bytes = False, self._context.write
        if self.interruption is not None:
            raise self.interruption

    async def receive(self, kind: type[Request]) -> Request | None:
        """The next request of a two-way stream, or None once the client has closed its side."""
        data = await self._context.read()
        return parse_request(kind, data) if isinstance(data, bytes) else None

    def interrupt(self, error: ApiError) -> None:
        """End the call with this error, from outside its handler."""
        if self._task is not None and self.interruption is None:
            self.interruption = error
            if not self._is_sending_headers:
                self._task.cancel()

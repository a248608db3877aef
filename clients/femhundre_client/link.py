"""The way to the server: one channel, and calls and streams on it that outlast failures."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2_grpc import HealthStub

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.lobby_pb2_grpc import LobbyServiceStub
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub

from .errors import FemhundreError
from .retry import Backoff, Patience

Metadata: TypeAlias = tuple[tuple[str, str], ...]

Request = TypeVar("Request")
Response = TypeVar("Response")
Item = TypeVar("Item")
Stream: TypeAlias = grpc.aio.UnaryStreamCall[Any, Response] | grpc.aio.StreamStreamCall[Any, Response]


class PageRequest(Protocol):
    page_token: str


class PageResponse(Protocol):
    next_page_token: str


Paged = TypeVar("Paged", bound=PageRequest)
Page = TypeVar("Page", bound=PageResponse)

# Some calls wait on the server for another service, for up to a few seconds, before they answer.
SERVER_WAIT = 5.0

CHANNEL_OPTIONS = (
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # gRPC's own back-off grows to two minutes, which would keep a player out long after a restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Otherwise every Client of a process would share one connection, and its limit on streams.
    ("grpc.use_local_subchannel_pool", 1),
)


class Connection:
    """A channel and its stubs, which any number of players may share."""

    def __init__(self, address: str, tls: bool, ca_file: str | Path | None) -> None:
        if tls or ca_file:
            credentials = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
            self.channel = grpc.aio.secure_channel(address, credentials, CHANNEL_OPTIONS)
        else:
            self.channel = grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)
        self.address = address
        self.lobby = LobbyServiceStub(self.channel)
        self.game = GameServiceStub(self.channel)
        self.scoring = ScoringServiceStub(self.channel)
        self.health: Any = HealthStub(cast(grpc.Channel, self.channel))


@dataclass(slots=True)
class Link:
    """One caller's use of a connection."""

    server: Connection
    token: str | None
    patience: Patience
    on_retry: Callable[[FemhundreError], object] | None
    replacing: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    """Held while the token is being replaced."""

    async def _recover(self, error: FemhundreError, token: str | None, backoff: Backoff) -> None:
        """Return when it is time to try again, or raise."""
        if error.reason == ErrorReason.TOKEN_INVALID:
            # Replacing one's own token ends what was begun with the old one, maybe before it is answered.
            async with self.replacing:
                if token != self.token:
                    return
        await backoff.wait(error)

    def _metadata(self, game_id: str, backoff: Backoff) -> Metadata:
        # The proxy picks a replica by the game, so after a stall the header would lead back to the same one.
        # And text that is not fit for a header would fail inside gRPC, with no word of the cause.
        names_game = not backoff.stalled and game_id.isascii() and game_id.isalnum()
        headers: Metadata = (("femhundre-game", game_id),) if names_game else ()
        if self.token is None:
            return headers
        if not (self.token.isascii() and self.token.isprintable()):
            message = "a token has only visible ASCII characters"
            raise FemhundreError(StatusCode.UNAUTHENTICATED, message, ErrorReason.TOKEN_INVALID)
        return (*headers, ("authorization", f"Bearer {self.token}"))

    async def persist(
        self, attempt: Callable[[Metadata, float], Awaitable[Response]], game_id: str
    ) -> Response:
        """Repeat an attempt, given its headers and time limit, until it succeeds or fails for good."""
        backoff = Backoff(self.patience, self.on_retry)
        while True:
            token = self.token
            try:
                with translating():
                    return await attempt(self._metadata(game_id, backoff), backoff.timeout)
            except FemhundreError as error:
                await self._recover(error, token, backoff)

    async def call(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Response],
        request: Request,
        *,
        game_id: str = "",
        waits: bool = False,
    ) -> Response:
        extra = SERVER_WAIT if waits else 0.0
        return await self.persist(
            lambda metadata, timeout: method(request, metadata=metadata, timeout=timeout + extra), game_id
        )

    async def pages(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Paged, Page],
        request: Paged,
        items: Callable[[Page], Iterable[Item]],
        *,
        game_id: str = "",
    ) -> AsyncGenerator[Item, None]:
        while True:
            page = await self.call(method, request, game_id=game_id)
            for item in items(page):
                yield item
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def follow(
        self,
        open_stream: Callable[[Metadata], Stream[Response]],
        *,
        game_id: str = "",
        waits: bool = False,
    ) -> AsyncGenerator[Response, None]:
        """Yield a stream's messages until it ends with OK, opening it again whenever it breaks."""
        backoff = Backoff(self.patience, self.on_retry)
        while True:
            token, heard, stream = self.token, False, None
            try:
                with translating():
                    stream = open_stream(self._metadata(game_id, backoff))
                limit = self.patience.silence if waits else backoff.timeout
                while (message := await _read(stream, limit)) is not None:
                    heard, limit = True, self.patience.silence
                    yield message
                return
            except FemhundreError as error:
                if heard:
                    backoff.reset()
                await self._recover(error, token, backoff)
            finally:
                if stream is not None:
                    stream.cancel()


async def _read(stream: Stream[Response], limit: float) -> Response | None:
    with translating():
        async with asyncio.timeout(limit):
            message: Any = await stream.read()
    return None if message is grpc.aio.EOF else message


@contextmanager
def translating() -> Iterator[None]:
    """Turn each way in which gRPC reports a failure into a FemhundreError."""
    try:
        yield
    except grpc.aio.AioRpcError as error:
        raise FemhundreError._from_status(error) from None
    except TimeoutError:
        raise FemhundreError(StatusCode.DEADLINE_EXCEEDED, "the server did not answer in time") from None
    except grpc.aio.UsageError:
        raise FemhundreError(StatusCode.FAILED_PRECONDITION, "the client is closed") from None
    except asyncio.CancelledError:
        # gRPC raises this also when only the call was cancelled, and not the task that awaits it.
        task = asyncio.current_task()
        if task is None or task.cancelling():
            raise
        raise FemhundreError(StatusCode.CANCELLED, "the call was dropped") from None

"""The gRPC channel to a server, and the retries and reconnections of the calls and streams on it."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2_grpc import HealthStub

from femhundre.v1.admin_pb2_grpc import AdminServiceStub
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.lobby_pb2 import GetPlayerRequest
from femhundre.v1.lobby_pb2_grpc import LobbyServiceStub
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub

from .addresses import is_local, proxy_for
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
_DOWNLOAD_SECONDS = 600
SERVER_WAIT = 5.0

CHANNEL_OPTIONS = (
    # After a change of network a connection is silent but not closed. Only an unanswered ping shows that.
    ("grpc.keepalive_time_ms", 4000),
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    # A fixed window, because the pings that would size it can wait too long behind a download.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 4 * 2**20),
    # Despite its name, this is how long an attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 5000),
    # gRPC's own back-off grows to two minutes, which would keep a player out long after a restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Otherwise every Client of a process would share one connection, and its limit on streams.
    ("grpc.use_local_subchannel_pool", 1),
)


class Connection:
    """A channel and its stubs, which any number of players may share."""

    def __init__(
        self, address: str, tls: bool, ca_file: str | Path | None, channel: grpc.aio.Channel | None
    ) -> None:
        address = address.strip()
        options = (*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(not is_local(address))))
        if channel is not None:
            self.channel = channel
        elif tls or ca_file:
            authority = Path(ca_file).read_bytes().removeprefix(BOM_UTF8) if ca_file else None
            credentials = grpc.ssl_channel_credentials(authority)
            self.channel = grpc.aio.secure_channel(address, credentials, options)
        else:
            self.channel = grpc.aio.insecure_channel(address, options)
        self.address = address
        self.proxy = proxy_for(address)
        self.lobby = LobbyServiceStub(self.channel)
        self.game = GameServiceStub(self.channel)
        self.scoring = ScoringServiceStub(self.channel)
        self.admin = AdminServiceStub(self.channel)
        self.health: Any = HealthStub(cast(grpc.Channel, self.channel))


@dataclass(slots=True)
class Caller:
    """Makes calls on a connection as one player or spectator, and retries those that fail."""

    connection: Connection
    token: str | None
    patience: Patience
    on_retry: Callable[[FemhundreError], object] | None
    offered_tokens: tuple[str, ...] = ()
    """Tokens that were sent in `ReplaceToken` with no answer, so that one of them may be the valid one."""
    saved_tokens: Callable[[str | None], Iterable[str]] = lambda refused: ()
    """Gives tokens that another process may have stored in place of the one that was refused."""
    token_lock: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    """Held while the token is being replaced."""

    async def _recover(self, error: FemhundreError, token: str | None, backoff: Backoff) -> None:
        """Wait until the next attempt is due, or raise the error if it must not be retried."""
        if error.reason in (ErrorReason.TOKEN_INVALID, ErrorReason.MEMBERS_ONLY):
            # A concurrent `replace_token` revokes the old token before it returns. Retry with the new one.
            async with self.token_lock:
                if token != self.token or await self._find_valid_token():
                    return
        if self.connection.proxy and error.transient and not error.reason:
            error.message += f" (through {self.connection.proxy})"
        await backoff.wait(error)

    async def _find_valid_token(self) -> bool:
        for token in (*self.offered_tokens, *self.saved_tokens(self.token)):
            if token == self.token:
                continue
            try:
                probe = Caller(self.connection, token, self.patience, self.on_retry)
                await probe.call(self.connection.lobby.GetPlayer, GetPlayerRequest())
            except FemhundreError as error:
                if error.reason == ErrorReason.TOKEN_INVALID:
                    continue
                if error.reason != ErrorReason.TOKEN_READ_ONLY:  # That one is valid, though no player's.
                    raise
            self.token, self.offered_tokens = token, ()
            return True
        return False

    def _metadata(self, game_id: str, backoff: Backoff) -> Metadata:
        # The proxy routes by this header, so leave it out after a stall to reach another replica.
        # Leave out a malformed id too: gRPC would reject the header without saying why.
        send_game_header = not backoff.stalled and game_id.isascii() and game_id.isalnum()
        headers: Metadata = (("femhundre-game", game_id),) if send_game_header else ()
        if self.token is None:
            return headers
        if not (self.token.isascii() and self.token.isprintable()):
            message = "a token has only visible ASCII characters"
            raise FemhundreError(StatusCode.UNAUTHENTICATED, message, ErrorReason.TOKEN_INVALID)
        return (*headers, ("authorization", f"Bearer {self.token}"))

    async def download(self, method: Callable[..., Any], request: object) -> str:
        """The text of a stream that may take minutes. One that is cut off starts again."""

        async def attempt(metadata: Metadata, timeout: float) -> str:
            pieces = method(request, metadata=metadata, timeout=timeout + _DOWNLOAD_SECONDS)
            return "".join([piece.text async for piece in pieces])

        return await self.with_retries(attempt, "")

    async def with_retries(
        self, attempt: Callable[[Metadata, float], Awaitable[Response]], game_id: str
    ) -> Response:
        """Call `attempt(headers, timeout)` until it succeeds or its error must not be retried."""
        backoff = Backoff(self.patience, self.on_retry)
        while True:
            token = self.token
            try:
                with translate_errors():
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
        return await self.with_retries(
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
            token, received, stream = self.token, False, None
            try:
                with translate_errors():
                    stream = open_stream(self._metadata(game_id, backoff))
                limit = self.patience.silence if waits else backoff.timeout
                while (message := await _read(stream, limit)) is not None:
                    received, limit = True, self.patience.silence
                    yield message
                return
            except FemhundreError as error:
                if received:
                    backoff.reset()
                await self._recover(error, token, backoff)
            finally:
                if stream is not None:
                    stream.cancel()


async def _read(stream: Stream[Response], limit: float) -> Response | None:
    with translate_errors():
        async with asyncio.timeout(limit):
            message: Any = await stream.read()
    return None if message is grpc.aio.EOF else message


@contextmanager
def translate_errors() -> Iterator[None]:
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

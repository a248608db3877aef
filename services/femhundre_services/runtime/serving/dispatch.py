"""Runs handlers for every transport, with identity, limits, errors and metrics around each call.

gRPC's interceptors could do the same, but cost several times as much for each call.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter

import structlog
from google.protobuf.message import Message

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_log import LogError
from femhundre_log.errors import UpgradeNeeded
from femhundre_services.runtime.errors import (
    ApiError,
    archive_unavailable,
    request_id_reused,
    store_unavailable,
)
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.call import Call, parse_request
from femhundre_services.runtime.serving.handlers import Handler, handlers_in
from femhundre_services.runtime.serving.reads import costly
from femhundre_services.runtime.telemetry import metrics, tracing
from femhundre_services.store.errors import ArchiveUnavailable, RequestIdReused, StoreUnavailable
from femhundre_services.store.shared.games import GameSetAside
from femhundre_services.store.shared.read_tokens import READ_TOKEN, ReadTokenRecords

_LONGEST_CALL = 10.0
_log = structlog.get_logger()


def report_failure(error: Exception, method: str, request: Message | None) -> ApiError:
    """Log and count a failure, and give the error that the client may see."""
    ids = {name: value[:128] for name in ("game_id", "request_id") if (value := getattr(request, name, ""))}
    if isinstance(error, ApiError):
        public = error
        _log.debug("refused", method=method, reason=ErrorReason.Name(error.reason), **ids)
    elif isinstance(error, StoreUnavailable | TimeoutError):
        public = archive_unavailable() if isinstance(error, ArchiveUnavailable) else store_unavailable()
        _log.warning("store unavailable", method=method, cause=str(error) or "timed out", **ids)
    elif isinstance(error, RequestIdReused):
        public = request_id_reused()
    elif isinstance(error, GameSetAside):
        public = ApiError(ErrorReason.GAME_SET_ASIDE, "The game was damaged, and has been set aside")
    elif isinstance(error, LogError):
        cause = f"is too new for this server: {error}" if isinstance(error, UpgradeNeeded) else "is damaged"
        public = ApiError(ErrorReason.GAME_UNREADABLE, f"The game's stored log {cause}")
        _log.error("unreadable game", method=method, cause=str(error), **ids)
    else:
        public = ApiError(ErrorReason.INTERNAL_ERROR, "The server has a fault")
        _log.error("fault", method=method, exc_info=error, **ids)
    metrics.CALLS.labels(method, ErrorReason.Name(public.reason)).inc()
    return public


async def _as_costly_read(
    handle: Callable[[Message, Call], Awaitable[object]], is_stream: bool, request: Message, call: Call
) -> object:
    async with costly(call, patient=is_stream):
        return await handle(request, call)


class Method:
    """One RPC that this process serves. A failure is raised as the ApiError that the client may see."""

    def __init__(self, handler: Handler, process: Process) -> None:
        self._name = handler.rpc.name
        self._handle = getattr(process.one(handler.part), handler.name)
        if handler.is_costly:
            self._handle = partial(_as_costly_read, self._handle, handler.rpc.server_streaming)
        self._request, self._access = handler.request, handler.access
        self._process = process
        self._admission = process.admission
        self.reads = process.admission.reads
        self._succeeded = metrics.CALLS.labels(self._name, "OK")
        self._seconds = metrics.CALL_SECONDS.labels(self._name)

    async def _admit(self, call: Call) -> None:
        call.read_token()
        if READ_TOKEN.fullmatch(call.token):
            call.read_token_id = await ReadTokenRecords(self._process.store).id_if_valid(call.token_hash)
        elif call.token_hash:
            call.caller = await self._process.identities.player_of(call.token_hash)
        self._admission.charge(call)
        call.access = self._access
        self._admission.check_access(call)

    async def unary(self, data: bytes, call: Call) -> bytes:
        started = perf_counter()
        request = None
        self._admission.open_calls += 1
        try:
            self._admission.check_queue()
            request = parse_request(self._request, data)
            async with asyncio.timeout(call.seconds_to_answer(_LONGEST_CALL)):
                await self._admit(call)
                response = await self._handle(request, call)
        except Exception as error:
            raise report_failure(error, self._name, request) from None
        else:
            self._succeeded.inc()
            return response if isinstance(response, bytes) else response.SerializeToString()
        finally:
            self._admission.open_calls -= 1
            self._seconds.observe(perf_counter() - started)

    async def stream(self, data: bytes | None, call: Call) -> None:
        """`data` is the request, or None on a two-way stream."""
        request = None
        try:
            self._admission.check_load()
            if data is not None:
                request = parse_request(self._request, data)
            with call.streaming():
                async with asyncio.timeout(call.seconds_to_answer(_LONGEST_CALL)):
                    await self._admit(call)
                with self._admission.stream(call):
                    await (self._handle(call) if request is None else self._handle(request, call))
            self._succeeded.inc()
        except asyncio.CancelledError:
            if call.interruption is None:
                raise
            raise report_failure(call.interruption, self._name, request) from None
        except call.DISCONNECTS:
            return  # there is nobody left to tell
        except Exception as error:
            raise report_failure(error, self._name, request) from None
        finally:
            call.interruption = None  # Its traceback refers back to the call, and a cycle would outlast it.


class _TracedMethod(Method):
    """A stream gets no span, since it may last for hours. The moves on one get their own."""

    async def unary(self, data: bytes, call: Call) -> bytes:
        return await tracing.traced(
            super().unary(data, call), self._name, call.headers.get("traceparent", "")
        )


def handlers_of(process: Process) -> list[Handler]:
    return handlers_in(part for feature in process.features for part in (type(feature), *feature.calls))


def methods_of(process: Process) -> dict[str, Method]:
    """The RPCs that a process serves, by their full names, such as `femhundre.v1.GameService.Play`."""
    method = _TracedMethod if tracing.tracer else Method
    return {
        h.rpc.full_name: method(h, process) for h in handlers_of(process) if h.service in process.services
    }

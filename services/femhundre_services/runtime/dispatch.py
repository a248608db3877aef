"""Connects a service's methods to gRPC, with what every call needs around them.

A service is an object with one method for each RPC, named in snake case:

    async def get_view(self, request, call) -> Response    # unary
    async def watch_game(self, request, call) -> None      # server stream: `await call.send(...)`
    async def play(self, call) -> None                     # two-way: also `await call.receive(...)`

A unary method may return its response already serialised. This stands in for interceptors, which cost
several times as much for each call.
"""

import asyncio
import re
from time import perf_counter
from typing import Any

import grpc
import structlog
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_log import LogError
from femhundre_services.runtime import metrics
from femhundre_services.runtime.call import Call, parse_request, token_invalid
from femhundre_services.runtime.errors import ApiError, store_unavailable
from femhundre_services.runtime.process import Process
from femhundre_services.store.errors import StoreUnavailable

_LONGEST_CALL = 10.0
_log = structlog.get_logger()
_Context = grpc.aio.ServicerContext[bytes, bytes]


def report_failure(error: Exception, method: str, request: Message | None) -> ApiError:
    """Log and count a failure, and give the error that the client may see."""
    ids = {name: value[:128] for name in ("game_id", "request_id") if (value := getattr(request, name, ""))}
    if isinstance(error, ApiError):
        public = error
        _log.debug("refused", method=method, reason=ErrorReason.Name(error.reason), **ids)
    elif isinstance(error, StoreUnavailable | TimeoutError):
        public = store_unavailable()
        _log.warning("store unavailable", method=method, cause=str(error) or "timed out", **ids)
    elif isinstance(error, LogError):
        public = ApiError(ErrorReason.GAME_UNREADABLE, "The game's stored log is damaged")
        _log.error("unreadable game", method=method, cause=str(error), **ids)
    else:
        public = ApiError(ErrorReason.INTERNAL_ERROR, "The server has a fault")
        _log.error("fault", method=method, exc_info=error, **ids)
    metrics.CALLS.labels(method, ErrorReason.Name(public.reason)).inc()
    return public


class _Method:
    def __init__(self, descriptor: MethodDescriptor, service: object, process: Process) -> None:
        self._name = descriptor.name
        self._handle = getattr(service, re.sub(r"(?<!^)(?=[A-Z])", "_", descriptor.name).lower())
        self._accepts_any_token = hasattr(self._handle, "accepts_any_token")
        self._request_type = GetMessageClass(descriptor.input_type)
        self._process = process
        self._admission = process.admission
        self._succeeded = metrics.CALLS.labels(self._name, "OK")
        self._seconds = metrics.CALL_SECONDS.labels(self._name)

    async def _admit(self, call: Call) -> None:
        if call.token_hash:
            call.caller = await self._process.identities.player_of(call.token_hash)
        self._admission.charge(call)
        if call.token_hash and call.caller is None and not self._accepts_any_token:
            raise token_invalid()

    async def _fail(self, context: _Context, error: Exception, request: Message | None) -> None:
        public = report_failure(error, self._name, request)
        await context.abort(public.code, public.message, public.trailers())

    async def unary(self, data: bytes, context: _Context) -> bytes | None:
        started = perf_counter()
        request = None
        self._admission.open_calls += 1
        try:
            self._admission.check_queue()
            request = parse_request(self._request_type, data)
            call = Call(context, self._process.settings)
            async with asyncio.timeout(call.seconds_to_answer(_LONGEST_CALL)):
                await self._admit(call)
                response = await self._handle(request, call)
        except Exception as error:
            failure = error
        else:
            self._succeeded.inc()
            return response if isinstance(response, bytes) else response.SerializeToString()
        finally:
            self._admission.open_calls -= 1
            self._seconds.observe(perf_counter() - started)
        await self._fail(context, failure, request)
        return None

    async def stream(self, data: object, context: _Context) -> None:
        request = call = None
        try:
            self._admission.check_load()
            if isinstance(data, bytes):
                request = parse_request(self._request_type, data)
            call = Call(context, self._process.settings)
            async with asyncio.timeout(call.seconds_to_answer(_LONGEST_CALL)):
                await self._admit(call)
            with self._admission.stream(call):
                await (self._handle(call) if request is None else self._handle(request, call))
            self._succeeded.inc()
        except asyncio.CancelledError:
            if call is None or call.interruption is None:
                raise
            await self._fail(context, call.interruption, request)
        except (grpc.aio.BaseError, grpc.aio.InternalError):
            # A write to a client that has gone: there is nobody left to tell.
            return
        except Exception as error:
            await self._fail(context, error, request)


def handlers_of(
    descriptor: ServiceDescriptor, service: object, process: Process
) -> dict[str, "grpc.RpcMethodHandler[Any, Any]"]:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for rpc in descriptor.methods:
        method = _Method(rpc, service, process)
        if rpc.client_streaming:
            handlers[rpc.name] = grpc.stream_stream_rpc_method_handler(method.stream)
        elif rpc.server_streaming:
            handlers[rpc.name] = grpc.unary_stream_rpc_method_handler(method.stream)
        else:
            handlers[rpc.name] = grpc.unary_unary_rpc_method_handler(method.unary)
    return handlers

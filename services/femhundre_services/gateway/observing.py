"""The gateway's metrics and spans. With neither switched on, none of this is in a call's path."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from google.protobuf.descriptor import MethodDescriptor
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from femhundre.v1.game_pb2 import PlayRequest
from femhundre_services.gateway.relay import RelayedMethod
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.dispatch import Method
from femhundre_services.runtime.telemetry import metrics, tracing


def counting_requests(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        # The caller chooses the path, so only its kind becomes a label.
        path = scope["path"]
        is_check = path in ("/healthz", "/readyz")
        route = "api" if path.startswith("/femhundre.v1.") else "health" if is_check else "page"

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                metrics.GATEWAY_REQUESTS.labels(route, int(message["status"])).inc()
            await send(message)

        await app(scope, receive, send_and_count)

    return answer


class ObservedMethod:
    """Has the same methods as the one that it wraps."""

    def __init__(self, rpc: MethodDescriptor, method: Method | RelayedMethod) -> None:
        self._rpc = rpc
        self._method = method

    async def unary(self, data: bytes, call: Call) -> bytes:
        started = perf_counter()
        try:
            with self._counted(call):
                if (tracer := tracing.tracer) is None:
                    return await self._method.unary(data, call)
                with tracer.span(f"gateway {self._rpc.name}", call.headers.get("traceparent", "")):
                    call.headers = {**call.headers, "traceparent": tracer.traceparent()}
                    return await self._method.unary(data, call)
        finally:
            metrics.GATEWAY_CALL_SECONDS.labels(call.TRANSPORT).observe(perf_counter() - started)

    async def stream(self, data: bytes | None, call: Call) -> None:
        if tracing.tracer and self._rpc.input_type is PlayRequest.DESCRIPTOR:
            call.receive_bytes = partial(_traced_request, call.receive_bytes)  # type: ignore[method-assign]
        with self._counted(call), metrics.GATEWAY_STREAMS.labels(call.TRANSPORT).track_inprogress():
            await self._method.stream(data, call)

    @contextmanager
    def _counted(self, call: Call) -> Iterator[None]:
        code = Code.INTERNAL.value
        try:
            yield
            code = "ok"
        except asyncio.CancelledError:
            code = Code.CANCELED.value
            raise
        except (ApiError, ConnectError) as error:
            code = error.code.name.lower()
            raise
        finally:
            metrics.GATEWAY_CALLS.labels(call.TRANSPORT, self._rpc.name, code).inc()


async def _traced_request(receive: Callable[[], Awaitable[bytes | None]]) -> bytes | None:
    """A Play stream lasts a whole game, so each of its moves gets a trace of its own."""
    data = await receive()
    if (
        data is None
        or (tracer := tracing.tracer) is None
        or not (request := PlayRequest.FromString(data)).HasField("moves")
    ):
        return data
    with tracer.span("gateway Play.moves", request.traceparent):
        request.traceparent = tracer.traceparent()
    return request.SerializeToString()

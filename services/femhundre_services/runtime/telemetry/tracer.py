"""Makes and exports spans. They hold names, ids and reasons, but no request and no error's text."""

import os
import sys
import threading
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from opentelemetry.context import Context
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter
from opentelemetry.trace import SpanKind, StatusCode, get_current_span
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.errors import OperatorError

_Result = TypeVar("_Result")
_PROPAGATOR = TraceContextTextMapPropagator()
_FLUSH_SECONDS = 2


def _exporter(name: str) -> SpanExporter:
    if name == "console":
        return ConsoleSpanExporter(out=sys.stderr)
    if name != "otlp":
        raise OperatorError(f"Bad setting: OTEL_TRACES_EXPORTER must be otlp, console or none, not {name!r}")
    named = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.environ.get(
        "OTEL_EXPORTER_OTLP_PROTOCOL"
    )
    protocol = (named or "http/protobuf").strip().lower()
    if protocol == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    if protocol == "http/protobuf":
        from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

        return over_http.OTLPSpanExporter()
    raise OperatorError(
        f"Bad setting: OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc, not {named!r}"
    )


class Tracer:
    def __init__(self, service_name: str, exporters: Sequence[str]) -> None:
        resource = Resource.create({SERVICE_NAME: service_name}).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        for name in exporters:
            self._provider.add_span_processor(BatchSpanProcessor(_exporter(name)))
        self._tracer = self._provider.get_tracer("femhundre")

    def close(self) -> None:
        """Send the last spans. A collector that is down must not hold up a stop."""
        flushing = threading.Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)

    def traceparent(self) -> str:
        """The current span, as the parent for another process."""
        carrier: dict[str, str] = {}
        _PROPAGATOR.inject(carrier)
        return carrier.get("traceparent", "")

    def is_recording(self) -> bool:
        """False outside a span, after its end, and in a trace that the sampler has dropped."""
        return get_current_span().is_recording()

    @contextmanager
    def span(
        self, name: str, parent: str, game_id: str = "", kind: SpanKind = SpanKind.SERVER
    ) -> Iterator[None]:
        context = _PROPAGATOR.extract({"traceparent": parent}, Context())
        with self._tracer.start_as_current_span(
            name, context, kind, record_exception=False, set_status_on_exception=False
        ) as span:
            if game_id:
                span.set_attribute("femhundre.game_id", game_id)
            try:
                yield
            except Exception as error:
                # An error's text may quote a move, so only its kind is kept.
                cause = (
                    ErrorReason.Name(error.reason) if isinstance(error, ApiError) else type(error).__name__
                )
                span.set_attribute("error.type", cause)
                span.set_status(StatusCode.ERROR)
                raise

    async def serve(self, work: Awaitable[_Result], name: str, parent: str, game_id: str) -> _Result:
        with self.span(name, parent, game_id):
            return await work

    async def append(self, appending: Awaitable[int], game_id: str) -> int:
        """The span covers the wait for the batch, the script and the fsync."""
        with self.span("redis append", self.traceparent(), game_id, SpanKind.CLIENT):
            get_current_span().set_attribute("db.system.name", "redis")
            was_appended = await appending
            get_current_span().set_attribute("femhundre.conflict", not was_appended)
            return was_appended

    def consumed(self, name: str, parents: Sequence[str], game_id: str, began_ns: int) -> None:
        """Add work that has just been done for several traces to each of them."""
        for parent in parents:
            context = _PROPAGATOR.extract({"traceparent": parent}, Context())
            attributes = {"femhundre.game_id": game_id}
            self._tracer.start_span(name, context, SpanKind.CONSUMER, attributes, start_time=began_ns).end()

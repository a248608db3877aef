"""OpenTelemetry tracing. While it is off, no tracer is imported and no call is wrapped."""

import os
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.runtime.telemetry.tracer import Tracer

_Result = TypeVar("_Result")

tracer: "Tracer | None" = None


def traced(work: Awaitable[_Result], name: str, parent: str, game_id: str = "") -> Awaitable[_Result]:
    """Run the work in a span. `parent` is a W3C traceparent. If it is empty or malformed, a trace begins."""
    return work if tracer is None else tracer.serve(work, name, parent, game_id)


def _exporters() -> list[str]:
    """Unlike the SDK, which would assume a collector on localhost, this is off until it is asked for."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    has_endpoint = any(os.environ.get(f"OTEL_EXPORTER_OTLP_{kind}ENDPOINT") for kind in ("", "TRACES_"))
    named = os.environ.get("OTEL_TRACES_EXPORTER", "").strip() or ("otlp" if has_endpoint else "")
    return [name for name in named.lower().replace(",", " ").split() if name != "none"]


@contextmanager
def tracing_as(service_name: str) -> Iterator[None]:
    """Trace until the block ends, if the OTEL_ variables ask for it."""
    global tracer
    if not (exporters := _exporters()):
        yield
        return
    try:
        from femhundre_services.runtime.telemetry.tracer import Tracer

        tracer = Tracer(service_name, exporters)
    except ModuleNotFoundError:
        advice = "install femhundre[tracing], or set OTEL_SDK_DISABLED=true"
        raise OperatorError(
            f"The OTEL_ variables ask for tracing, which is not installed: {advice}"
        ) from None
    try:
        yield
    finally:
        tracer.close()
        tracer = None

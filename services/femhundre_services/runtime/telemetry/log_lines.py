"""Structured logs on standard error."""

import logging
import sys
from contextlib import suppress

import grpc
import structlog

from femhundre_services.runtime.settings import Settings

_UNSENT = grpc.aio.InternalError
"""What gRPC logs when an answer is sent just as its caller goes away."""


class _Forwarder(logging.Handler):
    """Gives what libraries log the same form as our own lines."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith("grpc") and record.exc_info and isinstance(record.exc_info[1], _UNSENT):
            return
        # redis-py logs an unreachable Cluster as an error. The services report that, so it is a warning.
        is_error = record.levelno >= logging.ERROR and not record.name.startswith("redis")
        log = structlog.get_logger().bind(library=record.name)
        (log.error if is_error else log.warning)(record.getMessage(), exc_info=record.exc_info)


class _Writer(structlog.WriteLogger):
    """A line that cannot be written, as to a full disk, is dropped. It must not fail whoever logs it."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


def configure_logs(settings: Settings) -> None:
    # Both renderers quote values, so users' text cannot forge a line. Tracebacks show no local
    # variables, which would hold hands and tokens.
    renderer: structlog.typing.Processor = (
        structlog.processors.JSONRenderer()
        if settings.log_format == "json"
        else structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(),
            repr_native_str=True,
            exception_formatter=structlog.dev.plain_traceback,
        )
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(getattr(logging, settings.log_level.upper())),
        logger_factory=lambda *_: _Writer(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_Forwarder()], level=logging.WARNING, force=True)

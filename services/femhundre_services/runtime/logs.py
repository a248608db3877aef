"""Structured logs on standard error."""

import logging
import sys

import structlog

from femhundre_services.runtime.settings import Settings


class _Forwarder(logging.Handler):
    """Gives what libraries log the same form as our own lines."""

    def emit(self, record: logging.LogRecord) -> None:
        # redis-py calls it an error when a Cluster is out of reach, which the services report themselves.
        is_error = record.levelno >= logging.ERROR and not record.name.startswith("redis")
        log = structlog.get_logger().bind(library=record.name)
        (log.error if is_error else log.warning)(record.getMessage(), exc_info=record.exc_info)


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
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_Forwarder()], level=logging.WARNING, force=True)

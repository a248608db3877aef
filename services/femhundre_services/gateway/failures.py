"""Turns the services' failures, and the gateway's own, into Connect errors with the same reasons."""

import json
from collections.abc import Mapping
from typing import Any

import grpc
import protobuf.wkt
import structlog
from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.request import RequestContext
from google.rpc import error_details_pb2, status_pb2

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, ErrorReason
from femhundre_services.runtime.errors import ApiError, invalid

REASON_TRAILER = "femhundre-reason"
RETRY_TRAILER = "femhundre-retry-after-ms"
ERROR_TRAILERS = (REASON_TRAILER, RETRY_TRAILER, "femhundre-field-error")

log = structlog.get_logger()


class Failure(ConnectError):
    """An error whose text and details are meant for the caller."""

    def __init__(self, code: Code, message: str, trailers: Mapping[str, Any]) -> None:
        status = status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b""))
        details = [protobuf.wkt.Any(type_url=each.type_url, value=each.value) for each in status.details]
        super().__init__(code, message, map(ErrorDetail, details))
        self.trailers: dict[str, str] = {name: trailers[name] for name in ERROR_TRAILERS if name in trailers}
        retry = error_details_pb2.RetryInfo()
        if any(detail.Unpack(retry) for detail in status.details):
            self.trailers[RETRY_TRAILER] = str(retry.retry_delay.ToMilliseconds())


def relayed(error: grpc.aio.AioRpcError) -> ConnectError:
    code = Code.CANCELED if error.code() is grpc.StatusCode.CANCELLED else Code[error.code().name]
    trailers = dict(tuple(error.trailing_metadata() or ()))
    if REASON_TRAILER not in trailers:
        # gRPC itself wrote this error's text, which names sockets and hosts behind the gateway.
        return ConnectError(code, "The service did not answer.")
    return Failure(code, error.details() or "", trailers)


def public_error(error: Exception) -> ConnectError:
    """The error as the caller may see it. An unexpected one is logged, and its text hidden."""
    if not isinstance(error, ConnectError | ApiError):
        log.error("gateway fault", exc_info=error)
        error = ApiError(ErrorReason.INTERNAL_ERROR, "The gateway failed.")
    elif not isinstance(error, Failure) and error.code is Code.INVALID_ARGUMENT:
        error = invalid("", FIELD_MALFORMED, error.message)
    if isinstance(error, ApiError):
        return Failure(Code[error.code.name], error.message, dict(error.trailers()))
    return error


def error_fields(error: Exception) -> dict[str, object]:
    """The error as a WebSocket's message holds it."""
    public = public_error(error)
    fields: dict[str, object] = {"code": public.code.value, "message": public.message}
    if isinstance(public, Failure):
        fields["reason"] = public.trailers[REASON_TRAILER]
        if field_error := public.trailers.get("femhundre-field-error"):
            fields["fieldError"] = json.loads(field_error)
        if delay := public.trailers.get(RETRY_TRAILER):
            fields["retryAfterMs"] = int(delay)
    return fields


class ErrorTranslator:
    """An interceptor that puts an error's reason in a trailer, and hides the text of an unexpected one."""

    async def on_start(self, ctx: RequestContext[Any, Any]) -> None:
        """Does nothing, but connectrpc requires it."""

    async def on_end(self, token: None, ctx: RequestContext[Any, Any], error: Exception | None) -> None:
        if error is None:
            return
        error = public_error(error)
        if isinstance(error, Failure):
            ctx.response_trailers.update(error.trailers)
        raise error

"""Turns the services' failures, and the gateway's own, into Connect errors with the same reasons."""

from typing import Any

import grpc
import protobuf.wkt
import structlog
from connectrpc.code import Code
from connectrpc.errors import ConnectError, ErrorDetail
from connectrpc.request import RequestContext
from google.rpc import error_details_pb2, status_pb2

from femhundre.v1 import errors_pb2

REASON_TRAILER = "femhundre-reason"

log = structlog.get_logger()


class Failure(ConnectError):
    """An error whose text and details are meant for the caller."""

    def __init__(self, code: Code, reason: str, status: status_pb2.Status) -> None:
        details = [protobuf.wkt.Any(type_url=each.type_url, value=each.value) for each in status.details]
        super().__init__(code, status.message, map(ErrorDetail, details))
        self.reason = reason


def failure(code: Code, reason: errors_pb2.ErrorReason.ValueType, message: str) -> Failure:
    name = errors_pb2.ErrorReason.Name(reason)
    status = status_pb2.Status(message=message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=name, domain="femhundre"))
    return Failure(code, name, status)


def relayed(error: grpc.aio.AioRpcError) -> ConnectError:
    code = Code.CANCELED if error.code() is grpc.StatusCode.CANCELLED else Code[error.code().name]
    trailers = dict(tuple(error.trailing_metadata() or ()))
    reason = trailers.get(REASON_TRAILER)
    if not isinstance(reason, str):
        # The transport wrote this text, and it names sockets and hosts behind the gateway.
        return ConnectError(code, "The service did not answer.")
    packed = trailers.get("grpc-status-details-bin")
    status = status_pb2.Status.FromString(packed if isinstance(packed, bytes) else b"")
    status.message = error.details() or ""
    return Failure(code, reason, status)


class NameReasons:
    """Sees every call end: puts the reason in its trailer, and keeps a fault's text from the caller."""

    async def on_start(self, ctx: RequestContext[Any, Any]) -> None:
        """connectrpc tells an interceptor's kind by its having both methods."""

    async def on_end(self, token: None, ctx: RequestContext[Any, Any], error: Exception | None) -> None:
        if error is None:
            return
        if not isinstance(error, ConnectError):
            log.error("gateway fault", method=ctx.method.name, exc_info=error)
            error = failure(Code.INTERNAL, errors_pb2.INTERNAL_ERROR, "The gateway failed.")
        elif not isinstance(error, Failure) and error.code is Code.INVALID_ARGUMENT:
            error = failure(error.code, errors_pb2.INVALID_REQUEST, error.message)
        if isinstance(error, Failure):
            ctx.response_trailers[REASON_TRAILER] = error.reason
        raise error

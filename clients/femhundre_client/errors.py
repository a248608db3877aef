"""The one exception of this package, and how it is read from what gRPC reports."""

from typing import Self

from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc.aio import AioRpcError

from femhundre.v1.errors_pb2 import ErrorReason, FieldError, FieldReason
from femhundre.v1.game_pb2 import Refusal
from femhundre_log.wire.reasons import CODE_NAMES, RETRIED

_REASONS = dict(ErrorReason.items())
_FIELD_REASONS = dict(FieldReason.items())

# The services give every error a reason. Without one, these are how gRPC and proxies report a lost call.
_TRANSPORT_CODES = {
    StatusCode.UNAVAILABLE,
    StatusCode.CANCELLED,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
}


class FemhundreError(Exception):
    """A call failed and will not be retried. `reason` is ERROR_REASON_UNSPECIFIED if no service answered."""

    field_error: FieldError | None = None
    """With INVALID_REQUEST: which field is wrong, why, and its limits."""

    def __init__(
        self,
        code: StatusCode,
        message: str,
        reason: ErrorReason.ValueType = ErrorReason.ERROR_REASON_UNSPECIFIED,
        retry_after: float = 0.0,
    ) -> None:
        super().__init__(code, message, reason, retry_after)
        self.code = code
        self.message = message
        self.reason = reason
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{ErrorReason.Name(self.reason) if self.reason else self.code.name}: {self.message}"

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed later. If so, it may also have taken effect already."""
        if self.reason:
            return self.reason in RETRIED
        return self.code in _TRANSPORT_CODES

    @classmethod
    def _from_status(cls, error: AioRpcError) -> Self:
        trailers = dict(iter(error.trailing_metadata() or ()))
        name = trailers.get("femhundre-reason", "")
        info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
        bad_request = error_details_pb2.BadRequest()
        for detail in status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b"")).details:
            detail.Unpack(info)
            detail.Unpack(retry)
            detail.Unpack(bad_request)
        reason = _REASONS.get(str(name or info.reason), ErrorReason.ERROR_REASON_UNSPECIFIED)
        failure = cls(error.code(), error.details() or "", reason, retry.retry_delay.ToMilliseconds() / 1000)
        for violation in bad_request.field_violations[:1]:
            least, most = (
                int(info.metadata[key]) if key in info.metadata else None for key in ("min", "max")
            )
            cause = _FIELD_REASONS.get(violation.reason, FieldReason.FIELD_REASON_UNSPECIFIED)
            failure.field_error = FieldError(field=violation.field, reason=cause, min=least, max=most)
        return failure

    @classmethod
    def _from_refusal(cls, refusal: Refusal) -> Self:
        known = refusal.reason in ErrorReason.values()
        reason = refusal.reason if known else ErrorReason.ERROR_REASON_UNSPECIFIED
        # A refusal on the Play stream has no status code, so it gets the one that the unary call would give.
        code = StatusCode[CODE_NAMES.get(reason, "FAILED_PRECONDITION")]
        failure = cls(code, refusal.message, reason, refusal.retry_after_ms / 1000)
        if refusal.HasField("field_error"):
            failure.field_error = refusal.field_error
        return failure

"""The errors that clients see: one table from reason to gRPC code."""

from google.protobuf.duration_pb2 import Duration
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from femhundre.v1.errors_pb2 import ErrorReason

_REASONS_BY_CODE = {
    StatusCode.INVALID_ARGUMENT: "INVALID_REQUEST PICKUP_NOT_ALONE REQUEST_ID_REUSED",
    StatusCode.UNAUTHENTICATED: "TOKEN_MISSING TOKEN_INVALID",
    StatusCode.PERMISSION_DENIED: "NOT_SEATED NOT_HOST REMOVED_FROM_TABLE",
    StatusCode.NOT_FOUND: "GAME_NOT_FOUND PLAYER_NOT_FOUND TABLE_NOT_FOUND",
    StatusCode.ALREADY_EXISTS: "TOKEN_TAKEN",
    StatusCode.FAILED_PRECONDITION: """
        GAME_OVER NOT_YOUR_TURN ALREADY_DRAWN MUST_DRAW_FIRST FIRST_DRAW_FROM_STOCK MUST_MELD_FIRST
        NO_SUCH_MELD CARD_NOT_IN_HAND NOT_A_MELD DOES_NOT_FIT MOVE_AFTER_TURN_END GAME_NOT_OVER
        SEAT_RESIGNED GAME_HAS_CLOCK GAME_IS_RATED TABLE_FULL TABLE_NOT_OPEN TABLE_NOT_FULL""",
    StatusCode.ABORTED: "VERSION_CONFLICT HISTORY_CHANGED TICKET_REPLACED",
    StatusCode.OUT_OF_RANGE: "VERSION_NOT_REACHED",
    StatusCode.RESOURCE_EXHAUSTED: "RATE_LIMITED TOO_MANY_STREAMS OVERLOADED TOO_MANY_TABLES",
    StatusCode.UNAVAILABLE: "STORE_UNAVAILABLE DRAINING",
    StatusCode.DATA_LOSS: "GAME_UNREADABLE",
    StatusCode.INTERNAL: "INTERNAL_ERROR",
}
CODES = {ErrorReason.Value(name): code for code, names in _REASONS_BY_CODE.items() for name in names.split()}


class ApiError(Exception):
    """Ends a call. The message reaches the client, so it names no hidden card and echoes no long input."""

    def __init__(self, reason: ErrorReason.ValueType, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.retry_after = retry_after

    @property
    def code(self) -> StatusCode:
        return CODES[self.reason]

    def trailers(self) -> tuple[tuple[str, str | bytes], ...]:
        name = ErrorReason.Name(self.reason)
        status = status_pb2.Status(code=self.code.value[0], message=self.message)
        status.details.add().Pack(error_details_pb2.ErrorInfo(reason=name, domain="femhundre"))
        if self.retry_after:
            delay = Duration()
            delay.FromMilliseconds(self.retry_after_ms)
            status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=delay))
        return ("femhundre-reason", name), ("grpc-status-details-bin", status.SerializeToString())

    @property
    def retry_after_ms(self) -> int:
        return int(self.retry_after * 1000) + 1 if self.retry_after else 0


def invalid(message: str) -> ApiError:
    return ApiError(ErrorReason.INVALID_REQUEST, message)


def game_not_found() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_FOUND, "No game has that id")


def store_unavailable() -> ApiError:
    return ApiError(ErrorReason.STORE_UNAVAILABLE, "The store is not available: try again", retry_after=0.1)

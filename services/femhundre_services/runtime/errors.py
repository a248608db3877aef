"""The errors that clients see: one table from reason to gRPC code."""

from typing import Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.json_format import MessageToJson
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from femhundre.v1.errors_pb2 import FIELD_OUT_OF_RANGE, FIELD_TOO_LONG, ErrorReason, FieldError, FieldReason

_REASONS_BY_CODE = {
    StatusCode.INVALID_ARGUMENT: "INVALID_REQUEST PICKUP_NOT_ALONE REQUEST_ID_REUSED",
    StatusCode.UNAUTHENTICATED: "TOKEN_MISSING TOKEN_INVALID MEMBERS_ONLY",
    StatusCode.PERMISSION_DENIED: """
        NOT_SEATED NOT_HOST PLAYER_IS_PRESENT REMOVED_FROM_TABLE
        PLAYER_BANNED NOT_ADMIN WRONG_PASSWORD LINK_INVALID INVITATION_INVALID DEVICE_LIMITED""",
    StatusCode.NOT_FOUND: "GAME_NOT_FOUND PLAYER_NOT_FOUND TABLE_NOT_FOUND SEASON_NOT_FOUND",
    StatusCode.ALREADY_EXISTS: "USER_NAME_TAKEN TOKEN_TAKEN SEASON_NAME_TAKEN",
    StatusCode.FAILED_PRECONDITION: """
        GAME_OVER NOT_YOUR_TURN ALREADY_DRAWN MUST_DRAW_FIRST FIRST_DRAW_FROM_STOCK MUST_MELD_FIRST
        NO_SUCH_MELD CARD_NOT_IN_HAND NOT_A_MELD DOES_NOT_FIT MOVE_AFTER_TURN_END GAME_NOT_OVER
        WIN_NOT_CLAIMABLE
        SEAT_RESIGNED GAME_HAS_CLOCK GAME_IS_RATED TABLE_FULL TABLE_NOT_OPEN TABLE_NOT_FULL""",
    StatusCode.ABORTED: "VERSION_CONFLICT HISTORY_CHANGED TICKET_REPLACED GAME_NOT_CREATED",
    StatusCode.OUT_OF_RANGE: "VERSION_NOT_REACHED",
    StatusCode.RESOURCE_EXHAUSTED: "RATE_LIMITED TOO_MANY_STREAMS OVERLOADED TOO_MANY_TABLES TOO_MANY_GAMES",
    StatusCode.UNAVAILABLE: "STORE_UNAVAILABLE DRAINING UPGRADE_IN_PROGRESS SEASON_BEING_COUNTED",
    StatusCode.DATA_LOSS: "GAME_UNREADABLE GAME_SET_ASIDE",
    StatusCode.INTERNAL: "INTERNAL_ERROR",
}
CODES = {ErrorReason.Value(name): code for code, names in _REASONS_BY_CODE.items() for name in names.split()}
_LIMITS: Final = ("min", "max")


class ApiError(Exception):
    """Ends a call. The message reaches the client, so it names no hidden card and echoes no long input."""

    def __init__(self, reason: ErrorReason.ValueType, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.retry_after = retry_after
        self.field_error: FieldError | None = None

    @property
    def code(self) -> StatusCode:
        return CODES[self.reason]

    def trailers(self) -> tuple[tuple[str, str | bytes], ...]:
        name = ErrorReason.Name(self.reason)
        status = status_pb2.Status(code=self.code.value[0], message=self.message)
        info = error_details_pb2.ErrorInfo(reason=name, domain="femhundre")
        trailers: list[tuple[str, str | bytes]] = [("femhundre-reason", name)]
        if cause := self.field_error:
            info.metadata.update({key: str(getattr(cause, key)) for key in _LIMITS if cause.HasField(key)})
        status.details.add().Pack(info)
        if cause:
            bad_request = error_details_pb2.BadRequest()
            reason = FieldReason.Name(cause.reason)
            bad_request.field_violations.add(field=cause.field, reason=reason, description=self.message)
            status.details.add().Pack(bad_request)
            trailers.append(("femhundre-field-error", MessageToJson(cause, indent=None)))
        if self.retry_after:
            delay = Duration()
            delay.FromMilliseconds(self.retry_after_ms)
            status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=delay))
        return *trailers, ("grpc-status-details-bin", status.SerializeToString())

    @property
    def retry_after_ms(self) -> int:
        return int(self.retry_after * 1000) + 1 if self.retry_after else 0


def invalid(
    field: str,
    reason: FieldReason.ValueType,
    message: str,
    *,
    least: int | None = None,
    most: int | None = None,
) -> ApiError:
    """The only way to make an INVALID_REQUEST. `field` is empty if the whole request is at fault."""
    error = ApiError(ErrorReason.INVALID_REQUEST, message)
    error.field_error = FieldError(field=field, reason=reason, min=least, max=most)
    return error


def out_of_range(field: str, least: int, most: int | None, message: str = "") -> ApiError:
    allowed = f"at least {least}" if most is None else f"from {least} to {most}"
    return invalid(field, FIELD_OUT_OF_RANGE, message or f"{field} must be {allowed}", least=least, most=most)


def too_long(field: str, most: int) -> ApiError:
    return invalid(field, FIELD_TOO_LONG, f"{field} may have at most {most} characters", most=most)


def game_not_found() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_FOUND, "No game has that id")


def season_not_found() -> ApiError:
    return ApiError(ErrorReason.SEASON_NOT_FOUND, "No season has that id")


def game_not_created() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_CREATED, "The server could not create the game: start a new one")


def archive_unavailable() -> ApiError:
    message = "The archive of ended games is not available: try again later"
    return ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=1)


def store_unavailable() -> ApiError:
    return ApiError(ErrorReason.STORE_UNAVAILABLE, "The store is not available: try again", retry_after=0.1)

"""The errors that clients see. errors.proto gives each reason's gRPC code, and whether to retry."""

from typing import Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.json_format import MessageToJson
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from femhundre.v1.errors_pb2 import FIELD_OUT_OF_RANGE, FIELD_TOO_LONG, ErrorReason, FieldError, FieldReason
from femhundre_log.wire.reasons import CODE_NAMES, RETRIED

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
        return StatusCode[CODE_NAMES[self.reason]]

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
        if self.retry_after_ms:
            delay = Duration()
            delay.FromMilliseconds(self.retry_after_ms)
            status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=delay))
        return *trailers, ("grpc-status-details-bin", status.SerializeToString())

    @property
    def retry_after_ms(self) -> int:
        """Above 0 exactly if the reason is one to retry. The page goes by that, and needs no table."""
        return int(self.retry_after * 1000) + 1 if self.reason in RETRIED else 0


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


def player_not_found() -> ApiError:
    return ApiError(ErrorReason.PLAYER_NOT_FOUND, "No player has that id")


def game_not_created() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_CREATED, "The server could not create the game: start a new one")


def request_id_reused() -> ApiError:
    return ApiError(ErrorReason.REQUEST_ID_REUSED, "That request_id was used for a different request")


def archive_unavailable() -> ApiError:
    message = "The archive of ended games is not available: try again later"
    return ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=1)


def store_unavailable() -> ApiError:
    return ApiError(ErrorReason.STORE_UNAVAILABLE, "The store is not available: try again", retry_after=0.1)

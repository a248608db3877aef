"""Why a change to a pad is refused."""

from femhundre.v1.errors_pb2 import FIELD_OUT_OF_RANGE, ErrorReason, FieldError, FieldReason


class PadRefused(Exception):
    def __init__(
        self, reason: ErrorReason.ValueType, message: str, field_error: FieldError | None = None
    ) -> None:
        super().__init__(message)
        self.reason, self.message, self.field_error = reason, message, field_error


def bad_field(field: str, reason: FieldReason.ValueType, message: str) -> PadRefused:
    return PadRefused(ErrorReason.INVALID_REQUEST, message, FieldError(field=field, reason=reason))


def check_range(field: str, value: int, least: int, most: int, what: str = "") -> None:
    if not least <= value <= most:
        allowed = str(least) if least == most else f"from {least} to {most}"
        cause = FieldError(field=field, reason=FIELD_OUT_OF_RANGE, min=least, max=most)
        raise PadRefused(ErrorReason.INVALID_REQUEST, f"{what or field} must be {allowed}", cause)

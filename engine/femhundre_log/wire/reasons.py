"""The table of error reasons, read from the options in errors.proto."""

from typing import Any, Final

from femhundre.v1.errors_pb2 import ErrorReason, grpc_code, retry

_OPTIONS: Final[dict[ErrorReason.ValueType, Any]] = {
    ErrorReason.ValueType(value.number): value.GetOptions().Extensions
    for value in ErrorReason.DESCRIPTOR.values
    if value.number
}

CODE_NAMES: Final[dict[ErrorReason.ValueType, str]] = {
    reason: options[grpc_code] for reason, options in _OPTIONS.items()
}
"""The name of each reason's gRPC status code."""

RETRIED: Final = frozenset(reason for reason, options in _OPTIONS.items() if options[retry])
"""The reasons after which a client sends the same request again."""

"""Checks on the request fields that several services share."""

from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre_services.runtime.errors import invalid, too_long
from femhundre_services.store.redis.keys import GAME_ID

_LONGEST_REQUEST_ID = 128


def checked_id(text: str, field: str) -> str:
    """A game's or a table's id."""
    if not GAME_ID.fullmatch(text):
        raise invalid(field, FIELD_MALFORMED, f"{field} must be 32 hexadecimal digits in lower case")
    return text


def checked_request_id(request_id: str) -> str:
    if len(request_id) > _LONGEST_REQUEST_ID:
        raise too_long("request_id", _LONGEST_REQUEST_ID)
    return request_id

"""The codes of private tables, and the invite links that hold them."""

import re
import secrets
import unicodedata
from urllib.parse import unquote

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, ErrorReason, FieldError
from femhundre_services.runtime.errors import ApiError, too_long

# No vowels, so no words, and few signs that look or sound alike.
_ALPHABET = "CFGHJKLMPQRWX2345679"
_HALF = 4
_LONGEST_LINK = 1000


def new_code() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(_HALF)) for _ in range(2))


def plain_code(text: str) -> str | None:
    """A code as the index has it, however it was typed or linked to. None if the text cannot be one."""
    if len(text) > _LONGEST_LINK:  # Normalising takes quadratic time on a run of combining marks.
        raise too_long("code", _LONGEST_LINK)
    text = unicodedata.normalize("NFKC", unquote(text)).upper()
    if link := re.search(r"/JOIN/(\w{4}\W?\w{4})", text):
        text = link[1]
    plain = re.sub(r"[\W_]", "", text)
    return plain if len(plain) == 2 * _HALF and set(plain) <= set(_ALPHABET) else None


def linked_table_id(text: str) -> str | None:
    """The id in a link to a table, which is how a public table invites."""
    link = re.search(r"/table/([0-9a-f]{32})", unquote(text).lower())
    return link[1] if link else None


def not_a_code() -> ApiError:
    """The reason is TABLE_NOT_FOUND, which is what clients expect for any mistyped code."""
    message = "That cannot be a table code: give one like K7QF-2MXW, or the whole invite link"
    error = ApiError(ErrorReason.TABLE_NOT_FOUND, message)
    error.field_error = FieldError(field="code", reason=FIELD_MALFORMED)
    return error

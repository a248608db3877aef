"""Checks on the request fields that several features share."""

import unicodedata

from femhundre.v1.errors_pb2 import FIELD_BAD_CHARACTER, FIELD_MALFORMED, FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.setup_pb2 import Rules
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.files.names import folded, without_marks
from femhundre_log.wire.codec import decode_rules, encode_rules
from femhundre_services.runtime.errors import invalid, out_of_range, too_long
from femhundre_services.store.redis.keys import HEX_ID

LONGEST_TYPED = 1024
"""Longer text is refused before it is normalised, which takes quadratic time on a run of combining marks."""
_LONGEST_REQUEST_ID, _LONGEST_NAME = 128, 40
# Persian, Indic scripts and emoji need the joiners; other invisible characters can only mislead.
JOINERS = "\u200c\u200d"
# Unicode counts these as letters or symbols: the Hangul fillers, empty Braille, and the like.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800\ufffc\U0001d159\U00013441\U00013442"


def checked_id(text: str, field: str) -> str:
    if not HEX_ID.fullmatch(text):
        raise invalid(field, FIELD_MALFORMED, f"{field} must be 32 hexadecimal digits in lower case")
    return text


def checked_request_id(request_id: str) -> str:
    if len(request_id) > _LONGEST_REQUEST_ID:
        raise too_long("request_id", _LONGEST_REQUEST_ID)
    return request_id


def checked_length(text: str, field: str, most: int = LONGEST_TYPED) -> str:
    """Refuse what is far too long, before any work on it. `most` is the field's limit once it is tidied."""
    if len(text) > LONGEST_TYPED:
        raise too_long(field, most)
    return text


def tidied(text: str, field: str, most: int) -> str:
    """The text in Unicode's composed form and with single spaces, if it is then short enough."""
    text = " ".join(unicodedata.normalize("NFC", checked_length(text, field, most)).split())
    if len(text) > most:
        raise too_long(field, most)
    return text


def comparable(text: str) -> str:
    """For finding a name however it was typed."""
    return folded(checked_length(text, "query", 128))


def is_blank(text: str) -> bool:
    """Whether the text draws nothing. An unassigned character may be an emoji that is newer than Python."""
    return all(
        each in _BLANKS
        or (unicodedata.category(each)[0] in "CMZ" and not "\U0001f000" <= each <= "\U0001faff")
        for each in text
    )


def checked_name(text: str, field: str = "name", most: int = _LONGEST_NAME) -> str:
    """The name as it is stored."""
    for character in checked_length(text, field, most):
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in JOINERS:
            message = f"{field} may not hold the control character U+{ord(character):04X}"
            raise invalid(field, FIELD_BAD_CHARACTER, message)
    if "\N{REPLACEMENT CHARACTER}" in text:
        message = f"a letter of the {field} was lost (U+FFFD): check the text's encoding"
        raise invalid(field, FIELD_BAD_CHARACTER, message)
    if is_blank(text):
        raise invalid(field, FIELD_REQUIRED, f"{field} may not be empty or invisible")
    return tidied(text, field, most)


def checked_player_name(text: str, field: str = "name") -> str:
    if without_marks(name := checked_name(text, field)) != name:
        message = (
            "A name may not hold (bot) or (erased): the server puts those on programs and erased players"
        )
        raise invalid(field, FIELD_NOT_ALLOWED, message)
    return name


def checked_rules(rules: Rules, field: str = "rules") -> Rules:
    for name, _, limits, _ in HOUSE_RULES:
        if limits and rules.HasField(name) and not limits[0] <= getattr(rules, name) <= limits[1]:  # type: ignore[arg-type]
            raise out_of_range(f"{field}.{name}", *limits)
    return encode_rules(decode_rules(rules))

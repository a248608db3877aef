"""Checks the fields of the calls about players and accounts."""

import re
import unicodedata

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_TOO_LONG
from femhundre.v1.log_pb2 import DeviceRecord
from femhundre_services.runtime.errors import invalid, out_of_range, too_long
from femhundre_services.store import clock
from femhundre_services.store.shared.players import (
    LONGEST_NAME,
    LONGEST_TYPED,
    BadName,
    hash_token,
    new_token,
    normalise_name,
)

_TOKEN = re.compile(r"[!-~]{32,256}")


def checked_length(text: str, field: str, most: int = LONGEST_TYPED) -> str:
    """Refuse what is far too long, before any work on it. `most` is the field's limit once it is tidied."""
    if len(text) > LONGEST_TYPED:
        raise too_long(field, most)
    return text


def checked_name(name: str, field: str = "name") -> str:
    try:
        return normalise_name(name)
    except BadName as error:
        most = LONGEST_NAME if error.reason == FIELD_TOO_LONG else None
        raise invalid(field, error.reason, f"Bad {field}: {error}", most=most) from None


def chosen_token(token: str) -> str:
    if token and not _TOKEN.fullmatch(token):
        raise invalid("token", FIELD_MALFORMED, "token must be 32 to 256 visible ASCII characters, or empty")
    return token or new_token()


def new_device(token: str, name: str) -> DeviceRecord:
    device = DeviceRecord(token_hash=hash_token(token), name=name and checked_name(name, "device_name"))
    device.signed_in.FromDatetime(clock.moment())
    return device


def checked_user_name(user_name: str) -> str:
    user_name = unicodedata.normalize("NFKC", checked_length(user_name, "user_name", 64)).strip()
    if not 3 <= len(user_name) <= 64:
        raise out_of_range("user_name", 3, 64, "user_name must have 3 to 64 characters")
    if not all(unicodedata.category(each)[0] in "LMN" or each in "._-+@" for each in user_name):
        raise invalid("user_name", FIELD_MALFORMED, "user_name may hold only letters, digits and . _ - + @")
    return user_name


def checked_password(password: str) -> str:
    if not 8 <= len(password) <= 256:
        raise out_of_range("password", 8, 256, "password must have 8 to 256 characters")
    return password


def code_in(link: str) -> str:
    """People paste the whole link as often as its code, and with a sentence's full stop."""
    link = checked_length(link, "link").strip().rstrip("./>")
    # A player's own link may go on to name the game that it leads to.
    return re.sub(r"(#/carry/[^/]+)/game/\w+$", r"\1", link).rpartition("/")[2].lower()

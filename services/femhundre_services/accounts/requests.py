"""What the calls about players and accounts share: checks of their fields, and the player as shown."""

import re
import unicodedata

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.log_pb2 import DeviceRecord, PlayerRecord
from femhundre_log.files import links
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length, checked_name
from femhundre_services.store import clock
from femhundre_services.store.shared.players import hash_token, new_token
from femhundre_services.store.shared.read_tokens import READ_TOKEN

_TOKEN = re.compile(r"[!-~]{32,256}")


def shown_player(record: PlayerRecord) -> Player:
    return Player(player_id=record.player_id, name=record.name, bot_player=record.account.bot_player or None)


def within(field: str, value: int, most: int, default: int) -> int:
    if value > most:
        raise out_of_range(field, 1, most)
    return value or default


def check_not_self(call: Call, player_id: str, message: str) -> None:
    """This keeps the last admin: whoever removes an admin remains one."""
    if player_id and player_id == call.player_id:
        raise invalid("player_id", FIELD_NOT_ALLOWED, message)


def chosen_token(token: str) -> str:
    if token and not _TOKEN.fullmatch(token):
        raise invalid("token", FIELD_MALFORMED, "token must be 32 to 256 visible ASCII characters, or empty")
    if READ_TOKEN.fullmatch(token):
        raise invalid("token", FIELD_NOT_ALLOWED, "token has the form of a read-only token: choose another")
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
    """People paste the whole link as often as its code."""
    return links.code_in(checked_length(link, "link"))

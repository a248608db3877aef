"""The rules of table talk."""

import secrets
import unicodedata
from hashlib import blake2b

from femhundre.v1 import errors_pb2 as errors
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.talk_pb2 import Phrase, Remark, SayRequest
from femhundre_services.game.talk.remarks import Talk
from femhundre_services.runtime.errors import ApiError, invalid, too_long
from femhundre_services.runtime.serving.fields import checked_request_id
from femhundre_services.store.shared.players import is_blank

_LONGEST_TEXT = 200
# Normalising may shorten a text, but takes quadratic time on a run of combining marks.
_LONGEST_RAW_TEXT = 4 * _LONGEST_TEXT
# The overrides and isolates of text direction, which could make the text around a remark read differently.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _checked_text(text: str) -> str:
    if len(text) > _LONGEST_RAW_TEXT:
        raise too_long("text", _LONGEST_TEXT)
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > _LONGEST_TEXT:
        raise too_long("text", _LONGEST_TEXT)
    for character in text:
        if (
            unicodedata.category(character) == "Cc"
            or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
        ):
            message = f"text may not hold the control character U+{ord(character):04X}"
            raise invalid("text", errors.FIELD_BAD_CHARACTER, message)
    if is_blank(text):
        raise invalid("text", errors.FIELD_REQUIRED, "text may not be blank")
    return text


def _remark_of(request: SayRequest, setup: GameSetup, seat: int) -> Remark:
    if request.HasField("text"):
        if not setup.private:
            message = "Free text is for private tables: use a set phrase"
            raise invalid("text", errors.FIELD_NOT_ALLOWED, message)
        return Remark(seat=seat, text=_checked_text(request.text))
    if not request.phrase:
        raise invalid("phrase", errors.FIELD_REQUIRED, "Set either phrase or text")
    if request.phrase not in Phrase.values():
        raise invalid("phrase", errors.FIELD_MALFORMED, "phrase is none of the set phrases")
    return Remark(seat=seat, phrase=request.phrase)


async def say(talk: Talk, request: SayRequest, setup: GameSetup, seat: int) -> Remark:
    remark = _remark_of(request, setup, seat)
    # A repeat gets the same id, by which every replica drops it.
    key = checked_request_id(request.request_id) or secrets.token_hex()
    remark.remark_id = blake2b(remark.SerializeToString() + key.encode(), digest_size=8).hexdigest()

    def as_heard() -> Remark | None:
        return next((each for each in talk.recent(setup.game_id) if each.remark_id == remark.remark_id), None)

    if not as_heard() and (wait := await talk.say(setup.game_id, setup.seats[seat].player_id, remark)):
        raise ApiError(errors.RATE_LIMITED, "Too much table talk: wait a moment", retry_after=wait)
    return as_heard() or remark

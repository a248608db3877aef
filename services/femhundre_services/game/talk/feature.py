"""Table talk: what may be said, and the call that says it."""

import unicodedata
from collections.abc import Iterable

from femhundre.v1 import errors_pb2 as errors
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.talk_pb2 import Phrase, Remark, SayRequest, SayResponse
from femhundre_services.game.calls import GameCalls
from femhundre_services.game.talk.remarks import Remarks
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import is_blank, tidied
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.receipts import Receipt, digest
from femhundre_services.store.shared.rewritten import RewrittenGames

_LONGEST_TEXT = 200
# The overrides and isolates of text direction, which could make the text around a remark read differently.
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _checked_text(text: str) -> str:
    text = tidied(text, "text", _LONGEST_TEXT)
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


class Talk(Feature):
    service = "game"
    stores = ("fh:{talk}:*",)
    backup = "Only a rate limit is stored, which expires within a minute."
    personal = "That limit. Remarks are only in the replicas' memory, which forgets an erased player's games."

    async def start(self) -> Iterable[Loop]:
        remarks = self.process.one(Remarks)
        return [
            *remarks.loops,
            remarks.keep_expiring,
            RewrittenGames(self.store, remarks.forget).keep_following,
        ]

    @rpc(Access.PLAYER)
    async def say(self, request: SayRequest, call: Call) -> SayResponse:
        live, seat = await self.process.one(GameCalls).game_and_seat(request.game_id, call)
        remarks, remark = self.process.one(Remarks), _remark_of(request, (await live.known()).setup, seat)
        # A repeat gets the same id, by which every replica drops it.
        receipt = Receipt.of(call, request).stored
        remark.remark_id = digest(receipt.id + receipt.body)[:16]

        def as_heard() -> Remark | None:
            return next((r for r in remarks.recent(request.game_id) if r.remark_id == remark.remark_id), None)

        if not as_heard() and (wait := await remarks.say(request.game_id, call.player_id, remark)):
            raise ApiError(errors.RATE_LIMITED, "Too much table talk: wait a moment", retry_after=wait)
        return SayResponse(remark=as_heard() or remark)

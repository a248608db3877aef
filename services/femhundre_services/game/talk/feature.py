"""Table talk: what may be said, and the call that says it."""

import unicodedata
from collections.abc import Iterable, Mapping

from femhundre.v1 import errors_pb2 as errors
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.talk_pb2 import Phrase, Remark, SayRequest, SayResponse
from femhundre_services.game.calls import GameCalls
from femhundre_services.game.talk.kept import KeptTalk, TalkBackup
from femhundre_services.game.talk.remarks import Remarks
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import is_blank, tidied
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.receipts import Receipt, digest
from femhundre_services.store.shared.rewritten import RewrittenGames, announce_rewritten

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
    stores = ("fh:{talk}:*", f"{KeptTalk.key}*")
    backup = TalkBackup
    personal = (
        "A rate limit, and their remarks in slow games. Other remarks are only in the replicas' memory."
    )

    async def start(self) -> Iterable[Loop]:
        remarks = self.process.one(Remarks)
        return [
            *remarks.loops,
            remarks.keep_expiring,
            self.process.one(KeptTalk).keep_expiring,
            RewrittenGames(self.store, remarks.forget).keep_following,
        ]

    async def download(self, player_id: str) -> Mapping[str, object]:
        kept = self.process.one(KeptTalk)
        said = [
            {"gameId": record.game_id, "remark": remark}
            for record in filter(None, await kept.get_many(await kept.game_ids_of(player_id)))
            for remark in record.remarks
            if record.player_ids[remark.seat] == player_id
        ]
        return {"remarks": said}

    async def erase(self, erasing: Erasing) -> bool:
        """All the talk of their games goes, since the others may have called them by name."""
        kept = self.process.one(KeptTalk)
        game_ids = {each for player_id in erasing.player_ids for each in await kept.game_ids_of(player_id)}
        for game_id in game_ids:
            await kept.change(game_id, lambda _: None)
        await announce_rewritten(self.store, game_ids - erasing.game_ids)
        return bool(game_ids)

    @rpc(Access.PLAYER)
    async def say(self, request: SayRequest, call: Call) -> SayResponse:
        live, seat = await self.process.one(GameCalls).game_and_seat(request.game_id, call)
        remarks, kept, game = self.process.one(Remarks), self.process.one(KeptTalk), await live.known()
        remark, earlier = _remark_of(request, game.setup, seat), await kept.remarks(game)
        # A repeat gets the same id, by which every replica drops it.
        receipt = Receipt.of(call, request).stored
        remark.remark_id = digest(receipt.id + receipt.body)[:16]

        def as_heard() -> Remark | None:
            heard = (*earlier, *remarks.recent(request.game_id))
            return next((each for each in heard if each.remark_id == remark.remark_id), None)

        if not as_heard() and (wait := await remarks.say(request.game_id, call.player_id, remark)):
            raise ApiError(errors.RATE_LIMITED, "Too much table talk: wait a moment", retry_after=wait)
        await kept.keep(game, remark := as_heard() or remark)
        return SayResponse(remark=remark)

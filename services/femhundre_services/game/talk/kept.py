"""The talk of slow games, which is stored so that it is still there when a player returns."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from femhundre.v1.talk_pb2 import Remark, TalkRecord
from femhundre_log import LogError
from femhundre_log.table.game import Game, fold
from femhundre_log.table.slow import is_slow
from femhundre_services.runtime.backup import Backup, Export
from femhundre_services.runtime.process import Process
from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.expiring import ExpiringRecords
from femhundre_services.store.records import Limit
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.indexes import is_live

REMARKS_KEPT = 50


def _kept_until(game: Game) -> int:
    """The last words of an ended game wait for as long as a turn would."""
    return game.time.seconds + game.setup.turn_seconds


class KeptTalk(ExpiringRecords[TalkRecord]):
    kind, key, index_key = TalkRecord, "fh:{slow}:talk", "fh:{slow}:talk:index"
    poll_seconds = 10

    def __init__(self, process: Process) -> None:
        super().__init__(process.store)
        self._logs = process.logs

    def lifetime(self, record: TalkRecord) -> float:
        """While the game lasts, this is how often that is checked."""
        if record.HasField("expires"):
            return max(record.expires.seconds - clock.seconds(), 0)
        return record.turn_seconds

    async def expired(self, record: TalkRecord) -> TalkRecord | None:
        try:
            if await is_live(self.store, record.game_id):
                return record
            if record.HasField("expires"):
                return None
            record.expires.seconds = _kept_until(fold(await self._logs.read(record.game_id)))
        except StoreUnavailable:
            pass  # It is checked again later.
        except LogError:
            return None
        return record

    def index_entries(self, record: TalkRecord) -> dict[str, Limit | None]:
        return {f"{player_id}:{record.game_id}": None for player_id in record.player_ids if player_id}

    async def game_ids_of(self, player_id: str) -> list[str]:
        return await self.look_up(player_id, count=-1)

    async def remarks(self, game: Game) -> list[Remark]:
        """Oldest first. A game can be opened while its talk is out of reach."""
        with suppress(StoreUnavailable):
            if is_slow(game.setup) and (record := await self.get(game.setup.game_id)):
                return list(record.remarks)
        return []

    async def keep(self, game: Game, remark: Remark) -> None:
        """It is safe to repeat."""
        if is_slow(game.setup) and not (game.state.ended and _kept_until(game) < clock.seconds()):
            await self.change(game.setup.game_id, partial(_with_remark, game, remark))


def _with_remark(game: Game, remark: Remark, record: TalkRecord | None) -> TalkRecord:
    setup = game.setup
    players = ["" if seat.erased else seat.player_id for seat in setup.seats]
    record = record or TalkRecord(game_id=setup.game_id, turn_seconds=setup.turn_seconds, player_ids=players)
    if all(other.remark_id != remark.remark_id for other in record.remarks):
        record.remarks.append(remark)
        del record.remarks[:-REMARKS_KEPT]
    if game.state.ended:
        record.expires.seconds = _kept_until(game)
    return record


class TalkBackup(Backup[TalkRecord]):
    """It reports no progress, since a later backup rightly lacks the talk of a game that has ended."""

    kind, name = TalkRecord, "conversations"

    @staticmethod
    def fault_in(record: TalkRecord) -> str:
        if not (HEX_ID.fullmatch(record.game_id) and record.turn_seconds):
            return "table talk needs a game's id and its clock"
        is_sound = all(remark.seat < len(record.player_ids) for remark in record.remarks)
        return "" if is_sound else "a remark needs a seat in its game"

    async def records(self, export: Export) -> AsyncIterator[TalkRecord]:
        async for record in self.process.one(KeptTalk).scan():
            yield record

    async def load_record(self, record: TalkRecord) -> bool:
        if await self.process.players.erased_among(list(filter(None, record.player_ids))):
            return False
        talk = self.process.one(KeptTalk)
        return await talk.change(record.game_id, lambda stored: stored or record) is record

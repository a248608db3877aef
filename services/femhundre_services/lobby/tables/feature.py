"""Tables, where players gather before a game."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN
from femhundre_log.files.erased import erase_occupant
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.backup import TablesBackup
from femhundre_services.lobby.tables.calls import TableCalls
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.lobby.tables.rematch import RematchCalls
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature


class Tables(Feature):
    service = "lobby"
    calls = (TableCalls, RematchCalls)
    stores = (f"{TableRecords.key}*", "fh:{presence}:tables*")
    backup = TablesBackup
    personal = "Their seats, with their name and any practice seed, and digests of their latest requests."

    async def upgrade(self) -> None:
        await self.process.one(TableRecords).fill_ranking()

    async def start(self) -> Iterable[Loop]:
        tables, presence = self.process.one(TableRecords), self.process.one(Absence).presence
        return [
            tables.keep_expiring,
            tables.receipts.keep_expiring,
            tables.ranking.keep_refreshing,
            presence.keep_exchanging,
        ]

    async def download(self, player_id: str) -> Mapping[str, object]:
        tables = self.process.one(TableRecords).scan()
        own = [each async for each in tables if seating.seat_of(each.table, player_id) is not None]
        return {"tables": [seating.view(record, player_id) for record in own]}

    async def shut_out(self, player_id: str) -> None:
        await self._edit_open_tables(player_id, lambda record: seating.leave(record, player_id))

    async def rename(self, player_id: str, name: str) -> None:
        def with_name(record: TableRecord) -> None:
            if (seat := seating.seat_of(record.table, player_id)) is not None:
                record.table.seats[seat].occupant.name = name

        await self._edit_open_tables(player_id, with_name)

    async def _edit_open_tables(self, player_id: str, edit: Callable[[TableRecord], None]) -> None:
        def edited(record: TableRecord | None) -> TableRecord | None:
            if record is not None and record.table.state == TABLE_STATE_OPEN:
                edit(record)
            return record

        await self.process.one(TableRecords).revise_all_of(player_id, edited)

    async def erase(self, erasing: Erasing) -> bool:
        def without_names(record: TableRecord | None) -> TableRecord | None:
            for seat in record.table.seats if record else ():
                if record and seat.occupant.player_id in erasing.player_ids:
                    erase_occupant(seat.occupant)
                    record.practice_seed = ""  # the player wrote it
            return record

        tables = self.process.one(TableRecords)
        for player_id in erasing.player_ids:
            await self.shut_out(player_id)
            await tables.receipts.forget(player_id)
        named = [each.table.table_id async for each in tables.scan() if without_names(copy(each)) != each]
        for table_id in named:
            await tables.revise(table_id, without_names)
        return bool(named)

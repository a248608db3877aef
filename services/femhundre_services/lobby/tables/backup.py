"""The slow tables that are waiting for players, in a backup. Other tables last for minutes."""

from collections.abc import AsyncIterator

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_log.table.slow import is_slow
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.backup import Backup, Export
from femhundre_services.store.redis.keys import HEX_ID


def _is_waiting(record: TableRecord) -> bool:
    return record.table.state == TABLE_STATE_OPEN and is_slow(record.table)


class TablesBackup(Backup[TableRecord]):
    """It reports no progress, since a later backup rightly lacks a table that has started or closed."""

    kind, name = TableRecord, "tables"

    @staticmethod
    def fault_in(record: TableRecord) -> str:
        table = record.table
        if not (HEX_ID.fullmatch(table.table_id) and _is_waiting(record)):
            return "a table needs an id, and must be open and have a slow clock"
        has_host = seating.seat_of(table, table.host_player_id) is not None
        is_sound = has_host and MIN_SEATS <= len(table.seats) <= MAX_SEATS
        return "" if is_sound else f"a table needs {MIN_SEATS} to {MAX_SEATS} seats, one of them its host's"

    async def records(self, export: Export) -> AsyncIterator[TableRecord]:
        tables = self.process.one(TableRecords).scan()
        waiting = {record.table.table_id: record async for record in tables if _is_waiting(record)}
        for table_id in sorted(waiting):
            yield waiting[table_id]

    async def load_record(self, record: TableRecord) -> bool:
        """Its wait begins anew, without those who have been banned or erased since."""
        table = record.table
        for player_id in seating.players_named(table):
            player = await self.process.players.get(player_id)
            if player is None or player.account.erased or player.account.HasField("ban"):
                seating.leave(record, player_id)
        if not _is_waiting(record):
            return False
        tables = self.process.one(TableRecords)
        return await tables.change(table.table_id, lambda stored: stored or record, limits=False) is record

"""The public tables, in an order that keeps real ones findable among many that nobody means to use."""

import asyncio
from bisect import bisect_right
from collections import Counter
from time import monotonic

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.records import PAGE_POSITION, TableRecords, is_listed, position_of
from femhundre_services.store.redis.batching import Batcher

RANKED_POSITION = rf"(?:[0-3]-)?{PAGE_POSITION}"
_ONLY_TABLE, _NEWEST_OF_SEVERAL, _FULL_OR_DESERTED, _HOSTS_OTHERS = range(4)
_READ_AT_ONCE = 200
_LONG_LIST_SECONDS = 2


class PublicTables:
    def __init__(self, tables: TableRecords, absence: Absence) -> None:
        self._tables = tables
        self._absence = absence
        self._rankings = Batcher(self._rank_for)
        self._ranked: list[str] = []
        self._holds_until = 0.0

    async def page(self, size: int, after: str) -> tuple[list[TableRecord], str]:
        """Like `TableRecords.page`. A position is a rank, and then the table's position in the index."""
        ranked = await self._rankings.submit(None)
        first = bisect_right(ranked, after if "-" in after else f"{_ONLY_TABLE}-{after}")
        positions = ranked[first : first + size]
        records = await self._tables.get_many([position.partition(":")[2] for position in positions])
        still_public = [record for record in records if record and is_listed(record)]
        return still_public, positions[-1] if len(ranked) > first + size else ""

    async def _rank_for(self, callers: list[None]) -> list[list[str]]:
        """Callers who ask at one time share a ranking. A long one also serves those who come just after."""
        if monotonic() >= self._holds_until:
            self._ranked = await self._rank()
            if len(self._ranked) > _READ_AT_ONCE:
                self._holds_until = monotonic() + _LONG_LIST_SECONDS
        return [self._ranked] * len(callers)

    async def _rank(self) -> list[str]:
        records, after = await self._tables.page(None, _READ_AT_ONCE, "")
        while after:
            more, after = await self._tables.page(None, _READ_AT_ONCE, after)
            records += more
        hosted = Counter(record.table.host_player_id for record in records)
        newest = {record.table.host_player_id: record for record in reversed(records)}

        async def rank_of_newest(record: TableRecord) -> int:
            table = record.table
            if not seating.free_seats(table) or await self._absence.is_deserted(table):
                return _FULL_OR_DESERTED
            return _ONLY_TABLE if hosted[table.host_player_id] == 1 else _NEWEST_OF_SEVERAL

        found = await asyncio.gather(*map(rank_of_newest, newest.values()))
        ranks = {record.table.table_id: rank for record, rank in zip(newest.values(), found, strict=True)}
        return sorted(
            f"{ranks.get(record.table.table_id, _HOSTS_OTHERS)}-{position_of(record)}" for record in records
        )

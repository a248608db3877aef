"""Lists the public tables in their stored order.

A table becomes deserted with no write. So the tables on a page are checked, and one that is found deserted is
marked, which moves it down until one of its players is back.
"""

import asyncio
from contextlib import suppress

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre_services.lobby.tables import ranking
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.records import PAGE_POSITION, TableRecords, is_listed
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.store.errors import StoreUnavailable

RANKED_POSITION = rf"(?:[0-3]-)?{PAGE_POSITION}"
_READ_AT_ONCE = 25


class PublicTables:
    def __init__(self, tables: TableRecords, absence: Absence) -> None:
        self._tables = tables
        self._absence = absence

    async def page(self, size: int, after: str) -> tuple[list[TableRecord], str]:
        """Like `TableRecords.page`. A position is an entry of the ranking."""
        after = after if "-" in after else f"{ranking.ONLY_TABLE}-{after}"
        found: dict[str, tuple[str, TableRecord]] = {}
        checked: set[str] = set()
        while len(found) <= size:
            entries = await self._tables.ranking.after(after, min(size + 1, _READ_AT_ONCE))
            if not entries:
                return [record for _, record in found.values()], ""
            records = await self._tables.get_many([entry.partition(":")[2] for entry in entries])
            listed = {e: r for e, r in zip(entries, records, strict=True) if r and is_listed(r)}
            hopeful = [r for e, r in listed.items() if e < ranking.FULL_OR_DESERTED and e not in checked]
            checked.update(entries)
            if not any(await asyncio.gather(*map(self._move_if_deserted, hopeful))):
                for entry, record in listed.items():
                    found.setdefault(record.table.table_id, (entry, record))
                after = entries[-1]
            await give_way()
        shown = list(found.values())[:size]
        return [record for _, record in shown], shown[-1][0]

    async def _move_if_deserted(self, record: TableRecord) -> bool:
        if not await self._absence.is_deserted(table := record.table):
            return False
        with suppress(StoreUnavailable):
            self._tables.hold(writing := self._tables.transaction(), table.table_id, record)
            self._tables.ranking.mark(writing, table, deserted=True)
            await writing.commit()
            # A player who came back a moment ago found no mark to remove.
            if not await self._absence.is_deserted(table, fresh=True):
                await self._tables.ranking.revive(table)
        return True

"""Who is away from a table before its game, and who has the host's rights meanwhile."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, Table
from femhundre_log.table.slow import is_slow
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.process import Process
from femhundre_services.store.expiring import NextChange
from femhundre_services.store.presence import Presence, Roster


def _players_at(table: Table) -> list[str]:
    return [seat.occupant.player_id for seat in table.seats if seat.occupant.player_id and not seat.invited]


class Absence:
    def __init__(self, process: Process) -> None:
        self.presence = Presence(process.store, "tables", process.settings.away_after)
        self._tables = process.one(TableRecords)

    async def _away(self, table: Table, caller: str, *, fresh: bool = False) -> frozenset[str]:
        if table.state != TABLE_STATE_OPEN:
            return frozenset()
        players = _players_at(table)
        if caller in players:
            self.presence.note_call(table.table_id, caller)
        roster = Roster(table.table_id, players, table.create_time.ToMilliseconds() / 1000)
        # Nobody is expected to stay at a slow table.
        away = frozenset[str]() if is_slow(table) else await self.presence.away(roster, fresh=fresh)
        if caller in players and not table.private:
            await self._tables.ranking.revive(table)
        return away & set(players)

    async def is_deserted(self, table: Table, *, fresh: bool = False) -> bool:
        return await self._away(table, "", fresh=fresh) >= set(_players_at(table))

    async def arrive(self, table_id: str, player_id: str) -> None:
        """Call this before seating a player, so that nobody sees them seated and away."""
        self.presence.note_call(table_id, player_id)
        await self.presence.flush(table_id)

    async def away_for_rights(self, table_id: str, caller: str) -> frozenset[str]:
        """Those who are away, as far as it decides whether the caller has the host's rights."""
        record = await self._tables.get(table_id)
        if record is None or record.table.host_player_id == caller:
            return frozenset()
        return await self._away(record.table, caller, fresh=True)

    async def view(self, record: TableRecord, viewer: str) -> Table:
        """The table as this player may see it, with who is away. It counts as a call by them."""
        table, away = seating.view(record, viewer), await self._away(record.table, viewer)
        for seat in table.seats:
            seat.away = seat.occupant.player_id in away
        table.host_player_id = seating.acting_host(table, away)
        return table

    @contextmanager
    def watch(self, table_id: str, viewer: str) -> Iterator[NextChange[TableRecord]]:
        """Like `TableRecords.watch`, but it marks the viewer as present and also wakes when others go."""
        changed = asyncio.Event()

        async def next_change(known: TableRecord | None, seconds: float) -> TableRecord | None:
            reading = asyncio.ensure_future(next_record(known, seconds))
            waiting = asyncio.ensure_future(changed.wait())
            try:
                await asyncio.wait((reading, waiting), return_when=asyncio.FIRST_COMPLETED)
                changed.clear()
                return reading.result() if reading.done() else known
            finally:
                reading.cancel()
                waiting.cancel()

        with (
            self._tables.watch(table_id) as next_record,
            self.presence.stream(table_id, viewer, changed.set),
        ):
            yield next_change

"""The stored tables, and the index through which they are found."""

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import (
    TABLE_STATE_CLOSED,
    TABLE_STATE_OPEN,
    TABLE_STATE_STARTED,
    TABLE_STATE_STARTING,
)
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.records import IndexFull, Records
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key, partition_of

PAGE_POSITION = r"[0-9]{13}:[0-9a-f]{32}"
# Long enough for retries and for watchers who come back.
_SECONDS_KEPT_AFTERWARDS = 600
_END_OF_TIME_MS = 10**13 - 1


def is_code_taken(error: IndexFull) -> bool:
    """The only other cause is a player who sits at too many tables."""
    return str(error).startswith("code:")


class Tables(Records[TableRecord]):
    def __init__(self, store: Store, *, idle_seconds: float, per_player: int) -> None:
        super().__init__(store, "tables", TableRecord)
        self._lifetimes = {TABLE_STATE_OPEN: idle_seconds, TABLE_STATE_STARTING: None}
        self._per_player = per_player

    def _lifetime(self, record: TableRecord) -> float | None:
        return self._lifetimes.get(record.table.state, _SECONDS_KEPT_AFTERWARDS)

    async def _is_still_needed(self, record: TableRecord) -> bool:
        """An invite link must work while the game lasts. Every live game, and no other, has a deadline."""
        if record.table.state != TABLE_STATE_STARTED or record.table.practice:
            return False
        deadlines = partition_key(partition_of(record.table.game_id, self.store.partitions), "deadlines")
        try:
            return await self.store.call("ZSCORE", deadlines, record.table.game_id) is not None
        except StoreUnavailable:
            return True  # One partition that is away must not stop other tables from expiring.

    def position_of(self, record: TableRecord) -> str:
        """Text that sorts the newest table first."""
        return f"{_END_OF_TIME_MS - record.table.create_time.ToMilliseconds():013d}:{record.table.table_id}"

    def is_listed(self, record: TableRecord) -> bool:
        return f"public:{self.position_of(record)}" in self._index_entries(record)

    def _index_entries(self, record: TableRecord) -> dict[str, int | None]:
        table, table_id = record.table, record.table.table_id
        entries: dict[str, int | None] = {}
        if table.code and table.state != TABLE_STATE_CLOSED:
            entries[f"code:{table.code.replace('-', '')}:{table_id}"] = 1
        if table.state not in (TABLE_STATE_OPEN, TABLE_STATE_STARTING):
            return entries
        newest_first = self.position_of(record)
        for seat in table.seats:
            if player_id := seat.occupant.player_id:
                entries[f"mine:{player_id}:{newest_first}"] = None
                if not seat.invited:
                    entries[f"seated:{player_id}:{table_id}"] = self._per_player
        has_free_seat = not all(seat.HasField("occupant") for seat in table.seats)
        if table.state == TABLE_STATE_STARTING:
            entries[f"game:{table.game_id}:{table_id}"] = None
        elif not table.private and (not record.rematch or has_free_seat):
            entries[f"public:{newest_first}"] = None
        return entries

    async def id_by_code(self, plain_code: str) -> str | None:
        return next(iter(await self._look_up(f"code:{plain_code}")), None)

    async def ids_starting(self, game_id: str) -> list[str]:
        """The table that waits for this game, if there is one."""
        return await self._look_up(f"game:{game_id}")

    async def page(self, player_id: str | None, size: int, after: str) -> tuple[list[TableRecord], str]:
        """A player's tables or the public ones, newest first, and the last position if more follow."""
        positions = await self._look_up(f"mine:{player_id}" if player_id else "public", size + 1, after)
        records = await self.get_many([position.partition(":")[2] for position in positions[:size]])
        return list(filter(None, records)), positions[size - 1] if len(positions) > size else ""

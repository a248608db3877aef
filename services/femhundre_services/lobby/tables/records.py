"""The stored tables, and the index through which they are found."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import (
    TABLE_STATE_CLOSED,
    TABLE_STATE_OPEN,
    TABLE_STATE_STARTED,
    TABLE_STATE_STARTING,
)
from femhundre_log.table.slow import LONGEST_TURN_SECONDS, is_slow
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.ranking import INDEX_KEY, Ranking
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.receipts import Receipt, Receipts
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.expiring import ExpiringRecords
from femhundre_services.store.records import Limit
from femhundre_services.store.redis.keys import INBOX_CHANNEL
from femhundre_services.store.shared.indexes import is_live
from femhundre_services.store.shared.matches import add_match
from femhundre_services.store.transaction import Transaction

PAGE_POSITION = r"[0-9]{13}:[0-9a-f]{32}"
MOST_CHALLENGES_WAITING = 20
# Long enough for retries and for watchers who come back.
_SECONDS_KEPT_AFTERWARDS = 600
_END_OF_TIME_MS = 10**13 - 1


def position_of(record: TableRecord) -> str:
    """Text that sorts the newest table first."""
    return f"{_END_OF_TIME_MS - record.table.create_time.ToMilliseconds():013d}:{record.table.table_id}"


def is_listed(record: TableRecord) -> bool:
    table = record.table
    is_open_to_all = table.state == TABLE_STATE_OPEN and not table.private
    return is_open_to_all and (not record.rematch or bool(seating.free_seats(table)))


def _is_declined(record: TableRecord) -> bool:
    """Whether the challenger, who may be away for days, is to be told so."""
    table = record.table
    is_unplayed = not table.game_id and table.host_player_id == record.challenger_id
    return bool(record.declined_id) and is_unplayed


def _hosted_entry(record: TableRecord | None) -> str:
    """All that a listed table's rank needs of its record."""
    if not (record and is_listed(record)):
        return ""
    room = "free" if seating.free_seats(record.table) else "full"
    return f"hosted:{record.table.host_player_id}:{position_of(record)}:{room}"


class TableRecords(ExpiringRecords[TableRecord]):
    kind, key, index_key, channel = TableRecord, "fh:{lobby}:tables", INDEX_KEY, "fh:tables"

    def __init__(self, process: Process) -> None:
        super().__init__(process.store)
        self._settings = process.settings
        self.ranking = Ranking(process.store)
        self.receipts = Receipts(process.store, f"{self.key}:receipts")

    def lifetime(self, record: TableRecord) -> float | None:
        idle = max(self._settings.table_idle, LONGEST_TURN_SECONDS if is_slow(record.table) else 0)
        lifetimes = {TABLE_STATE_OPEN: idle, TABLE_STATE_STARTING: None}
        return idle if _is_declined(record) else lifetimes.get(record.table.state, _SECONDS_KEPT_AFTERWARDS)

    async def expired(self, record: TableRecord) -> TableRecord | None:
        """An invite link must work while the game lasts."""
        if record.table.state != TABLE_STATE_STARTED or record.table.practice:
            return seating.expire(record)
        try:
            return record if await is_live(self.store, record.table.game_id) else None
        except StoreUnavailable:
            return record  # One partition that is away must not stop other tables from expiring.

    def index_entries(self, record: TableRecord) -> dict[str, Limit | None]:
        table, table_id, most = record.table, record.table.table_id, self._settings.tables_per_player
        entries: dict[str, Limit | None] = {}
        if table.code and table.state != TABLE_STATE_CLOSED:
            # With no refusal, a code that is taken makes the change draw another.
            entries[f"code:{table.code.replace('-', '')}:{table_id}"] = Limit(1)
        if _is_declined(record):
            entries[f"declined:{record.challenger_id}:{position_of(record)}"] = None
        if table.state not in (TABLE_STATE_OPEN, TABLE_STATE_STARTING):
            return entries
        too_many = ApiError(
            ErrorReason.TOO_MANY_TABLES, f"Leave a table first: you may sit at {most} at most"
        )
        for seat in table.seats:
            if player_id := seat.occupant.player_id:
                entries[f"mine:{player_id}:{position_of(record)}"] = None
                if not seat.invited:
                    entries[f"seated:{player_id}:{table_id}"] = Limit(most, too_many)
        for player_id in seating.invited_ids(table) if record.challenger_id else ():
            again = ApiError(ErrorReason.ALREADY_CHALLENGED, "That player has yet to answer your challenge")
            entries[f"challenge:{record.challenger_id}:{player_id}:{table_id}"] = Limit(1, again)
            flooded = seating.cannot_be_challenged()
            entries[f"challenged:{player_id}:{table_id}"] = Limit(MOST_CHALLENGES_WAITING, flooded)
        for player_id in seating.invited_ids(table):
            entries[f"offer:{table.create_time.ToMilliseconds():013d}:{table_id}:{player_id}"] = None
        if table.state == TABLE_STATE_STARTING:
            entries[f"game:{table.game_id}:{table_id}"] = None
        if hosted := _hosted_entry(record):
            entries[hosted] = None
        return entries

    def on_write(
        self, writing: Transaction, record_id: str, old: TableRecord | None, new: TableRecord | None
    ) -> None:
        """The step that starts a table also asks for its game."""
        super().on_write(writing, record_id, old, new)
        seats = (seat for record in (old, new) if record for seat in record.table.seats)
        for player_id in {seat.occupant.player_id for seat in seats} - {""}:
            writing.announce(INBOX_CHANNEL, player_id)
        if new and (match := seating.match_of(old, new)):
            add_match(writing, match, self.store.partitions)
        if _hosted_entry(old) != _hosted_entry(new):
            for listed in filter(is_listed, filter(None, (old, new))):
                self.ranking.note_change(writing, listed.table)
            if old and not _hosted_entry(new):
                self.ranking.remove(writing, old.table, position_of(old))

    async def fill_ranking(self) -> None:
        """Format 2 had the public tables in the index, by their positions alone."""
        async for record in self.scan():
            if hosted := _hosted_entry(record):
                (writing := self.transaction()).write("ZREM", INDEX_KEY, f"public:{position_of(record)}")
                writing.write("ZADD", INDEX_KEY, 0, hosted)
                self.ranking.note_change(writing, record.table)
                await writing.commit()

    async def revise(
        self,
        table_id: str,
        decide: Callable[[TableRecord | None], TableRecord | None],
        receipt: Receipt | None = None,
    ) -> TableRecord | None:
        """The one way to change a table: once for each receipt, and with a new revision."""

        def revised(record: TableRecord | None) -> TableRecord | None:
            before = copy(record) or TableRecord()
            if (after := decide(record)) and after != before:
                after.table.revision = before.table.revision + 1
                if not seating.has_started(before.table):
                    seating.set_default_clock(after, self._settings.match_turn_seconds)
            return after

        # At another table, the same id is a new request.
        here = receipt and replace(receipt, request_id=f"{table_id} {receipt.request_id}")
        return await self.change(table_id, revised, self.receipts.once(here) if here else None)

    async def revise_all_of(
        self, player_id: str, decide: Callable[[TableRecord | None], TableRecord | None]
    ) -> None:
        """Each table at which a player sits or is invited, and that has no game yet."""
        for position in await self.look_up(f"mine:{player_id}", count=-1):
            await self.revise(position.partition(":")[2], decide)

    async def declined(self, player_id: str, most: int) -> list[TableRecord]:
        """A player's challenges that have been declined, newest first."""
        positions = await self.look_up(f"declined:{player_id}", most)
        records = await self.get_many([position.partition(":")[2] for position in positions])
        return list(filter(None, records))

    async def page(self, player_id: str, size: int, after: str) -> tuple[list[TableRecord], str]:
        """A player's tables, newest first, and the last position if more follow."""
        positions = await self.look_up(f"mine:{player_id}", size + 1, after)
        records = await self.get_many([position.partition(":")[2] for position in positions[:size]])
        return list(filter(None, records)), positions[size - 1] if len(positions) > size else ""

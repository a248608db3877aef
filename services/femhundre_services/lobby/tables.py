"""The stored tables: how they are found, changed and expired."""

import re
from collections.abc import Callable

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_PRACTICE, ORIGIN_TABLE, GameSetup
from femhundre.v1.table_pb2 import (
    TABLE_STATE_CLOSED,
    TABLE_STATE_OPEN,
    TABLE_STATE_STARTED,
    TABLE_STATE_STARTING,
)
from femhundre_services.lobby import seating
from femhundre_services.lobby.codes import plain_code
from femhundre_services.lobby.records import Filing, NoRoom, Records
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.connection import Store

# Long enough for retries and for watchers who come back.
_SECONDS_KEPT_AFTERWARDS = 600
_PAGE_TOKEN = re.compile(r"\d{13}:[0-9a-f]{32}")
_END_OF_TIME_MS = 10**13 - 1


def _match_of(before: TableRecord | None, after: TableRecord) -> Match | None:
    table = after.table
    if table.state != TABLE_STATE_STARTING or (before and before.table.state == TABLE_STATE_STARTING):
        return None
    setup = GameSetup(
        game_id=table.game_id,
        seats=[seat.occupant for seat in table.seats],
        rules=table.rules,
        turn_seconds=table.turn_seconds,
        origin=ORIGIN_PRACTICE if table.practice else ORIGIN_TABLE,
        private=table.private,
        host_seat=seating.seat_of(table, table.host_player_id) or 0,
    )
    return Match(setup=setup, practice_seed=after.practice_seed)


def _lapse(record: TableRecord) -> TableRecord | None:
    if record.table.state != TABLE_STATE_OPEN:
        return None
    record.table.state = TABLE_STATE_CLOSED
    record.table.revision += 1
    return record


class Tables:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._settings = settings
        self.records = Records(store, "tables", TableRecord, self._filing)

    def _filing(self, record: TableRecord) -> Filing:
        table, table_id = record.table, record.table.table_id
        entries: dict[str, int | None] = {}
        if table.code and table.state != TABLE_STATE_CLOSED:
            entries[f"code:{plain_code(table.code)}:{table_id}"] = 1
        if table.state in (TABLE_STATE_STARTED, TABLE_STATE_CLOSED):
            return Filing(entries, _SECONDS_KEPT_AFTERWARDS)
        newest_first = f"{_END_OF_TIME_MS - table.create_time.ToMilliseconds():013d}:{table_id}"
        for seat in table.seats:
            if player_id := seat.occupant.player_id:
                entries[f"mine:{player_id}:{newest_first}"] = None
                if not seat.invited:
                    entries[f"seated:{player_id}:{table_id}"] = self._settings.tables_per_player
        if table.state == TABLE_STATE_STARTING:
            return Filing(entries | {f"game:{table.game_id}:{table_id}": None}, None)
        if not table.private and (not record.rematch or seating.free_seats(table)):
            entries[f"public:{newest_first}"] = None
        return Filing(entries, self._settings.table_idle)

    async def change(self, table_id: str, decide: Callable[[TableRecord | None], TableRecord]) -> TableRecord:
        """Store what `decide` makes of a table. If that starts it, the same step hands the game over."""

        def revise(record: TableRecord | None) -> TableRecord:
            before = TableRecord.FromString(record.SerializeToString() if record else b"")
            after = decide(record)
            if after != before:
                after.table.revision = before.table.revision + 1
                seating.set_default_clock(after, self._settings.match_turn_seconds)
            return after

        while True:
            try:
                record = await self.records.change(table_id, revise, _match_of)
            except NoRoom as refusal:
                # Otherwise a new table's code was taken, and deciding again draws another.
                if refusal.entry.startswith("seated:"):
                    message = (
                        f"You may sit at {self._settings.tables_per_player} open tables at most: leave one"
                    )
                    raise ApiError(ErrorReason.TOO_MANY_TABLES, message) from None
            else:
                assert record is not None
                return record

    async def id_by_code(self, text: str) -> str | None:
        code = plain_code(text)
        return next(iter(await self.records.entries(f"code:{code}", 1)), None) if code else None

    async def page(self, player_id: str | None, size: int, token: str) -> tuple[list[TableRecord], str]:
        """A player's tables, or else the public ones, newest first, with the next page's token."""
        if token and not _PAGE_TOKEN.fullmatch(token):
            raise invalid("page_token is not one that this call gave")
        entries = await self.records.entries(f"mine:{player_id}" if player_id else "public", size + 1, token)
        stored = await self.records.read([entry.partition(":")[2] for entry in entries[:size]])
        records = [record for record in map(self.records.parse, stored) if record]
        return records, entries[size - 1] if len(entries) > size else ""

    async def announce(self, game_id: str) -> None:
        """Let a starting table show its game, which now exists."""

        def mark_started(record: TableRecord | None) -> TableRecord | None:
            if record and record.table.state == TABLE_STATE_STARTING and record.table.game_id == game_id:
                record.table.state = TABLE_STATE_STARTED
                record.table.revision += 1
            return record

        for table_id in await self.records.entries(f"game:{game_id}", 1):
            await self.records.change(table_id, mark_started)

    async def keep_expiring(self) -> None:
        await self.records.keep_sweeping(_lapse)

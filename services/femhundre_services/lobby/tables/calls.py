"""The calls about tables."""

from collections.abc import Callable
from copy import copy
from functools import partial

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre_services.lobby.limits import count_new_game, too_many_games
from femhundre_services.lobby.occupants import checked_level, person
from femhundre_services.lobby.tables import seating, setting_up
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.codes import linked_table_id, not_a_code, plain_code
from femhundre_services.lobby.tables.ended import ended_table
from femhundre_services.lobby.tables.listing import RANKED_POSITION, PublicTables
from femhundre_services.lobby.tables.records import PAGE_POSITION, TableRecords
from femhundre_services.runtime.errors import (
    ApiError,
    game_not_created,
    invalid,
)
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.receipts import Receipt, repeats

_Decide = Callable[[TableRecord | None], TableRecord]
START_SECONDS = 4.0


class TableCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._tables, self._absence = process.one(TableRecords), process.one(Absence)
        self._public = PublicTables(self._tables, self._absence)

    @rpc(Access.PLAYER)
    async def create_table(self, request: pb.CreateTableRequest, call: Call) -> pb.CreateTableResponse:
        host = person(call.player)
        creation = Receipt.of(call, request).stored
        await self.count_table(host.player_id, creation.id)

        def create(record: TableRecord | None) -> TableRecord:
            if record is None or not repeats(creation, record.creation):
                record = setting_up.new_table(creation.id, host, request, self.settings.shortest_turn_seconds)
                record.creation.CopyFrom(creation)
                if request.start:
                    seating.start(record.table)
            return seating.check_visible(record, host.player_id)

        record = await self.seat(host.player_id, creation.id, create)
        if request.start:
            record = await self._with_game(record, call)
        return pb.CreateTableResponse(table=await self._absence.view(record, host.player_id))

    @rpc(Access.SPECTATOR)
    async def get_table(self, request: pb.GetTableRequest, call: Call) -> pb.GetTableResponse:
        stored = await self._tables.get(checked_id(request.table_id, "table_id"))
        if stored is None and (ended := await ended_table(self.store, call, request.table_id)):
            return pb.GetTableResponse(table=ended)
        record = seating.check_visible(stored, call.player_id)
        return pb.GetTableResponse(table=await self._absence.view(record, call.player_id))

    @rpc(Access.SPECTATOR, costly=True)
    async def list_tables(self, request: pb.ListTablesRequest, call: Call) -> pb.ListTablesResponse:
        owner = call.player.player_id if request.mine else None
        page = Page(request, call, PAGE_POSITION if owner else RANKED_POSITION, owner or "")
        read = partial(self._tables.page, owner) if owner else self._public.page
        records, last = await read(page.size, page.after)
        # The index was read a moment before the tables, and the owner may have left one meanwhile.
        still_listed = (r for r in records if owner is None or seating.seat_of(r.table, owner) is not None)
        tables = [seating.view(record, call.player_id) for record in still_listed]
        return pb.ListTablesResponse(tables=tables, next_page_token=page.token_after(last))

    @rpc(Access.PLAYER)
    async def join_table(self, request: pb.JoinTableRequest, call: Call) -> pb.JoinTableResponse:
        player = person(call.player)
        code, table_id = plain_code(request.code), linked_table_id(request.code)
        if table_id:
            code = None
            if not await self._tables.get(table_id) and (
                ended := await ended_table(self.store, call, table_id)
            ):
                return pb.JoinTableResponse(table=ended)
        elif request.code:
            table_id = next(iter(await self._tables.look_up(f"code:{code}")), None) if code else None
            await HourlyLimit(self.store, "wrong codes", self.settings.wrong_codes_per_address).spend(
                call.address, int(table_id is None)
            )
            if table_id is None:
                if code and (ended := await ended_table(self.store, call, code)):
                    return pb.JoinTableResponse(table=ended)
                raise seating.table_not_found() if code else not_a_code()
        elif request.table_id:
            table_id = checked_id(request.table_id, "table_id")
        else:
            raise invalid("code", FIELD_REQUIRED, "Set either table_id or code")

        def join(record: TableRecord | None) -> TableRecord:
            if record is None or not code:
                record = seating.check_visible(record, player.player_id)
            seating.join(record, player)
            return record

        await self._absence.arrive(table_id, player.player_id)
        record = await self.seat(player.player_id, table_id, join, Receipt.of(call, request))
        return pb.JoinTableResponse(table=await self._absence.view(record, player.player_id))

    @rpc(Access.PLAYER)
    async def leave_table(self, request: pb.LeaveTableRequest, call: Call) -> pb.LeaveTableResponse:
        player_id = call.player.player_id

        def leave(record: TableRecord | None) -> TableRecord:
            if record is None:
                raise seating.table_not_found()
            seating.leave(record, player_id)
            return record

        await self._tables.revise(checked_id(request.table_id, "table_id"), leave, Receipt.of(call, request))
        return pb.LeaveTableResponse()

    @rpc(Access.PLAYER)
    async def update_table(self, request: pb.UpdateTableRequest, call: Call) -> pb.UpdateTableResponse:
        update = partial(
            setting_up.update, request=request, shortest_turn=self.settings.shortest_turn_seconds
        )
        return pb.UpdateTableResponse(table=await self._as_host(request, call, update))

    @rpc(Access.PLAYER)
    async def add_bot(self, request: pb.AddBotRequest, call: Call) -> pb.AddBotResponse:
        def add(record: TableRecord) -> None:
            seat = request.seat if request.HasField("seat") else None
            seating.add_bot(record.table, checked_level(request.level, "level"), seat)

        return pb.AddBotResponse(table=await self._as_host(request, call, add))

    @rpc(Access.PLAYER)
    async def clear_seat(self, request: pb.ClearSeatRequest, call: Call) -> pb.ClearSeatResponse:
        table = await self._as_host(
            request, call, lambda record: seating.clear_seat(record, request.seat, call.player.player_id)
        )
        return pb.ClearSeatResponse(table=table)

    @rpc(Access.PLAYER)
    async def start_table(self, request: pb.StartTableRequest, call: Call) -> pb.StartTableResponse:
        player_id = call.player.player_id

        away = await self._absence.away_for_rights(checked_id(request.table_id, "table_id"), player_id)

        def start(record: TableRecord | None) -> TableRecord:
            record = seating.check_visible(record, player_id)
            seating.check_host(record.table, player_id, away)
            if not seating.has_started(record.table):
                record.table.host_player_id = player_id  # an acting host who starts the game hosts it
                seating.check_open(record.table)
                if request.fill_with:
                    seating.fill(record.table, checked_level(request.fill_with, "fill_with"))
                seating.start(record.table)
            return record

        record = seating.check_visible(await self._tables.revise(request.table_id, start), player_id)
        return pb.StartTableResponse(table=seating.view(await self._with_game(record, call), player_id))

    @rpc(Access.SPECTATOR)
    async def watch_table(self, request: pb.WatchTableRequest, call: Call[pb.WatchTableResponse]) -> None:
        table_id, viewer = checked_id(request.table_id, "table_id"), call.player_id
        record = seating.check_visible(await self._tables.get(table_id), viewer)
        with self._absence.watch(table_id, viewer) as next_change:
            while True:
                table = await self._absence.view(record, viewer)
                await call.send(pb.WatchTableResponse(table=table))
                if record.table.state in (pb.TABLE_STATE_STARTED, pb.TABLE_STATE_CLOSED):
                    return
                while (latest := await next_change(record, self.settings.heartbeat)) is record:
                    if await self._absence.view(record, viewer) != table:
                        break
                    await call.send(pb.WatchTableResponse())
                # The last to leave a private table may see it close.
                is_deserted = latest and not latest.table.host_player_id
                record = latest if latest and is_deserted else seating.check_visible(latest, viewer)

    async def count_table(self, player_id: str, table_id: str) -> None:
        """Past the limit, a request for a table that exists is still answered: it may be a repeat."""
        try:
            await count_new_game(self.process, player_id)
        except ApiError:
            if await self._tables.get(table_id) is None:
                raise

    async def _as_host(
        self,
        request: pb.UpdateTableRequest | pb.AddBotRequest | pb.ClearSeatRequest,
        call: Call,
        edit: Callable[[TableRecord], None],
    ) -> pb.Table:
        """Make a host's change to an open table, once for each request id."""
        player_id = call.player.player_id
        receipt = Receipt.of(call, request)
        away = await self._absence.away_for_rights(checked_id(request.table_id, "table_id"), player_id)

        def decide(record: TableRecord | None) -> TableRecord:
            record = seating.check_visible(record, player_id)
            seating.check_host(record.table, player_id, away)
            seating.check_open(record.table)
            edit(record)
            return record

        record = await self._tables.revise(request.table_id, decide, receipt)
        return await self._absence.view(seating.check_visible(record, player_id), player_id)

    async def seat(
        self, player_id: str, table_id: str, decide: _Decide, receipt: Receipt | None = None
    ) -> TableRecord:
        """A change that seats a player. One who has too many games may only keep a seat that they have."""
        refusal = await too_many_games(self.process, player_id)

        def within_limit(record: TableRecord | None) -> TableRecord:
            before = copy(record)
            if (after := decide(record)) != before and refusal:
                raise refusal
            return after

        # A repeat may come after the player has left, and must then not show a private table.
        return seating.check_visible(await self._tables.revise(table_id, within_limit, receipt), player_id)

    async def once_started(self, record: TableRecord, seconds: float) -> TableRecord:
        """A starting table as it stands once its game exists, or when the time is up."""
        if record.table.state == pb.TABLE_STATE_STARTING:
            with self._tables.watch(record.table.table_id) as next_change:
                record = await next_change(record, seconds) or record
        if record.game_not_created:
            raise game_not_created()
        return record

    async def _with_game(self, record: TableRecord, call: Call) -> TableRecord:
        record = await self.once_started(record, call.seconds_to_answer(START_SECONDS) * 0.8)
        if record.table.state != pb.TABLE_STATE_STARTED:
            message = "The table has started, but its game has yet to be created: send the request again"
            raise ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=0.1)
        return record

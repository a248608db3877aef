"""The calls about tables."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import cast

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.table.game import fold
from femhundre_services.lobby.digests import repeats, request_digest
from femhundre_services.lobby.limits import HourlyLimit, OpenGamesLimit
from femhundre_services.lobby.occupants import checked_level, person
from femhundre_services.lobby.tables import requests as table_requests
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.codes import linked_table_id, not_a_code, plain_code
from femhundre_services.lobby.tables.listing import RANKED_POSITION, PublicTables
from femhundre_services.lobby.tables.records import PAGE_POSITION, Tables, is_code_taken
from femhundre_services.lobby.tables.rematch import rematch_table_id
from femhundre_services.runtime.errors import (
    ApiError,
    game_not_created,
    game_not_found,
    invalid,
)
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.store.records import IndexFull
from femhundre_services.store.shared.games import GameLogs

_Decide = Callable[[TableRecord | None], TableRecord]
_REQUESTS_REMEMBERED = 16
_START_SECONDS = 4.0


def _viewer(call: Call) -> str:
    return call.caller.player_id if call.caller else ""


class TableCalls:
    def __init__(
        self, process: Process, tables: Tables, logs: GameLogs, new_games: HourlyLimit, absence: Absence
    ) -> None:
        self._absence = absence
        self._settings = settings = process.settings
        self._tables, self._logs, self._new_games = tables, logs, new_games
        self._public = PublicTables(tables, absence)
        self._open_games = OpenGamesLimit(process.store, settings.open_games_per_player)
        self._shortest_turn = settings.shortest_turn_seconds
        self._wrong_codes = HourlyLimit(process.store, "wrong codes", settings.wrong_codes_per_address)

    async def create_table(self, request: pb.CreateTableRequest, call: Call) -> pb.CreateTableResponse:
        host = person(call.player)
        creation = request_digest(host.player_id, request)
        await self._count_table(host.player_id, creation.id)

        def create(record: TableRecord | None) -> TableRecord:
            if record is None or not repeats(creation, record.creation):
                record = table_requests.new_table(creation.id, host, request, self._shortest_turn)
                record.creation.CopyFrom(creation)
                if request.start:
                    seating.start(record.table)
            return seating.check_visible(record, host.player_id)

        record = await self._seat(host.player_id, creation.id, create)
        if request.start:
            record = await self._with_game(record, call)
        return pb.CreateTableResponse(table=await self._absence.view(record, host.player_id))

    async def get_table(self, request: pb.GetTableRequest, call: Call) -> pb.GetTableResponse:
        stored = await self._tables.get(checked_id(request.table_id, "table_id"))
        record = seating.check_visible(stored, _viewer(call))
        return pb.GetTableResponse(table=await self._absence.view(record, _viewer(call)))

    async def list_tables(self, request: pb.ListTablesRequest, call: Call) -> pb.ListTablesResponse:
        owner = call.player.player_id if request.mine else None
        page = Page(request, self._settings, PAGE_POSITION if owner else RANKED_POSITION, owner or "")
        read = partial(self._tables.page, owner) if owner else self._public.page
        records, last = await read(page.size, page.after)
        # The index was read a moment before the tables, and the owner may have left one meanwhile.
        still_listed = (r for r in records if owner is None or seating.seat_of(r.table, owner) is not None)
        tables = [seating.view(record, _viewer(call)) for record in still_listed]
        return pb.ListTablesResponse(tables=tables, next_page_token=last and page.token_after(last))

    async def join_table(self, request: pb.JoinTableRequest, call: Call) -> pb.JoinTableResponse:
        player = person(call.player)
        code, table_id = plain_code(request.code), linked_table_id(request.code)
        if table_id:
            code = None
        elif request.code:
            table_id = await self._tables.id_by_code(code) if code else None
            await self._wrong_codes.spend(call.address, int(table_id is None))
            if table_id is None:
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
        record = await self._seat(player.player_id, table_id, join)
        return pb.JoinTableResponse(table=await self._absence.view(record, player.player_id))

    async def leave_table(self, request: pb.LeaveTableRequest, call: Call) -> pb.LeaveTableResponse:
        player_id = call.player.player_id

        def leave(record: TableRecord | None) -> TableRecord:
            if record is None:
                raise seating.table_not_found()
            seating.leave(record.table, player_id)
            return record

        await self._change(checked_id(request.table_id, "table_id"), leave)
        return pb.LeaveTableResponse()

    async def update_table(self, request: pb.UpdateTableRequest, call: Call) -> pb.UpdateTableResponse:
        update = partial(table_requests.update, request=request, shortest_turn=self._shortest_turn)
        return pb.UpdateTableResponse(table=await self._as_host(request, call, update))

    async def add_bot(self, request: pb.AddBotRequest, call: Call) -> pb.AddBotResponse:
        def add(record: TableRecord) -> None:
            seat = request.seat if request.HasField("seat") else None
            seating.add_bot(record.table, checked_level(request.level, "level"), seat)

        return pb.AddBotResponse(table=await self._as_host(request, call, add))

    async def clear_seat(self, request: pb.ClearSeatRequest, call: Call) -> pb.ClearSeatResponse:
        table = await self._as_host(
            request, call, lambda record: seating.clear_seat(record, request.seat, call.player.player_id)
        )
        return pb.ClearSeatResponse(table=table)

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

        record = await self._change(request.table_id, start)
        return pb.StartTableResponse(table=seating.view(await self._with_game(record, call), player_id))

    async def watch_table(self, request: pb.WatchTableRequest, call: Call[pb.WatchTableResponse]) -> None:
        table_id, viewer = checked_id(request.table_id, "table_id"), _viewer(call)
        record = seating.check_visible(await self._tables.get(table_id), viewer)
        with self._absence.watch(table_id, viewer) as next_change:
            while True:
                table = await self._absence.view(record, viewer)
                await call.send(pb.WatchTableResponse(table=table))
                if record.table.state in (pb.TABLE_STATE_STARTED, pb.TABLE_STATE_CLOSED):
                    return
                while (latest := await next_change(record, self._settings.heartbeat)) is record:
                    if await self._absence.view(record, viewer) != table:
                        break
                    await call.send(pb.WatchTableResponse())
                # The last to leave a private table may see it close.
                is_deserted = latest and not latest.table.host_player_id
                record = latest if latest and is_deserted else seating.check_visible(latest, viewer)

    async def rematch(self, request: pb.RematchRequest, call: Call) -> pb.RematchResponse:
        player = person(call.player)
        table_id = rematch_table_id(request.game_id)
        await self._count_table(player.player_id, table_id)
        ended = await self._ended_game(request.game_id, player.player_id)

        def accept(record: TableRecord | None) -> TableRecord:
            if record is None or record.table.state == pb.TABLE_STATE_CLOSED:
                record = table_requests.rematch_table(table_id, player, ended)
            seating.join(record, player)
            return record

        await self._absence.arrive(table_id, player.player_id)
        record = await self._seat(player.player_id, table_id, accept)
        record = await self._once_started(record, call.seconds_to_answer(_START_SECONDS) / 2)
        return pb.RematchResponse(table=await self._absence.view(record, player.player_id))

    async def _count_table(self, player_id: str, table_id: str) -> None:
        """Past the limit, a request for a table that exists is still answered: it may be a repeat."""
        try:
            await self._new_games.spend(player_id)
        except ApiError:
            if await self._tables.get(table_id) is None:
                raise

    async def _ended_game(self, game_id: str, player_id: str) -> GameSetup:
        commits = await self._logs.read(game_id)
        if not commits:
            raise game_not_found()
        game = fold(commits)
        if all(occupant.player_id != player_id for occupant in game.setup.seats):
            raise ApiError(ErrorReason.NOT_SEATED, "Only a game's own players may ask for a rematch")
        if not game.state.ended:
            raise ApiError(ErrorReason.GAME_NOT_OVER, "A rematch is possible only once the game has ended")
        return game.setup

    async def _as_host(
        self,
        request: pb.UpdateTableRequest | pb.AddBotRequest | pb.ClearSeatRequest,
        call: Call,
        edit: Callable[[TableRecord], None],
    ) -> pb.Table:
        """Make a host's change to an open table, once for each request id."""
        player_id = call.player.player_id
        asked = request_digest(player_id, request)
        away = await self._absence.away_for_rights(checked_id(request.table_id, "table_id"), player_id)

        def decide(record: TableRecord | None) -> TableRecord:
            record = seating.check_visible(record, player_id)
            if not any(repeats(asked, earlier) for earlier in record.requests):
                seating.check_host(record.table, player_id, away)
                seating.check_open(record.table)
                edit(record)
                if request.request_id:
                    record.requests.append(asked)
                    del record.requests[:-_REQUESTS_REMEMBERED]
            return record

        record = await self._change(request.table_id, decide)
        return await self._absence.view(record, player_id)

    async def _seat(self, player_id: str, table_id: str, decide: _Decide) -> TableRecord:
        """A change that seats a player. One who has too many games may only keep a seat that they have."""
        refusal = await self._open_games.refusal(player_id)

        def within_limit(record: TableRecord | None) -> TableRecord:
            before = copy(record)
            if (after := decide(record)) != before and refusal:
                raise refusal
            return after

        return await self._change(table_id, within_limit)

    async def _change(self, table_id: str, decide: _Decide) -> TableRecord:
        """Store what `decide` makes of a table. If that starts it, the same step asks for its game."""

        def revise(record: TableRecord | None) -> TableRecord:
            before = copy(record) or TableRecord()
            if (after := decide(record)) != before:
                after.table.revision = before.table.revision + 1
                seating.set_default_clock(after, self._settings.match_turn_seconds)
            return after

        while True:
            try:
                return cast(TableRecord, await self._tables.change(table_id, revise, seating.match_of))
            except IndexFull as error:
                if not is_code_taken(error):  # If it is, deciding again draws another.
                    message = (
                        f"Leave a table first: you may sit at {self._settings.tables_per_player} at most"
                    )
                    raise ApiError(ErrorReason.TOO_MANY_TABLES, message) from None

    async def _once_started(self, record: TableRecord, seconds: float) -> TableRecord:
        """A starting table as it stands once its game exists, or when the time is up."""
        if record.table.state == pb.TABLE_STATE_STARTING:
            with self._tables.watch(record.table.table_id) as next_change:
                record = await next_change(record, seconds) or record
        if record.game_not_created:
            raise game_not_created()
        return record

    async def _with_game(self, record: TableRecord, call: Call) -> TableRecord:
        record = await self._once_started(record, call.seconds_to_answer(_START_SECONDS) * 0.8)
        if record.table.state != pb.TABLE_STATE_STARTED:
            message = "The table has started, but its game has yet to be created: send the request again"
            raise ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=0.1)
        return record

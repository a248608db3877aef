"""The calls about tables."""

import secrets
from collections.abc import Callable
from time import monotonic

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import fold
from femhundre_services.lobby import seating, table_requests
from femhundre_services.lobby.digests import digest, repeats, request_digest
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.lobby.occupants import checked_level, person
from femhundre_services.lobby.tables import Tables
from femhundre_services.lobby.watches import Watches
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError, game_not_found, invalid
from femhundre_services.runtime.fields import checked_game_id, checked_page_size
from femhundre_services.runtime.process import Process
from femhundre_services.store.games import GameLogs
from femhundre_services.store.keys import GAME_ID

_REQUESTS_REMEMBERED = 16
_START_SECONDS = 4.0


def _checked_id(table_id: str) -> str:
    if not GAME_ID.fullmatch(table_id):
        raise invalid("table_id must be 32 hexadecimal digits in lower case")
    return table_id


def _new_game_id() -> str:
    return secrets.token_hex(16)


def _viewer(call: Call) -> str:
    return call.caller.player_id if call.caller else ""


class TableCalls:
    def __init__(
        self,
        process: Process,
        tables: Tables,
        watches: Watches[TableRecord],
        logs: GameLogs,
        new_games: HourlyLimit,
    ) -> None:
        self._settings = process.settings
        self._tables = tables
        self._watches = watches
        self._logs = logs
        self._new_games = new_games
        self._wrong_codes = HourlyLimit(
            process.store, "wrong codes", process.settings.wrong_codes_per_address
        )

    async def create_table(self, request: pb.CreateTableRequest, call: Call) -> pb.CreateTableResponse:
        host = person(call.player)
        creation = request_digest(host.player_id, request)
        await self._count_table(host.player_id, creation.id)

        def create(record: TableRecord | None) -> TableRecord:
            if record is None or not repeats(creation, record.creation):
                record = table_requests.new_table(
                    creation.id, host, request, self._settings.shortest_turn_seconds
                )
                record.creation.CopyFrom(creation)
                if request.start:
                    seating.start(record.table, _new_game_id())
            return seating.visible(record, host.player_id)

        record = await self._tables.change(creation.id, create)
        if request.start:
            record = await self._with_game(record, call)
        return pb.CreateTableResponse(table=seating.shown(record, host.player_id))

    async def get_table(self, request: pb.GetTableRequest, call: Call) -> pb.GetTableResponse:
        record = seating.visible(await self._tables.records.get(_checked_id(request.table_id)), _viewer(call))
        return pb.GetTableResponse(table=seating.shown(record, _viewer(call)))

    async def list_tables(self, request: pb.ListTablesRequest, call: Call) -> pb.ListTablesResponse:
        owner = call.player.player_id if request.mine else None
        size = checked_page_size(request.page_size, self._settings)
        records, token = await self._tables.page(owner, size, request.page_token)
        # The index was read a moment before the tables, and the owner may have left one meanwhile.
        still_listed = (r for r in records if owner is None or seating.seat_of(r.table, owner) is not None)
        tables = [seating.shown(record, _viewer(call)) for record in still_listed]
        return pb.ListTablesResponse(tables=tables, next_page_token=token)

    async def join_table(self, request: pb.JoinTableRequest, call: Call) -> pb.JoinTableResponse:
        player = person(call.player)
        if request.code:
            table_id = await self._tables.id_by_code(request.code)
            await self._wrong_codes.spend(call.address, int(table_id is None))
            if table_id is None:
                raise seating.table_not_found()
        elif request.table_id:
            table_id = _checked_id(request.table_id)
        else:
            raise invalid("Set either table_id or code")

        def join(record: TableRecord | None) -> TableRecord:
            if record is None or not request.code:
                record = seating.visible(record, player.player_id)
            seating.join(record, player, _new_game_id())
            return record

        record = await self._tables.change(table_id, join)
        return pb.JoinTableResponse(table=seating.shown(record, player.player_id))

    async def leave_table(self, request: pb.LeaveTableRequest, call: Call) -> pb.LeaveTableResponse:
        player_id = call.player.player_id

        def leave(record: TableRecord | None) -> TableRecord:
            if record is None:
                raise seating.table_not_found()
            seating.leave(record.table, player_id)
            return record

        await self._tables.change(_checked_id(request.table_id), leave)
        return pb.LeaveTableResponse()

    async def update_table(self, request: pb.UpdateTableRequest, call: Call) -> pb.UpdateTableResponse:
        def update(record: TableRecord) -> None:
            table_requests.update(record, request, self._settings.shortest_turn_seconds)

        return pb.UpdateTableResponse(table=await self._as_host(request, call, update))

    async def add_bot(self, request: pb.AddBotRequest, call: Call) -> pb.AddBotResponse:
        def add(record: TableRecord) -> None:
            seat = request.seat if request.HasField("seat") else None
            seating.add_bot(record.table, checked_level(request.level, "level"), seat)

        return pb.AddBotResponse(table=await self._as_host(request, call, add))

    async def clear_seat(self, request: pb.ClearSeatRequest, call: Call) -> pb.ClearSeatResponse:
        table = await self._as_host(request, call, lambda record: seating.clear_seat(record, request.seat))
        return pb.ClearSeatResponse(table=table)

    async def start_table(self, request: pb.StartTableRequest, call: Call) -> pb.StartTableResponse:
        player_id = call.player.player_id

        def start(record: TableRecord | None) -> TableRecord:
            record = seating.visible(record, player_id)
            seating.check_host(record.table, player_id)
            if not seating.has_started(record.table):
                seating.check_open(record.table)
                if request.fill_with:
                    seating.fill(record.table, checked_level(request.fill_with, "fill_with"))
                seating.start(record.table, _new_game_id())
            return record

        record = await self._tables.change(_checked_id(request.table_id), start)
        return pb.StartTableResponse(table=seating.shown(await self._with_game(record, call), player_id))

    async def watch_table(self, request: pb.WatchTableRequest, call: Call) -> None:
        table_id, viewer = _checked_id(request.table_id), _viewer(call)
        record = seating.visible(await self._tables.records.get(table_id), viewer)
        with self._watches.watch(table_id) as watch:
            while True:
                await call.send(pb.WatchTableResponse(table=seating.shown(record, viewer)))
                if record.table.state in (pb.TABLE_STATE_STARTED, pb.TABLE_STATE_CLOSED):
                    return
                latest: TableRecord | None = record
                while latest == record:
                    if await watch.changed(self._settings.heartbeat):
                        latest = self._tables.records.parse(watch.stored)
                    else:
                        await call.send(pb.WatchTableResponse())
                # The last to leave a private table may see it close.
                has_closed = latest is not None and latest.table.state == pb.TABLE_STATE_CLOSED
                record = latest if latest and has_closed else seating.visible(latest, viewer)

    async def rematch(self, request: pb.RematchRequest, call: Call) -> pb.RematchResponse:
        player = person(call.player)
        table_id = digest(f"rematch of {checked_game_id(request.game_id)}")
        await self._count_table(player.player_id, table_id)
        ended = await self._ended_game(request.game_id, player.player_id)

        def accept(record: TableRecord | None) -> TableRecord:
            if record is None or record.table.state == pb.TABLE_STATE_CLOSED:
                record = table_requests.rematch_table(table_id, player, ended)
            seating.join(record, player, _new_game_id())
            return record

        record = await self._tables.change(table_id, accept)
        record = await self._once_started(record, call.seconds_to_answer(_START_SECONDS) / 2)
        return pb.RematchResponse(table=seating.shown(record, player.player_id))

    async def _count_table(self, player_id: str, table_id: str) -> None:
        """Past the limit, a request for a table that exists is still answered: it may be a repeat."""
        try:
            await self._new_games.spend(player_id)
        except ApiError:
            if await self._tables.records.get(table_id) is None:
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

        def decide(record: TableRecord | None) -> TableRecord:
            record = seating.visible(record, player_id)
            if not any(repeats(asked, earlier) for earlier in record.requests):
                seating.check_host(record.table, player_id)
                seating.check_open(record.table)
                edit(record)
                if request.request_id:
                    record.requests.append(asked)
                    del record.requests[:-_REQUESTS_REMEMBERED]
            return record

        return seating.shown(await self._tables.change(_checked_id(request.table_id), decide), player_id)

    async def _once_started(self, record: TableRecord, seconds: float) -> TableRecord:
        """A starting table as it stands once its game exists, or when the time is up."""
        if record.table.state == pb.TABLE_STATE_STARTING:
            until = monotonic() + seconds
            with self._watches.watch(record.table.table_id) as watch:
                while record.table.state == pb.TABLE_STATE_STARTING and await watch.changed(
                    until - monotonic()
                ):
                    record = self._tables.records.parse(watch.stored) or record
        return record

    async def _with_game(self, record: TableRecord, call: Call) -> TableRecord:
        record = await self._once_started(record, call.seconds_to_answer(_START_SECONDS) * 0.8)
        if record.table.state != pb.TABLE_STATE_STARTED:
            message = "The table has started, but its game has yet to be created: send the request again"
            raise ApiError(ErrorReason.STORE_UNAVAILABLE, message, retry_after=0.1)
        return record

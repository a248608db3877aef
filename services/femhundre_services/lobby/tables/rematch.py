"""A rematch is a table to which the players of an ended game are invited."""

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.log_pb2 import Commit
from femhundre_log.table.game import Game, fold
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.tables import seating, setting_up
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.calls import START_SECONDS, TableCalls
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.receipts import Receipt, digest
from femhundre_services.store.shared.blocks import Blocks


def rematch_table_id(game_id: str) -> str:
    """The same for all who ask, so that they meet at one table."""
    return digest("rematch of " + checked_id(game_id, "game_id"))


class RematchCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._tables, self._absence = process.one(TableRecords), process.one(Absence)

    @rpc(Access.PLAYER)
    async def rematch(self, request: pb.RematchRequest, call: Call) -> pb.RematchResponse:
        player, table_id, tables = (
            person(call.player),
            rematch_table_id(request.game_id),
            self.process.one(TableCalls),
        )
        await tables.count_table(player.player_id, table_id)
        game = _own_game(await self.process.logs.read(request.game_id), player.player_id)
        if not game.state.ended:
            raise ApiError(ErrorReason.GAME_NOT_OVER, "A rematch is possible only once the game has ended")
        players = [occupant.player_id for occupant in game.setup.seats]
        blockers = await Blocks(self.store).blockers_of(player.player_id, players)

        def accept(record: TableRecord | None) -> TableRecord:
            if record is None or record.table.state == pb.TABLE_STATE_CLOSED:
                record = setting_up.rematch_table(table_id, player, game.setup)
                for player_id in blockers:
                    seating.leave(record, player_id)
            seating.join(record, player)
            return record

        await self._absence.arrive(table_id, player.player_id)
        record = await tables.seat(player.player_id, table_id, accept, Receipt.of(call, request))
        record = await tables.once_started(record, call.seconds_to_answer(START_SECONDS) / 2)
        return pb.RematchResponse(table=await self._absence.view(record, player.player_id))

    @rpc(Access.PLAYER)
    async def watch_rematch(
        self, request: pb.WatchRematchRequest, call: Call[pb.WatchRematchResponse]
    ) -> None:
        table_id, viewer = rematch_table_id(request.game_id), call.player.player_id
        game = _own_game(await self.process.logs.page(request.game_id, count=1), viewer)
        players = [occupant.player_id for occupant in game.setup.seats]
        record = await self._tables.get(table_id)
        # Whoever waits on the final score is not away from the rematch's table.
        with self._absence.watch(table_id, viewer) as next_change:
            while True:
                offer = _offer(seating.view(record, viewer), players, viewer) if record else pb.RematchOffer()
                await call.send(pb.WatchRematchResponse(offer=offer))
                if offer.started:
                    return
                while (latest := await next_change(record, self.settings.heartbeat)) is record:
                    await call.send(pb.WatchRematchResponse())
                record = latest


def _own_game(commits: list[Commit], player_id: str) -> Game:
    if not commits:
        raise game_not_found()
    game = fold(commits)
    if all(occupant.player_id != player_id for occupant in game.setup.seats):
        raise ApiError(ErrorReason.NOT_SEATED, "Only a game's own players may ask for or see its rematch")
    return game


def _offer(table: pb.Table, players: list[str], viewer: str) -> pb.RematchOffer:
    if table.state == pb.TABLE_STATE_CLOSED:
        return pb.RematchOffer()
    offer = pb.RematchOffer(
        table_id=table.table_id,
        answers=[_answer(table, player_id) for player_id in players],
        started=table.state == pb.TABLE_STATE_STARTED,
    )
    if table.host_player_id in players:
        offer.host_seat = players.index(table.host_player_id)
    if seating.seat_of(table, viewer) is not None:  # Whoever knows a game's id may watch it.
        offer.game_id = table.game_id
    return offer


def _answer(table: pb.Table, player_id: str) -> pb.RematchAnswer.ValueType:
    if not player_id:
        return pb.REMATCH_ANSWER_UNSPECIFIED
    if (seat := seating.seat_of(table, player_id)) is None:
        is_removed = player_id in table.removed_player_ids
        return pb.REMATCH_ANSWER_REMOVED if is_removed else pb.REMATCH_ANSWER_DECLINED
    return pb.REMATCH_ANSWER_PENDING if table.seats[seat].invited else pb.REMATCH_ANSWER_ACCEPTED

"""Shows the players of an ended game the rematch that one of them has asked for."""

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_log.table.game import fold
from femhundre_services.lobby.digests import digest
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.runtime.errors import ApiError, game_not_found
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.store.shared.games import GameLogs


def rematch_table_id(game_id: str) -> str:
    """The same for all who ask, so that they meet at one table."""
    return digest("rematch of " + checked_id(game_id, "game_id"))


class RematchWatch:
    def __init__(self, tables: Tables, logs: GameLogs, absence: Absence, heartbeat: float) -> None:
        self._tables, self._logs, self._heartbeat = tables, logs, heartbeat
        self._absence = absence

    async def watch_rematch(
        self, request: pb.WatchRematchRequest, call: Call[pb.WatchRematchResponse]
    ) -> None:
        table_id, viewer = rematch_table_id(request.game_id), call.player.player_id
        if not (opening := await self._logs.page(request.game_id, count=1)):
            raise game_not_found()
        players = [occupant.player_id for occupant in fold(opening).setup.seats]
        if viewer not in players:
            raise ApiError(ErrorReason.NOT_SEATED, "Only a game's own players may see its rematch")
        record = await self._tables.get(table_id)
        # Whoever waits on the final score is not away from the rematch's table.
        with self._absence.watch(table_id, viewer) as next_change:
            while True:
                offer = _offer(seating.view(record, viewer), players, viewer) if record else pb.RematchOffer()
                await call.send(pb.WatchRematchResponse(offer=offer))
                if offer.started:
                    return
                while (latest := await next_change(record, self._heartbeat)) is record:
                    await call.send(pb.WatchRematchResponse())
                record = latest


def _offer(table: pb.Table, players: list[str], viewer: str) -> pb.RematchOffer:
    if table.state == pb.TABLE_STATE_CLOSED:
        return pb.RematchOffer()
    offer = pb.RematchOffer(
        table_id=table.table_id,
        answers=[_answer(table, player_id) for player_id in players],
        started=table.state == pb.TABLE_STATE_STARTED,
    )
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

"""A challenge is a private table with a seat kept for one player, who may have blocked the challenger."""

from femhundre.v1 import challenge_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, ErrorReason
from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, CreateTableRequest, TableSeat
from femhundre_engine.rules import MAX_SEATS
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.tables import seating, setting_up
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.calls import TableCalls
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.errors import ApiError, invalid, out_of_range, player_not_found
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.receipts import Receipt, repeats
from femhundre_services.store.shared.blocks import Blocks, without

MOST_BLOCKS = 500
TO_ONE_PLAYER_HOURLY = 10


class ChallengeCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._tables, self._blocks = process.one(TableRecords), Blocks(process.store)

    @rpc(Access.PLAYER)
    async def challenge(self, request: pb.ChallengeRequest, call: Call) -> pb.ChallengeResponse:
        host_id, creation = call.player.player_id, Receipt.of(call, request).stored
        record = await self._tables.get(creation.id)
        if record is None or not repeats(creation, record.creation):
            other = await self._other(request.player_id, call)
            new = self._new_table(creation.id, call.player, other, request)
            new.creation.CopyFrom(creation)
            await self._count(host_id, other.player_id)
            if other.account.HasField("ban") or host_id in await self._blocks.blocked_by(other.player_id):
                raise seating.cannot_be_challenged()
            record = await self.process.one(TableCalls).seat(host_id, creation.id, lambda made: made or new)
            # A block that came meanwhile may have looked for this table too early.
            if host_id in await self._blocks.blocked_by(other.player_id):
                await self._decline_offers(other.player_id, host_id)
        record = seating.check_visible(record, host_id)
        return pb.ChallengeResponse(table=await self.process.one(Absence).view(record, host_id))

    @rpc(Access.PLAYER)
    async def set_block(self, request: pb.SetBlockRequest, call: Call) -> pb.SetBlockResponse:
        player_id, other_id = call.player.player_id, checked_id(request.player_id, "player_id")

        def block(record: pb.BlocksRecord | None) -> pb.BlocksRecord:
            record = record or pb.BlocksRecord(player_id=player_id)
            if other_id not in record.blocked_ids:
                if len(record.blocked_ids) >= MOST_BLOCKS:
                    message = f"Unblock a player first: you may block {MOST_BLOCKS} at most"
                    raise ApiError(ErrorReason.TOO_MANY_BLOCKS, message)
                record.blocked_ids.append(other_id)
                record.revision += 1
            return record

        if request.blocked:
            await self._other(other_id, call)
            await self._blocks.change(player_id, block)
            await self._decline_offers(player_id, other_id)
        else:
            await self._blocks.change(player_id, lambda record: without(record, [other_id]))
        return pb.SetBlockResponse()

    @rpc(Access.PLAYER, costly=True)
    async def get_blocks(self, request: pb.GetBlocksRequest, call: Call) -> pb.GetBlocksResponse:
        blocked = await self.process.players.get_many(await self._blocks.blocked_by(call.player.player_id))
        return pb.GetBlocksResponse(players=map(person, filter(None, reversed(blocked))))

    async def _other(self, player_id: str, call: Call) -> PlayerRecord:
        if checked_id(player_id, "player_id") == call.player.player_id:
            raise invalid("player_id", FIELD_NOT_ALLOWED, "player_id is your own: name another player")
        if (other := await self.process.players.get(player_id)) is None or other.account.erased:
            raise player_not_found()
        return other

    def _new_table(
        self, table_id: str, host: PlayerRecord, other: PlayerRecord, request: pb.ChallengeRequest
    ) -> TableRecord:
        if len(request.bots) > (most := max((request.seats or MAX_SEATS) - 2, 0)):
            raise out_of_range("bots", 0, most, "bots must leave a seat for each of the two players")
        asked = CreateTableRequest(
            seats=request.seats or len(request.bots) + 2,
            rules=request.rules,
            turn_seconds=request.turn_seconds if request.HasField("turn_seconds") else None,
            bots=request.bots,
            no_hints=request.no_hints,
            private=True,
        )
        record = setting_up.new_table(table_id, person(host), asked, self.settings.shortest_turn_seconds)
        record.table.seats[-1].CopyFrom(TableSeat(occupant=person(other), invited=True))
        record.challenger_id = host.player_id
        return record

    async def _count(self, host_id: str, other_id: str) -> None:
        """Refused challenges count too, so that the limits do not give a block away."""
        await HourlyLimit(self.store, "challenges", self.settings.challenges_per_player).spend(host_id)
        to_one = HourlyLimit(self.store, "challenges to one player", TO_ONE_PLAYER_HOURLY)
        await to_one.spend(f"{host_id} {other_id}")

    async def _decline_offers(self, player_id: str, from_id: str) -> None:
        def decline(record: TableRecord | None) -> TableRecord | None:
            if record and from_id in (record.table.host_player_id, record.challenger_id):
                table = record.table
                if table.state == TABLE_STATE_OPEN and player_id in seating.invited_ids(table):
                    seating.leave(record, player_id)
            return record

        await self._tables.revise_all_of(player_id, decline)

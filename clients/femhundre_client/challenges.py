"""The lobby's calls for finding a player, challenging them, and blocking their challenges."""

from collections.abc import AsyncGenerator, Iterable

from femhundre.v1 import challenge_pb2 as pb
from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.table_pb2 import Table
from femhundre_engine import Rules

from .connection import Caller
from .fields import bot_level, house_rules, new_request_id


class Challenges:
    """`client.challenges`. A challenge is a table: `tables.join` accepts it and `tables.leave` declines."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._stub = caller.connection.lobby

    def find_players(self, query: str, *, page_size: int = 0) -> AsyncGenerator[Occupant, None]:
        """The other players whose names hold some text, by name."""
        request = pb.FindPlayersRequest(query=query, page_size=page_size)
        return self._caller.pages(self._stub.FindPlayers, request, lambda page: page.players)

    async def send(
        self,
        player_id: str,
        *,
        seats: int = 0,
        bots: Iterable[str] = (),
        rules: Rules | None = None,
        turn_seconds: int | None = None,
        no_hints: bool = False,
    ) -> Table:
        """Make a private table with a seat kept for a player. It starts by itself once it is full."""
        request = pb.ChallengeRequest(
            player_id=player_id,
            seats=seats,
            bots=[bot_level(name) for name in bots],
            rules=house_rules(rules),
            turn_seconds=turn_seconds,
            no_hints=no_hints,
            request_id=new_request_id(),
        )
        return (await self._caller.call(self._stub.Challenge, request)).table

    async def block(self, player_id: str) -> None:
        """Decline a player's challenges and offers of a rematch, now and from now on. They are not told."""
        await self._caller.call(self._stub.SetBlock, pb.SetBlockRequest(player_id=player_id, blocked=True))

    async def unblock(self, player_id: str) -> None:
        """Lift a block, if there is one."""
        await self._caller.call(self._stub.SetBlock, pb.SetBlockRequest(player_id=player_id))

    async def blocked(self) -> list[Occupant]:
        """The players whom the caller has blocked, the latest first."""
        return (await self._caller.call(self._stub.GetBlocks, pb.GetBlocksRequest())).players[:]

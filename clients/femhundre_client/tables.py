"""The lobby's calls for tables, where players wait for a game to start."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

from grpc import StatusCode

from femhundre.v1 import table_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.table_pb2 import Table
from femhundre_engine import Rules

from .connection import Caller
from .errors import FemhundreError
from .fields import bot_level, house_rules, new_request_id
from .game import Game


class Tables:
    """`client.tables`. A bot's level is "easy", "steady" or "sharp"."""

    def __init__(self, link: Caller) -> None:
        self._caller = link
        self._stub = link.connection.lobby

    async def create(
        self,
        *,
        seats: int = 0,
        bots: Iterable[str] = (),
        rules: Rules | None = None,
        turn_seconds: int | None = None,
        private: bool = False,
        practice_seed: str = "",
        start: bool = False,
        no_hints: bool = False,
    ) -> Table:
        """Make a table as its host. With `start`, steady bots fill it and the answer holds `game_id`."""
        request = pb.CreateTableRequest(
            seats=seats,
            bots=[bot_level(name) for name in bots],
            rules=house_rules(rules),
            turn_seconds=turn_seconds,
            private=private,
            practice_seed=practice_seed,
            start=start,
            no_hints=no_hints,
            request_id=new_request_id(),
        )
        return (await self._caller.call(self._stub.CreateTable, request, waits=start)).table

    async def get(self, table_id: str) -> Table:
        """A public table, or a private one at which the caller sits."""
        return (await self._caller.call(self._stub.GetTable, pb.GetTableRequest(table_id=table_id))).table

    def list(self, *, mine: bool = False, page_size: int = 0) -> AsyncGenerator[Table, None]:
        """The open public tables, or those at which the caller sits or is invited."""
        request = pb.ListTablesRequest(mine=mine, page_size=page_size)
        return self._caller.pages(self._stub.ListTables, request, lambda page: page.tables)

    async def join(self, table_id: str | None = None, *, code: str | None = None) -> Table:
        """Take a seat: by the id of a public table or a challenge, or by a code or invite link as `code`."""
        if (table_id is None) == (code is None):
            raise ValueError("name a table by either its id or its code")
        request = pb.JoinTableRequest(code=code) if code else pb.JoinTableRequest(table_id=table_id or "")
        request.request_id = new_request_id()
        return (await self._caller.call(self._stub.JoinTable, request)).table

    async def leave(self, table_id: str) -> None:
        """Give up the seat. If the host leaves, the next player becomes the host."""
        request = pb.LeaveTableRequest(table_id=table_id, request_id=new_request_id())
        await self._caller.call(self._stub.LeaveTable, request)

    async def update(
        self,
        table_id: str,
        *,
        seats: int | None = None,
        rules: Rules | None = None,
        turn_seconds: int | None = None,
        no_hints: bool | None = None,
    ) -> Table:
        """As the host, change the settings that are given. The others stay as they are."""
        request = pb.UpdateTableRequest(
            table_id=table_id,
            seats=seats,
            rules=house_rules(rules),
            turn_seconds=turn_seconds,
            no_hints=no_hints,
            request_id=new_request_id(),
        )
        return (await self._caller.call(self._stub.UpdateTable, request)).table

    async def add_bot(self, table_id: str, level: str = "steady", *, seat: int | None = None) -> Table:
        """As the host, seat a bot: in the first free seat, or in a named one that is free or a bot's."""
        request = pb.AddBotRequest(
            table_id=table_id, level=bot_level(level), seat=seat, request_id=new_request_id()
        )
        return (await self._caller.call(self._stub.AddBot, request)).table

    async def clear_seat(self, table_id: str, seat: int) -> Table:
        """As the host, remove a bot or a player."""
        request = pb.ClearSeatRequest(table_id=table_id, seat=seat, request_id=new_request_id())
        return (await self._caller.call(self._stub.ClearSeat, request)).table

    async def start(self, table_id: str, *, fill_with: str | None = None) -> Game:
        """As the host, start the game, with bots of the level `fill_with` in any free seats."""
        request = pb.StartTableRequest(table_id=table_id)
        if fill_with:
            request.fill_with = bot_level(fill_with)
        started = await self._caller.call(self._stub.StartTable, request, waits=True)
        return Game(self._caller, started.table.game_id)

    async def watch(self, table_id: str) -> AsyncGenerator[Table, None]:
        """The table now and after each change, until it has started or closed."""
        request = pb.WatchTableRequest(table_id=table_id)
        last = None
        stream = self._caller.follow(lambda metadata: self._stub.WatchTable(request, metadata=metadata))
        async with aclosing(stream):
            async for message in stream:
                if message.HasField("table") and message.table != last:
                    last = message.table
                    yield last

    async def wait_for_game(self, table_id: str) -> Game:
        """Wait until the table starts. Fails with TABLE_NOT_OPEN if it closes instead."""
        async with aclosing(self.watch(table_id)) as changes:
            async for table in changes:
                if table.game_id:
                    return Game(self._caller, table.game_id)
        raise FemhundreError(
            StatusCode.FAILED_PRECONDITION, "the table has closed", ErrorReason.TABLE_NOT_OPEN
        )

"""One game, as the caller may see and play it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import grpc

from femhundre.v1 import game_pb2 as pb
from femhundre.v1.move_pb2 import Move
from femhundre.v1.scoring_pb2 import GetScoreboardRequest, Scoreboard, WatchScoreboardRequest
from femhundre.v1.table_pb2 import RematchRequest, Table
from femhundre.v1.view_pb2 import Cursor, Update, View

from .fields import AnyMove, moves_request, new_request_id
from .link import SERVER_WAIT, Link, Metadata, Request, Response
from .news import News, follow_game
from .seat import Seat


class Game:
    """From `client.game(game_id)`. A player in it sees it as their seat, anyone else as a spectator."""

    def __init__(self, link: Link, game_id: str) -> None:
        self._link = link
        self._stub = link.server.game
        self.id = game_id

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    async def view(
        self,
        *,
        version: int | None = None,
        seat: int | None = None,
        reveal: bool = False,
        spectate: bool = False,
    ) -> View:
        """The table, now or at a past version. Another `seat` and `reveal` are for games that have ended."""
        request = pb.GetViewRequest(
            game_id=self.id, version=version, seat=seat, reveal=reveal, spectate=spectate
        )
        return (await self._call(self._stub.GetView, request)).view

    async def move(
        self, *moves: AnyMove, expected_version: Cursor | int | None = None, request_id: str | None = None
    ) -> pb.MakeMovesResponse:
        """Make moves, all or none: in notation, as engine moves, or from `view.legal_moves`.

        The answer holds their `update` and the `view` after them. A cursor as `expected_version` also
        notices a history that a restore or a failover has replaced.
        """
        request = moves_request(self.id, moves, expected_version, request_id)
        request.include_view = True
        return await self._call(self._stub.MakeMoves, request)

    def watch(
        self, *, after: Cursor | None = None, spectate: bool = False, include_view: bool = True
    ) -> AsyncGenerator[News, None]:
        """Follow the game to its end, from its first event or from a cursor."""
        watch = pb.WatchGameRequest(
            game_id=self.id, after=after, spectate=spectate, include_view=include_view
        )
        return follow_game(self._link, watch, lambda metadata: self._stub.WatchGame(watch, metadata=metadata))

    def play(self, *, after: Cursor | None = None) -> Seat:
        """Watch and move on one stream, which is quicker than a call for each move. Use with `async with`."""
        return Seat(self._link, pb.WatchGameRequest(game_id=self.id, after=after, include_view=True))

    def updates(
        self, *, after: Cursor | None = None, spectate: bool = False, page_size: int = 0
    ) -> AsyncGenerator[Update, None]:
        """The log so far. Once the game has ended it hides nothing."""
        request = pb.ListEventsRequest(game_id=self.id, after=after, spectate=spectate, page_size=page_size)
        return self._link.pages(self._stub.ListEvents, request, lambda page: page.updates, game_id=self.id)

    async def download_log(self) -> str:
        """An ended game, as the file that `femhundre verify` and `femhundre replay` read."""
        request = pb.DownloadLogRequest(game_id=self.id)

        async def attempt(metadata: Metadata, timeout: float) -> str:
            pieces = self._stub.DownloadLog(request, metadata=metadata, timeout=timeout + SERVER_WAIT)
            return "".join([piece.text async for piece in pieces])

        return await self._link.persist(attempt, self.id)

    async def hint(self) -> Move:
        """What the sharp bot would do now, in an unrated game. Nothing is played."""
        request = pb.GetHintRequest(game_id=self.id)
        return (await self._link.call(self._stub.GetHint, request, game_id=self.id, waits=True)).move

    async def resign(self) -> None:
        """Give up for good: a bot plays on, and the seat ranks last."""
        await self._call(self._stub.Resign, pb.ResignRequest(game_id=self.id, request_id=new_request_id()))

    async def return_to_seat(self) -> None:
        """Take the seat back from the bot that stands in."""
        request = pb.ReturnToSeatRequest(game_id=self.id, request_id=new_request_id())
        await self._call(self._stub.ReturnToSeat, request)

    async def hand_seat_to_bot(self, seat: int) -> None:
        """In a game with no clock, let a bot stand in: for oneself, or as the host for anyone."""
        request = pb.HandSeatToBotRequest(game_id=self.id, seat=seat, request_id=new_request_id())
        await self._call(self._stub.HandSeatToBot, request)

    async def rematch(self) -> Table:
        """Ask for, or accept, another game with these seats and rules. It starts once all have asked."""
        request = RematchRequest(game_id=self.id)
        return (await self._link.call(self._link.server.lobby.Rematch, request, waits=True)).table

    async def scoreboard(self, *, min_version: int = 0) -> Scoreboard:
        """The scoring service's scores. `min_version` waits a few seconds for the game to get that far."""
        request = GetScoreboardRequest(game_id=self.id, min_version=min_version)
        method = self._link.server.scoring.GetScoreboard
        return (await self._link.call(method, request, waits=min_version > 0)).scoreboard

    async def watch_scoreboard(self, *, min_version: int = 0) -> AsyncGenerator[Scoreboard, None]:
        """The scoreboard now and after each round, up to the final one."""
        request = WatchScoreboardRequest(game_id=self.id, min_version=min_version)
        method = self._link.server.scoring.WatchScoreboard
        last = None
        stream = self._link.follow(lambda metadata: method(request, metadata=metadata), waits=min_version > 0)
        async with aclosing(stream):
            async for message in stream:
                if message.HasField("scoreboard") and message.scoreboard != last:
                    last = message.scoreboard
                    yield last

    async def _call(
        self, method: grpc.aio.UnaryUnaryMultiCallable[Request, Response], request: Request
    ) -> Response:
        return await self._link.call(method, request, game_id=self.id)

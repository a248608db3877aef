"""One game, as the caller may see and play it."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import grpc

from femhundre.v1 import game_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.move_pb2 import Move
from femhundre.v1.push_pb2 import NoteLookingRequest
from femhundre.v1.review_pb2 import Review, ReviewGameRequest
from femhundre.v1.scoring_pb2 import GetScoreboardRequest, Scoreboard, WatchScoreboardRequest
from femhundre.v1.table_pb2 import LeaveTableRequest, RematchOffer, RematchRequest, Table, WatchRematchRequest
from femhundre.v1.talk_pb2 import Phrase, Remark, SayRequest
from femhundre.v1.view_pb2 import Cursor, Update, View

from .connection import SERVER_WAIT, Caller, Metadata, Request, Response
from .errors import FemhundreError
from .fields import AnyMove, moves_request, new_request_id
from .seat import Seat
from .watching import News, follow_game


class Game:
    """From `client.game(game_id)`. A player in it sees it as their seat, anyone else as a spectator."""

    def __init__(self, link: Caller, game_id: str) -> None:
        self._caller = link
        self._stub = link.connection.game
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

        The answer holds their `update` and the `view` after them. Pass a cursor as `expected_version` to
        be refused also if a restore or a failover has replaced the game's history.
        """
        request = moves_request(self.id, moves, expected_version, request_id)
        request.include_view = True
        return await self._call(self._stub.MakeMoves, request)

    def watch(
        self,
        *,
        after: Cursor | None = None,
        spectate: bool = False,
        include_view: bool = True,
        company: bool = False,
    ) -> AsyncGenerator[News, None]:
        """Follow the game to its end, from its first event or from a cursor.

        With `company`, table talk and a change in who is away or may be replaced come at once, as news with
        no update or view. Otherwise they come with the next news.
        """
        watch = pb.WatchGameRequest(
            game_id=self.id, after=after, spectate=spectate, include_view=include_view
        )
        return follow_game(
            self._caller,
            watch,
            lambda metadata: self._stub.WatchGame(watch, metadata=metadata),
            company=company,
        )

    def play(self, *, after: Cursor | None = None, company: bool = False) -> Seat:
        """Watch and move on one stream, which is quicker than a call for each move. Use with `async with`."""
        return Seat(
            self._caller, pb.WatchGameRequest(game_id=self.id, after=after, include_view=True), company
        )

    def updates(
        self, *, after: Cursor | None = None, spectate: bool = False, page_size: int = 0
    ) -> AsyncGenerator[Update, None]:
        """The game's updates so far. Once the game has ended it hides nothing."""
        request = pb.ListEventsRequest(game_id=self.id, after=after, spectate=spectate, page_size=page_size)
        return self._caller.pages(self._stub.ListEvents, request, lambda page: page.updates, game_id=self.id)

    async def download_log(self) -> str:
        """An ended game, as the file that `femhundre verify` and `femhundre replay` read."""
        request = pb.DownloadLogRequest(game_id=self.id)

        async def attempt(metadata: Metadata, timeout: float) -> str:
            pieces = self._stub.DownloadLog(request, metadata=metadata, timeout=timeout + SERVER_WAIT)
            return "".join([piece.text async for piece in pieces])

        return await self._caller.with_retries(attempt, self.id)

    async def review(
        self, seat: int | None = None, *, on_progress: Callable[[int], object] | None = None
    ) -> Review:
        """A seat's costliest decisions, by default the caller's. `on_progress` gets a percentage."""
        request = ReviewGameRequest(game_id=self.id, seat=seat)
        stream = self._caller.follow(
            lambda metadata: self._stub.ReviewGame(request, metadata=metadata), game_id=self.id
        )
        async with aclosing(stream):
            async for message in stream:
                if on_progress:
                    on_progress(message.percent)
        return message.review

    async def hint(self) -> Move:
        """What the sharp bot would do now, in an unrated game. Nothing is played."""
        request = pb.GetHintRequest(game_id=self.id)
        return (await self._caller.call(self._stub.GetHint, request, game_id=self.id, waits=True)).move

    async def resign(self) -> None:
        """Leave the game permanently. The seat ranks last, and `view.if_resigned` says what else happens."""
        await self._call(self._stub.Resign, pb.ResignRequest(game_id=self.id, request_id=new_request_id()))

    async def claim_win(self) -> None:
        """End the game as its winner because all the others have left, when `view.may_claim_win` is true.

        With no clock that takes 24 hours, and `view.claim_time` says until when.
        """
        await self._call(
            self._stub.ClaimWin, pb.ClaimWinRequest(game_id=self.id, request_id=new_request_id())
        )

    async def return_to_seat(self) -> None:
        """Take the seat back from the bot that stands in."""
        await self._change_seat(self._stub.ReturnToSeat, pb.ReturnToSeatRequest(game_id=self.id))

    async def hand_seat_to_bot(self, seat: int) -> None:
        """In a game with no clock, let a bot stand in: for oneself, or for one of `News.replaceable_seats`.

        Those are the players who are away, or whose turn has lasted five minutes.
        """
        await self._change_seat(self._stub.HandSeatToBot, pb.HandSeatToBotRequest(game_id=self.id, seat=seat))

    async def _change_seat(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Any, Any],
        request: pb.ReturnToSeatRequest | pb.HandSeatToBotRequest,
    ) -> None:
        """Tie the request to the seat as it is now, so that a copy that arrives late changes nothing."""
        request.request_id = new_request_id()
        while True:
            request.seen_version = (await self.view()).cursor.version
            try:
                await self._call(method, request)
                return
            except FemhundreError as error:
                if error.reason != ErrorReason.VERSION_CONFLICT:
                    raise

    async def away_seats(self) -> list[int]:
        """The seats whose players have had no stream on the game, and made no call to it, for a minute."""
        response = await self._call(self._stub.GetView, pb.GetViewRequest(game_id=self.id))
        return list(response.presence.away_seats)

    async def say(self, words: Phrase.ValueType | str) -> Remark:
        """Say a set phrase, such as `Phrase.PHRASE_THANKS`, or in a private game any text."""
        request = SayRequest(game_id=self.id, request_id=new_request_id())
        if isinstance(words, str):
            request.text = words
        else:
            request.phrase = words
        return (await self._call(self._stub.Say, request)).remark

    async def remarks(self) -> list[Remark]:
        """The recent table talk, oldest first. A watch reports it as it is said."""
        return list((await self._call(self._stub.GetView, pb.GetViewRequest(game_id=self.id))).remarks)

    async def note_looking(self, screen_id: str, *, left: bool = False) -> float:
        """Hold back the player's notifications about this game. Gives the seconds until it is to be repeated.

        `screen_id` is any text that tells this screen from the player's others. The call is never retried.
        """
        request = NoteLookingRequest(game_id=self.id, screen_id=screen_id, left=left)
        once = replace(self._caller, patience=replace(self._caller.patience, overall=0))
        return (await once.call(self._stub.NoteLooking, request, game_id=self.id)).repeat_after_ms / 1000

    async def rematch(self) -> Table:
        """Ask for, or accept, another game with these seats and rules. It starts once all have asked."""
        request = RematchRequest(game_id=self.id, request_id=new_request_id())
        return (await self._caller.call(self._caller.connection.lobby.Rematch, request, waits=True)).table

    async def watch_rematch(self) -> AsyncGenerator[RematchOffer, None]:
        """The rematch now and after each answer, until it starts. Its fields are unset while nobody asks."""
        request, lobby = WatchRematchRequest(game_id=self.id), self._caller.connection.lobby
        last = None
        stream = self._caller.follow(lambda metadata: lobby.WatchRematch(request, metadata=metadata))
        async with aclosing(stream):
            async for message in stream:
                if message.HasField("offer") and message.offer != last:
                    last = message.offer
                    yield last

    async def decline_rematch(self) -> None:
        """Say no to a rematch, or withdraw from one. Does nothing unless one is on offer."""
        async with aclosing(self.watch_rematch()) as offers:
            offer = await anext(offers)
        if offer.table_id and not offer.started:
            request = LeaveTableRequest(table_id=offer.table_id, request_id=new_request_id())
            await self._caller.call(self._caller.connection.lobby.LeaveTable, request)

    async def scoreboard(self, *, min_version: int = 0) -> Scoreboard:
        """The scoring service's scores. `min_version` waits a few seconds for the game to get that far."""
        request = GetScoreboardRequest(game_id=self.id, min_version=min_version)
        method = self._caller.connection.scoring.GetScoreboard
        return (await self._caller.call(method, request, waits=min_version > 0)).scoreboard

    async def watch_scoreboard(self, *, min_version: int = 0) -> AsyncGenerator[Scoreboard, None]:
        """The scoreboard now and after each round, up to the final one."""
        request = WatchScoreboardRequest(game_id=self.id, min_version=min_version)
        method = self._caller.connection.scoring.WatchScoreboard
        last = None
        stream = self._caller.follow(
            lambda metadata: method(request, metadata=metadata), waits=min_version > 0
        )
        async with aclosing(stream):
            async for message in stream:
                if message.HasField("scoreboard") and message.scoreboard != last:
                    last = message.scoreboard
                    yield last

    async def _call(
        self, method: grpc.aio.UnaryUnaryMultiCallable[Request, Response], request: Request
    ) -> Response:
        return await self._caller.call(method, request, game_id=self.id)

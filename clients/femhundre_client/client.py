"""The entry point: a caller at a server."""

import copy
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Self

from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest

from femhundre.v1 import game_pb2, lobby_pb2, scoring_pb2
from femhundre.v1.result_pb2 import GameResult

from . import fields
from .errors import FemhundreError
from .game import Game
from .link import Connection, Link
from .retry import Patience
from .tables import Tables


class Client:
    """A connection to a server, and who is calling on it: a player if it has a token, else a spectator.

    Make it inside a running event loop, and close it with `async with` or `close`. `ca_file` implies `tls`.
    `on_retry` hears of each failure that is about to be retried, and may raise to give up instead.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: bool = False,
        ca_file: str | Path | None = None,
        patience: Patience | None = None,
        on_retry: Callable[[FemhundreError], object] | None = None,
    ) -> None:
        self._link = Link(Connection(address, tls, ca_file), token, patience or Patience(), on_retry)
        self._lobby = self._link.server.lobby
        self._scoring = self._link.server.scoring

    def __repr__(self) -> str:
        return f"<Client of {self._link.server.address}, {'signed in' if self.token else 'with no token'}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the connection, for every player who shares it."""
        await self._link.server.channel.close()

    async def ping(self, *, within: float = 3.0) -> None:
        """Fail soon if nothing answers at the address, where other calls would keep trying."""
        hasty = replace(self._link, token=None, patience=Patience(overall=within), on_retry=None)
        await hasty.call(self._link.server.health.Check, HealthCheckRequest())

    @property
    def token(self) -> str | None:
        """The player's secret. Keep it to come back as the same player: the server cannot show it again."""
        return self._link.token

    @property
    def tables(self) -> Tables:
        """The lobby's tables."""
        return Tables(self._link)

    def game(self, game_id: str) -> Game:
        """A game by its id. Nothing is sent until it is used."""
        return Game(self._link, game_id)

    async def sign_up(self, name: str) -> Self:
        """Create a player, and give a client for them that shares this one's connection."""
        request = lobby_pb2.CreatePlayerRequest(name=name, token=fields.new_token())
        created = await replace(self._link, token=None).call(self._lobby.CreatePlayer, request)
        return self.sign_in(created.token)

    def sign_in(self, token: str) -> Self:
        """Give a client for an existing player that shares this one's connection. Nothing is sent."""
        other = copy.copy(self)
        other._link = replace(self._link, token=token)
        return other

    async def player(self) -> lobby_pb2.Player:
        """The caller's id and name."""
        return (await self._link.call(self._lobby.GetPlayer, lobby_pb2.GetPlayerRequest())).player

    async def rename(self, name: str) -> lobby_pb2.Player:
        """Change the caller's name. Games that have started keep the old one."""
        request = lobby_pb2.RenamePlayerRequest(name=name)
        return (await self._link.call(self._lobby.RenamePlayer, request)).player

    async def replace_token(self, token: str | None = None) -> str:
        """End the old token everywhere, and carry on with a new one, which is returned.

        Choose and store `token` beforehand if a crash during the call must not lock the player out.
        """
        request = lobby_pb2.ReplaceTokenRequest(token=token or fields.new_token())
        async with self._link.replacing:
            # On a copy of the link, which does not wait for that lock.
            self._link.token = (await replace(self._link).call(self._lobby.ReplaceToken, request)).token
        return self._link.token

    async def find_match(
        self,
        *,
        sizes: Iterable[int] = (),
        pool: str = "",
        bots_after: float | None = None,
        bot_level: str = "steady",
        on_waiting: Callable[[lobby_pb2.Waiting], object] | None = None,
    ) -> Game:
        """Queue until matched. Bots may fill the table after `bots_after` seconds.

        Cancelling the task leaves the queue. After `cancel_ticket` this fails with the code CANCELLED.
        """
        request = lobby_pb2.FindMatchRequest(
            sizes=sizes,
            pool=pool,
            bot_level=fields.bot_level(bot_level),
            request_id=fields.new_request_id(),
        )
        if bots_after is not None:
            request.bots_after.FromMilliseconds(round(bots_after * 1000))
        ticket = self._link.follow(lambda metadata: self._lobby.FindMatch(request, metadata=metadata))
        async with aclosing(ticket):
            async for progress in ticket:
                if progress.HasField("matched"):
                    return self.game(progress.matched.game_id)
                if on_waiting and progress.HasField("waiting"):
                    on_waiting(progress.waiting)
        raise FemhundreError(StatusCode.CANCELLED, "the ticket was cancelled")

    async def cancel_ticket(self) -> bool:
        """Leave the queue, and tell whether a ticket was still waiting."""
        return (await self._link.call(self._lobby.CancelTicket, lobby_pb2.CancelTicketRequest())).cancelled

    def open_games(self, *, page_size: int = 0) -> AsyncGenerator[game_pb2.OpenGame, None]:
        """The caller's games that go on."""
        request = game_pb2.ListOpenGamesRequest(page_size=page_size)
        return self._link.pages(self._link.server.game.ListOpenGames, request, lambda page: page.games)

    def ended_games(self, player_id: str = "", *, page_size: int = 0) -> AsyncGenerator[GameResult, None]:
        """A player's results, newest first. With no id, the caller's."""
        request = scoring_pb2.ListPlayerGamesRequest(player_id=player_id, page_size=page_size)
        return self._link.pages(self._scoring.ListPlayerGames, request, lambda page: page.games)

    async def stats(self, player_id: str = "") -> scoring_pb2.PlayerStats:
        """A player's statistics and rating. With no id, the caller's."""
        request = scoring_pb2.GetPlayerStatsRequest(player_id=player_id)
        return (await self._link.call(self._scoring.GetPlayerStats, request)).stats

    def leaderboard(self, *, page_size: int = 0) -> AsyncGenerator[scoring_pb2.Standing, None]:
        """The rated players, best first."""
        request = scoring_pb2.ListLeaderboardRequest(page_size=page_size)
        return self._link.pages(self._scoring.ListLeaderboard, request, lambda page: page.standings)

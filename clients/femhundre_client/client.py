"""`Client`, the entry point: a connection to a server, used by one player or spectator."""

import copy
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from grpc import StatusCode, aio
from grpc_health.v1.health_pb2 import HealthCheckRequest

from femhundre.v1 import (
    account_pb2,
    activity_pb2,
    admin_pb2,
    erasure_pb2,
    feed_pb2,
    game_pb2,
    inbox_pb2,
    lobby_pb2,
    push_pb2,
    scoring_pb2,
    season_pb2,
)
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.result_pb2 import GameResult

from . import fields
from .admin import Admin
from .challenges import Challenges
from .connection import Caller, Connection
from .errors import FemhundreError
from .game import Game
from .pads import Pads
from .retry import Patience
from .tables import Tables
from .tournaments import Tournaments


class Client:
    """A connection to a server, and who is calling on it: a player if it has a token, else a spectator.

    Make it inside a running event loop, and close it with `async with` or `close`. `ca_file` implies `tls`.
    `on_retry` is called with each failure that is about to be retried, and may raise to give up instead.
    With `channel`, it calls on that channel of yours, and opens none to `address`.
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
        channel: aio.Channel | None = None,
    ) -> None:
        self._caller = Caller(
            Connection(address, tls, ca_file, channel), token, patience or Patience(), on_retry
        )
        self._lobby = self._caller.connection.lobby
        self._scoring = self._caller.connection.scoring

    def __repr__(self) -> str:
        return (
            f"<Client of {self._caller.connection.address}, {'signed in' if self.token else 'with no token'}>"
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the connection, for every player who shares it."""
        await self._caller.connection.channel.close()

    async def ping(self, *, within: float = 3.0) -> None:
        """Check that a server answers within a few seconds. Other calls keep retrying for longer."""
        impatient = replace(self._caller, token=None, patience=Patience(overall=within), on_retry=None)
        await impatient.call(self._caller.connection.health.Check, HealthCheckRequest())

    @property
    def token(self) -> str | None:
        """The player's secret. Keep it to come back as the same player: the server cannot show it again."""
        return self._caller.token

    @property
    def tables(self) -> Tables:
        """The lobby's tables."""
        return Tables(self._caller)

    @property
    def challenges(self) -> Challenges:
        """Finding, challenging and blocking other players."""
        return Challenges(self._caller)

    @property
    def tournaments(self) -> Tournaments:
        """Entering, following and running tournaments."""
        return Tournaments(self._caller)

    @property
    def pads(self) -> Pads:
        """Score pads, for games with real cards."""
        return Pads(self._caller)

    @property
    def admin(self) -> Admin:
        """What an admin may do."""
        return Admin(self._caller)

    def game(self, game_id: str) -> Game:
        """A game by its id. Nothing is sent until it is used."""
        return Game(self._caller, game_id)

    async def sign_up(
        self, name: str, *, invitation: str = "", bot: bool = False, device_name: str = ""
    ) -> Self:
        """Create a player, and return a client for them that shares this one's connection.

        A members-only server needs an `invitation`. With `bot`, the player is marked as in `mark_as_bot`.
        """
        request = lobby_pb2.CreatePlayerRequest(
            name=name,
            token=fields.new_token(),
            invitation=invitation,
            bot_player=bot,
            device_name=device_name,
        )
        created = await self._stranger().call(self._lobby.CreatePlayer, request)
        return self.sign_in(created.token)

    async def sign_in_with_password(self, user_name: str, password: str, *, device_name: str = "") -> Self:
        """Like `sign_in`, as a new device with a token of its own."""
        credentials = account_pb2.Credentials(user_name=user_name, password=password)
        return await self._sign_in(lobby_pb2.SignInRequest(credentials=credentials, device_name=device_name))

    async def sign_in_with_link(self, link: str, *, device_name: str = "") -> Self:
        """Like `sign_in_with_password`, with a link from the organiser or from `own_link`. It works once."""
        return await self._sign_in(lobby_pb2.SignInRequest(link=link, device_name=device_name))

    async def _sign_in(self, request: lobby_pb2.SignInRequest) -> Self:
        request.token = fields.new_token()
        return self.sign_in((await self._stranger().call(self._lobby.SignIn, request, waits=True)).token)

    def _stranger(self) -> Caller:
        return Caller(self._caller.connection, None, self._caller.patience, self._caller.on_retry)

    def sign_in(self, token: str) -> Self:
        """Return a client for an existing player that shares this one's connection. Nothing is sent."""
        other = copy.copy(self)
        other._caller = replace(self._caller, token=token, offered_tokens=())
        return other

    async def player(self) -> lobby_pb2.Player:
        """The caller's id and name."""
        return (await self._caller.call(self._lobby.GetPlayer, lobby_pb2.GetPlayerRequest())).player

    async def rename(self, name: str) -> lobby_pb2.Player:
        """Change the caller's name. Games that have started keep the old one."""
        request = lobby_pb2.RenamePlayerRequest(name=name, request_id=fields.new_request_id())
        return (await self._caller.call(self._lobby.RenamePlayer, request)).player

    async def replace_token(self, token: str | None = None) -> str:
        """Sign out all other devices, and continue with a new token, which is returned.

        If the answer is lost, this client's next call finds out which token holds. Choose and store `token`
        beforehand if a crash during the call must not lock the player out.
        """
        caller, request = self._caller, lobby_pb2.ReplaceTokenRequest(token=token or fields.new_token())
        async with caller.token_lock:
            # A copy of the caller has its own lock, so this call cannot deadlock on the one held here.
            sender = replace(caller)
            caller.offered_tokens += (request.token,)
            try:
                replaced = await sender.call(self._lobby.ReplaceToken, request)
            except FemhundreError as error:
                if error.reason in (ErrorReason.TOKEN_TAKEN, ErrorReason.INVALID_REQUEST):
                    caller.offered_tokens = caller.offered_tokens[:-1]
                raise
            caller.token, caller.offered_tokens = replaced.token, ()
        return replaced.token

    async def account(self) -> account_pb2.Account:
        """The caller's user name, role, devices and pending sign-in link."""
        return (await self._caller.call(self._lobby.GetAccount, account_pb2.GetAccountRequest())).account

    async def own_link(self, *, page_url: str = "") -> admin_pb2.SecretLink:
        """A link that signs in one more device within ten minutes. That device is limited."""
        request = lobby_pb2.CreateOwnLinkRequest(page_url=page_url)
        return (await self._caller.call(self._lobby.CreateOwnLink, request)).link

    async def is_revoked(self, token: str) -> bool:
        """Whether a token is ended for good. One that this server has never seen is not."""
        request = lobby_pb2.CheckTokenRequest(token=token)
        return (await self._stranger().call(self._lobby.CheckToken, request)).revoked

    async def is_erased(self, token: str) -> bool:
        """Whether a token's player has been erased, so that no sign-in can bring them back."""
        request = lobby_pb2.CheckTokenRequest(token=token)
        return (await self._stranger().call(self._lobby.CheckToken, request)).erased

    async def check_invitation(self, invitation: str) -> None:
        """Fail as `sign_up` would if the invitation does not work. It is not used up."""
        request = lobby_pb2.CheckLinkRequest(invitation=invitation)
        if problem := (await self._stranger().call(self._lobby.CheckLink, request)).problem:
            raise FemhundreError(StatusCode.PERMISSION_DENIED, problem, ErrorReason.INVITATION_INVALID)

    async def set_password(
        self, user_name: str, password: str, *, current_password: str = ""
    ) -> account_pb2.Account:
        """Set or change the user name and password, and end pending sign-in links. An easy one is refused.

        A change signs the other devices out. It needs the current one, except after the organiser's link.
        """
        request = account_pb2.SetPasswordRequest(
            user_name=user_name, password=password, current_password=current_password
        )
        return (await self._caller.call(self._lobby.SetPassword, request, waits=True)).account

    async def sign_out_device(self, device_id: str) -> None:
        """Revoke the token of one of the devices that `account` lists, which may be this one."""
        is_own = any(each.current and each.device_id == device_id for each in (await self.account()).devices)
        try:
            await self._caller.call(
                self._lobby.SignOutDevice, account_pb2.SignOutDeviceRequest(device_id=device_id)
            )
        except FemhundreError as error:
            # That is the answer to a retry, once the first attempt has signed this device out.
            if not (is_own and error.reason == ErrorReason.TOKEN_INVALID):
                raise

    async def download_account(self) -> str:
        """All that the server keeps about the caller, as the text of one JSON object."""
        return await self._caller.download(self._lobby.DownloadAccount, erasure_pb2.DownloadAccountRequest())

    async def erase_account(self, player_id: str, *, current_password: str = "") -> bool:
        """Erase the caller for good, and resign their games. `player_id` must be their own, as a safeguard.

        Returns whether the names are gone yet. The server goes on by itself: repeat it to find out.
        """
        request = erasure_pb2.EraseAccountRequest(player_id=player_id, current_password=current_password)
        return (await self._caller.call(self._lobby.EraseAccount, request, waits=True)).finished

    async def mark_as_bot(self) -> lobby_pb2.Player:
        """Show others that a program plays as the caller. The queue then seats it only with those who ask."""
        return (await self._caller.call(self._lobby.MarkAsBot, lobby_pb2.MarkAsBotRequest())).player

    async def find_match(
        self,
        *,
        sizes: Iterable[int] = (),
        pool: str = "",
        bots_after: float | None = None,
        bot_level: str = "steady",
        with_bot_players: bool = False,
        on_waiting: Callable[[lobby_pb2.Waiting], object] | None = None,
    ) -> Game:
        """Queue until matched. Bots may fill the table after `bots_after` seconds.

        `with_bot_players` queues among the players who are marked as bots.
        Cancelling the task leaves the queue. After `cancel_ticket` this fails with the code CANCELLED.
        """
        request = lobby_pb2.FindMatchRequest(
            sizes=sizes,
            pool=pool,
            with_bot_players=with_bot_players,
            bot_level=fields.bot_level(bot_level),
            request_id=fields.new_request_id(),
        )
        if bots_after is not None:
            request.bots_after.FromMilliseconds(round(bots_after * 1000))
        ticket = self._caller.follow(lambda metadata: self._lobby.FindMatch(request, metadata=metadata))
        async with aclosing(ticket):
            async for progress in ticket:
                if progress.HasField("matched"):
                    return self.game(progress.matched.game_id)
                if on_waiting and progress.HasField("waiting"):
                    on_waiting(progress.waiting)
        raise FemhundreError(StatusCode.CANCELLED, "the ticket was cancelled")

    async def cancel_ticket(self) -> bool:
        """Leave the queue, and return whether a ticket was still waiting."""
        request = lobby_pb2.CancelTicketRequest(request_id=fields.new_request_id())
        return (await self._caller.call(self._lobby.CancelTicket, request)).cancelled

    async def push_key(self) -> str:
        """The key with which to subscribe to Web Push. Empty if this server sends no notifications."""
        return (await self._caller.call(self._lobby.GetPushKey, push_pb2.GetPushKeyRequest())).server_key

    async def set_push_subscription(self, subscription: push_pb2.PushSubscription | None) -> None:
        """Replace this device's subscription to Web Push, or with None end it."""
        request = push_pb2.SetPushSubscriptionRequest(subscription=subscription)
        await self._caller.call(self._lobby.SetPushSubscription, request)

    def open_games(self, *, page_size: int = 0) -> AsyncGenerator[game_pb2.OpenGame, None]:
        """The caller's games that have not ended."""
        request = game_pb2.ListOpenGamesRequest(page_size=page_size)
        return self._caller.pages(
            self._caller.connection.game.ListOpenGames, request, lambda page: page.games
        )

    async def set_aside_games(self) -> list[str]:
        """The ids of the caller's open games that were damaged, and set aside within the last week."""
        request = game_pb2.ListOpenGamesRequest(page_size=1)
        page = await self._caller.call(self._caller.connection.game.ListOpenGames, request)
        return list(page.set_aside_game_ids)

    def ended_games(self, player_id: str = "", *, page_size: int = 0) -> AsyncGenerator[GameResult, None]:
        """A player's results, newest first. With no id, the caller's."""
        request = scoring_pb2.ListPlayerGamesRequest(player_id=player_id, page_size=page_size)
        return self._caller.pages(self._scoring.ListPlayerGames, request, lambda page: page.games)

    def games(
        self,
        *,
        live: bool = False,
        player_id: str = "",
        since: datetime | None = None,
        before: datetime | None = None,
        seats: int = 0,
        rated: bool | None = None,
        page_size: int = 0,
    ) -> AsyncGenerator[feed_pb2.ListedGame, None]:
        """The ended games that match, or with `live` the public games being played, newest first.

        An admin gets the private games too. A time with no time zone is taken as UTC.
        """
        request = feed_pb2.ListGamesRequest(
            live=live, player_id=player_id, seats=seats, rated=rated, page_size=page_size
        )
        if since is not None:
            request.since.FromDatetime(since)
        if before is not None:
            request.before.FromDatetime(before)
        return self._caller.pages(self._scoring.ListGames, request, lambda page: page.games)

    async def inbox(self, after: str = "") -> AsyncGenerator[inbox_pb2.WatchInboxResponse, None]:
        """How the player's games, tables and account stand, now and after each change, with notices.

        With the `cursor` of an earlier message, the first has the notices since then. It never ends.
        """
        request = inbox_pb2.WatchInboxRequest(after=after)
        messages = self._caller.follow(lambda metadata: self._lobby.WatchInbox(request, metadata=metadata))
        async with aclosing(messages):
            async for message in messages:
                if message.HasField("inbox"):
                    request.after = message.cursor
                    yield message

    async def feed(
        self, after: str = "", *, logs: bool = False, follow: bool = True
    ) -> AsyncGenerator[feed_pb2.FeedEntry, None]:
        """Every ended game after a cursor, once and in order. Unless `follow` is off, it then waits for more.

        Fails with HISTORY_CHANGED if the cursor is not from this server's present history.
        """
        request = feed_pb2.WatchFeedRequest(after=after, logs=logs)
        messages = self._caller.follow(
            lambda metadata: self._scoring.WatchFeed(request, metadata=metadata), waits=True
        )
        async with aclosing(messages):
            async for message in messages:
                if message.HasField("entry"):
                    request.after = message.entry.cursor
                    yield message.entry
                elif message.caught_up and not follow:
                    return

    async def activity(
        self, after: str = "", *, follow: bool = True, checkpoints: bool = False
    ) -> AsyncGenerator[activity_pb2.ActivityEntry, None]:
        """The starts, turns and endings of all games that you may see, once each and in order for each game.

        It begins after a cursor, after "now", or at the oldest entry that is kept. Unless `follow` is off, it
        then waits for more. With `checkpoints`, an entry with nothing but a newer cursor comes when it is
        quiet. Fails with HISTORY_CHANGED if the cursor is too old, or not from this server's present history.
        """
        request = activity_pb2.WatchActivityRequest(after=after)
        messages = self._caller.follow(
            lambda metadata: self._scoring.WatchActivity(request, metadata=metadata), waits=True
        )
        async with aclosing(messages):
            async for message in messages:
                request.after = message.cursor
                for entry in message.entries:
                    yield entry
                is_last = message.caught_up and not follow
                if checkpoints and (is_last or not message.entries):
                    yield activity_pb2.ActivityEntry(cursor=message.cursor)
                if is_last:
                    return

    async def stats(self, player_id: str = "") -> scoring_pb2.PlayerStats:
        """A player's statistics and rating. With no id, the caller's."""
        request = scoring_pb2.GetPlayerStatsRequest(player_id=player_id)
        return (await self._caller.call(self._scoring.GetPlayerStats, request)).stats

    def leaderboard(self, *, page_size: int = 0) -> AsyncGenerator[scoring_pb2.Standing, None]:
        """The rated players, best first."""
        request = scoring_pb2.ListLeaderboardRequest(page_size=page_size)
        return self._caller.pages(self._scoring.ListLeaderboard, request, lambda page: page.standings)

    def seasons(self, *, page_size: int = 0) -> AsyncGenerator[season_pb2.Season, None]:
        """The seasons, the last to begin first."""
        request = season_pb2.ListSeasonsRequest(page_size=page_size)
        return self._caller.pages(self._scoring.ListSeasons, request, lambda page: page.seasons)

    def season_standings(
        self, season_id: str, *, page_size: int = 0
    ) -> AsyncGenerator[season_pb2.SeasonStanding, None]:
        """A season's players, by wins and then points."""
        request = season_pb2.ListSeasonStandingsRequest(season_id=season_id, page_size=page_size)
        return self._caller.pages(self._scoring.ListSeasonStandings, request, lambda page: page.standings)

    async def watch_season(
        self, season_id: str, *, page_size: int = 0
    ) -> AsyncGenerator[season_pb2.ListSeasonStandingsResponse, None]:
        """The first page of a season's standings, now and after each change. It never ends."""
        request = season_pb2.WatchSeasonStandingsRequest(season_id=season_id, page_size=page_size)
        messages = self._caller.follow(
            lambda metadata: self._scoring.WatchSeasonStandings(request, metadata=metadata), waits=True
        )
        async with aclosing(messages):
            async for message in messages:
                if message.HasField("page"):
                    yield message.page

    async def season_csv(self, season_id: str, *, semicolons: bool = False) -> str:
        """A season's standings as the text of a CSV file. Norwegian Excel expects `semicolons`."""
        request = season_pb2.DownloadSeasonRequest(season_id=season_id, semicolons=semicolons)
        return (await self._caller.call(self._scoring.DownloadSeason, request, waits=True)).csv

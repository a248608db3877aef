"""The blocking classes. A method takes its arguments, types and description from the async one."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeAlias, TypeVar

import femhundre_client as aio
from femhundre.v1.view_pb2 import Cursor, View
from femhundre_engine import Bot

from .loop import Result, iterate, run

Arguments = ParamSpec("Arguments")
Inner = TypeVar("Inner")
Method: TypeAlias = Callable[Concatenate[Any, Arguments], Result]


def call(method: Method[Arguments, Awaitable[Result]]) -> Method[Arguments, Result]:
    @wraps(method)
    def blocking(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return run(lambda: method(self._inner, *args, **kwargs))

    return blocking


def stream(
    method: Method[Arguments, AsyncGenerator[Result, None]],
) -> Method[Arguments, Generator[Result, None, None]]:
    @wraps(method)
    def blocking(
        self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Generator[Result, None, None]:
        return iterate(method(self._inner, *args, **kwargs))

    return blocking


def call_for_game(method: Method[Arguments, Awaitable[aio.Game]]) -> "Method[Arguments, Game]":
    @wraps(method)
    def blocking(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "Game":
        return Game._around(run(lambda: method(self._inner, *args, **kwargs)))

    return blocking


def call_for_client(method: Method[Arguments, Awaitable[Any]]) -> "Method[Arguments, Client]":
    @wraps(method)
    def blocking(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "Client":
        return Client._around(run(lambda: method(self._inner, *args, **kwargs)))

    return blocking


class _Wrapper(Generic[Inner]):
    _inner: Inner

    @classmethod
    def _around(cls, inner: Inner) -> Self:
        wrapper = cls.__new__(cls)
        wrapper._inner = inner
        return wrapper

    def __repr__(self) -> str:
        return repr(self._inner)


class Seat(_Wrapper[aio.Seat]):
    """An open Play stream, from `with game.play()`. Iterate over it to get `News`."""

    def __enter__(self) -> Self:
        run(self._inner.__aenter__)
        return self

    def __exit__(self, *_: object) -> None:
        run(self._inner.__aexit__)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> aio.News:
        try:
            return run(self._inner.__anext__)
        except StopAsyncIteration:
            raise StopIteration from None

    move = call(aio.Seat.move)


class Game(_Wrapper[aio.Game]):
    """From `client.game(game_id)`. A player in it sees it as their seat, anyone else as a spectator."""

    @property
    def id(self) -> str:
        """The game's id."""
        return self._inner.id

    def play(self, *, after: Cursor | None = None, company: bool = False) -> Seat:
        """Watch and move on one stream, which is quicker than a call for each move. Use with `with`."""
        return Seat._around(self._inner.play(after=after, company=company))

    view = call(aio.Game.view)
    move = call(aio.Game.move)
    watch = stream(aio.Game.watch)
    updates = stream(aio.Game.updates)
    download_log = call(aio.Game.download_log)
    review = call(aio.Game.review)
    hint = call(aio.Game.hint)
    resign = call(aio.Game.resign)
    claim_win = call(aio.Game.claim_win)
    return_to_seat = call(aio.Game.return_to_seat)
    hand_seat_to_bot = call(aio.Game.hand_seat_to_bot)
    away_seats = call(aio.Game.away_seats)
    say = call(aio.Game.say)
    remarks = call(aio.Game.remarks)
    note_looking = call(aio.Game.note_looking)
    rematch = call(aio.Game.rematch)
    watch_rematch = stream(aio.Game.watch_rematch)
    decline_rematch = call(aio.Game.decline_rematch)
    scoreboard = call(aio.Game.scoreboard)
    watch_scoreboard = stream(aio.Game.watch_scoreboard)


class Tables(_Wrapper[aio.Tables]):
    """`client.tables`. A bot's level is "easy", "steady" or "sharp"."""

    create = call(aio.Tables.create)
    get = call(aio.Tables.get)
    list = stream(aio.Tables.list)
    join = call(aio.Tables.join)
    leave = call(aio.Tables.leave)
    update = call(aio.Tables.update)
    add_bot = call(aio.Tables.add_bot)
    clear_seat = call(aio.Tables.clear_seat)
    start = call_for_game(aio.Tables.start)
    watch = stream(aio.Tables.watch)
    wait_for_game = call_for_game(aio.Tables.wait_for_game)


class Challenges(_Wrapper[aio.Challenges]):
    """`client.challenges`. A challenge is a table: `tables.join` accepts it and `tables.leave` declines."""

    find_players = stream(aio.Challenges.find_players)
    send = call(aio.Challenges.send)
    block = call(aio.Challenges.block)
    unblock = call(aio.Challenges.unblock)
    blocked = call(aio.Challenges.blocked)


class Tournaments(_Wrapper[aio.Tournaments]):
    """`client.tournaments`. Entrants, heats and tables are named by their numbers, from 1."""

    create = call(aio.Tournaments.create)
    get = call(aio.Tournaments.get)
    list = stream(aio.Tournaments.list)
    watch = stream(aio.Tournaments.watch)
    watch_projector = stream(aio.Tournaments.watch_projector)
    csv = call(aio.Tournaments.csv)
    enter = call(aio.Tournaments.enter)
    withdraw = call(aio.Tournaments.withdraw)
    update = call(aio.Tournaments.update)
    add_entrant = call(aio.Tournaments.add_entrant)
    remove_entrant = call(aio.Tournaments.remove_entrant)
    readmit = call(aio.Tournaments.readmit)
    set_attendance = call(aio.Tournaments.set_attendance)
    draw_heat = call(aio.Tournaments.draw_heat)
    swap = call(aio.Tournaments.swap)
    set_real_cards = call(aio.Tournaments.set_real_cards)
    start_heat = call(aio.Tournaments.start_heat)
    end_table = call(aio.Tournaments.end_table)
    set_result = call(aio.Tournaments.set_result)
    adjust_points = call(aio.Tournaments.adjust_points)
    replace_projector_key = call(aio.Tournaments.replace_projector_key)
    end = call(aio.Tournaments.end)
    take_over = call(aio.Tournaments.take_over)

    def games(self, tournament_id: str) -> Generator[Game, None, None]:
        """Each of the caller's games on a screen, once, as it begins. It ends with the tournament."""
        with closing(iterate(self._inner.games(tournament_id))) as games:
            yield from map(Game._around, games)


class Pads(_Wrapper[aio.Pads]):
    """`client.pads`. A pad's id is its `setup.game_id`. Seats count from 0, and rounds from 1."""

    create = call(aio.Pads.create)
    get = call(aio.Pads.get)
    list = stream(aio.Pads.list)
    watch = stream(aio.Pads.watch)
    count_round = call(aio.Pads.count_round)
    enter_round = call(aio.Pads.enter_round)
    correct_round = call(aio.Pads.correct_round)
    strike_round = call(aio.Pads.strike_round)
    end = call(aio.Pads.end)
    resume = call(aio.Pads.resume)
    confirm = call(aio.Pads.confirm)
    remove_name = call(aio.Pads.remove_name)


class Admin(_Wrapper[aio.Admin]):
    """`client.admin`. Every call needs an admin's token."""

    members = stream(aio.Admin.members)
    rename = call(aio.Admin.rename)
    set_role = call(aio.Admin.set_role)
    ban = call(aio.Admin.ban)
    lift_ban = call(aio.Admin.lift_ban)
    set_bot_mark = call(aio.Admin.set_bot_mark)
    erase = call(aio.Admin.erase)
    download = call(aio.Admin.download)
    sign_in_link = call(aio.Admin.sign_in_link)
    invite = call(aio.Admin.invite)
    invitations = stream(aio.Admin.invitations)
    withdraw_invitation = call(aio.Admin.withdraw_invitation)
    create_read_token = call(aio.Admin.create_read_token)
    read_tokens = stream(aio.Admin.read_tokens)
    withdraw_read_token = call(aio.Admin.withdraw_read_token)
    create_season = call(aio.Admin.create_season)
    update_season = call(aio.Admin.update_season)
    delete_season = call(aio.Admin.delete_season)
    abandon = call(aio.Admin.abandon)
    status = call(aio.Admin.status)
    audit_log = stream(aio.Admin.audit_log)


class Client(_Wrapper[aio.Client]):
    """A connection to a server, and who is calling on it: a player if it has a token, else a spectator.

    Close it with `with` or `close`. Threads may share it. Callbacks run on the background thread.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: bool = False,
        ca_file: str | Path | None = None,
        patience: aio.Patience | None = None,
        on_retry: Callable[[aio.FemhundreError], object] | None = None,
    ) -> None:
        async def connect() -> aio.Client:
            return aio.Client(
                address, token=token, tls=tls, ca_file=ca_file, patience=patience, on_retry=on_retry
            )

        self._inner = run(connect)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def token(self) -> str | None:
        """The player's secret. Keep it to come back as the same player: the server cannot show it again."""
        return self._inner.token

    @property
    def tables(self) -> Tables:
        """The lobby's tables."""
        return Tables._around(self._inner.tables)

    @property
    def challenges(self) -> Challenges:
        """Finding, challenging and blocking other players."""
        return Challenges._around(self._inner.challenges)

    @property
    def tournaments(self) -> Tournaments:
        """Entering, following and running tournaments."""
        return Tournaments._around(self._inner.tournaments)

    @property
    def pads(self) -> Pads:
        """Score pads, for games with real cards."""
        return Pads._around(self._inner.pads)

    @property
    def admin(self) -> Admin:
        """What an admin may do."""
        return Admin._around(self._inner.admin)

    def game(self, game_id: str) -> Game:
        """A game by its id. Nothing is sent until it is used."""
        return Game._around(self._inner.game(game_id))

    def sign_in(self, token: str) -> Self:
        """Return a client for an existing player that shares this one's connection. Nothing is sent."""
        return self._around(self._inner.sign_in(token))

    close = call(aio.Client.close)
    ping = call(aio.Client.ping)
    sign_up = call_for_client(aio.Client.sign_up)
    sign_in_with_password = call_for_client(aio.Client.sign_in_with_password)
    sign_in_with_link = call_for_client(aio.Client.sign_in_with_link)
    player = call(aio.Client.player)
    rename = call(aio.Client.rename)
    replace_token = call(aio.Client.replace_token)
    account = call(aio.Client.account)
    own_link = call(aio.Client.own_link)
    check_invitation = call(aio.Client.check_invitation)
    is_revoked = call(aio.Client.is_revoked)
    is_erased = call(aio.Client.is_erased)
    set_password = call(aio.Client.set_password)
    sign_out_device = call(aio.Client.sign_out_device)
    download_account = call(aio.Client.download_account)
    erase_account = call(aio.Client.erase_account)
    mark_as_bot = call(aio.Client.mark_as_bot)
    find_match = call_for_game(aio.Client.find_match)
    push_key = call(aio.Client.push_key)
    set_push_subscription = call(aio.Client.set_push_subscription)
    cancel_ticket = call(aio.Client.cancel_ticket)
    open_games = stream(aio.Client.open_games)
    set_aside_games = call(aio.Client.set_aside_games)
    ended_games = stream(aio.Client.ended_games)
    games = stream(aio.Client.games)
    inbox = stream(aio.Client.inbox)
    feed = stream(aio.Client.feed)
    activity = stream(aio.Client.activity)
    stats = call(aio.Client.stats)
    leaderboard = stream(aio.Client.leaderboard)
    seasons = stream(aio.Client.seasons)
    season_standings = stream(aio.Client.season_standings)
    watch_season = stream(aio.Client.watch_season)
    season_csv = call(aio.Client.season_csv)


def play_bot(game: Game, bot: Bot) -> View:
    """Play the caller's seat until the game ends, and return the last view. The game may be under way."""
    return run(lambda: aio.play_bot(game._inner, bot))

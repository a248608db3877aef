"""Follows the player's inbox, and prints each notice with the menu's command that leads there."""

from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path

from rich.text import Text

from femhundre.v1 import inbox_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import Event, GameEnded
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.table_pb2 import Table
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import plain, tell

from ..client import Client
from ..errors import FemhundreError
from .challenges import host_of, offer_in_words
from .screen import Screen
from .text import error_line

ERASED = "your player has been erased, and cannot sign in again: start as a new one with --name NAME"
SHORT_ID = 6


def others_in(setup: GameSetup, player_id: str) -> str:
    names = zip(seat_names(setup.seats), setup.seats, strict=True)
    return ", ".join(plain(name) for name, occupant in names if occupant.player_id != player_id)


class Inbox:
    def __init__(self, me: Client, player: Player, screen: Screen, cursor_file: Path) -> None:
        self._me, self._screen, self._cursor_file = me, screen, cursor_file
        self.now = pb.Inbox(player_id=player.player_id, name=player.name)
        self.on_screen = ""
        """The game that is being played, of which nothing is told."""
        self.played_out: set[str] = set()
        """The games whose ends the player has seen."""
        self.waited_at = ""
        """The table whose waiting room tells, or has told, of a decline."""
        self.way = "Type"
        """How a sentence that names a command of the menu begins."""
        self._held: list[pb.Notice] | None = None

    @property
    def waiting(self) -> list[str]:
        return [game.setup.game_id for game in self.now.games if game.your_turn]

    @property
    def offers(self) -> list[Table]:
        return [table for table in self.now.tables if offer_in_words(table, self.now.player_id)]

    @contextmanager
    def expecting_a_game(self) -> Iterator[None]:
        """A game that begins meanwhile may be the one that the player waits for. Set `on_screen` to that."""
        self._held = held = list[pb.Notice]()
        try:
            yield
        finally:
            self._held = None
            self._tell(held)

    async def follow(self) -> None:
        cursor = ""
        with suppress(OSError, ValueError):
            cursor = self._cursor_file.read_text("ascii")
        try:
            try:
                await self._follow(cursor)
            except FemhundreError as error:
                if error.reason != ErrorReason.INVALID_REQUEST:
                    raise
                await self._follow("")
        except FemhundreError as error:
            is_erased = error.reason == ErrorReason.TOKEN_INVALID and await self._me.is_erased(
                self._me.token or ""
            )
            self._screen.say(error_line(ValueError(ERASED) if is_erased else error))

    async def _follow(self, cursor: str) -> None:
        async with aclosing(self._me.inbox(cursor)) as messages:
            async for message in messages:
                was_banned, self.now = self.now.banned, message.inbox
                if self.now.banned != was_banned:
                    self._say(
                        "The ban is lifted." if was_banned else f"You are banned. {self.now.ban_reason}"
                    )
                self._tell(message.notices[:])
                self._screen.refresh()
                if message.cursor != cursor:
                    cursor = message.cursor
                    with suppress(OSError):  # The next run then only shows how things stand.
                        self._cursor_file.write_text(cursor, "ascii")

    def _say(self, words: str) -> None:
        self._screen.say(Text(f"● {plain(words)}", "bold yellow"))

    def _tell(self, notices: list[pb.Notice]) -> None:
        for notice in notices:
            is_held = any(each.game_id == notice.game_id for each in self._held or ())
            if self._held is not None and (is_held or notice.kind == pb.NOTICE_KIND_GAME_BEGAN):
                self._held.append(notice)
            elif notice.game_id not in filter(None, (self.on_screen, *self.played_out)) and (
                words := self._words(notice)
            ):
                self._say(words)
                if notice.kind in (pb.NOTICE_KIND_YOUR_TURN, pb.NOTICE_KIND_OFFERED):
                    self._screen.ring()

    def _words(self, notice: pb.Notice) -> str:
        """Empty for a notice that no longer holds."""
        player_id = self.now.player_id
        if notice.kind == pb.NOTICE_KIND_RENAMED:
            return f"The organiser has changed your name to {self.now.name}."
        if notice.kind == pb.NOTICE_KIND_REAL_CARDS:
            heat = notice.tournament
            return f"{heat.name}: you play heat {heat.heat} at table {heat.table}, with real cards."
        if notice.kind == pb.NOTICE_KIND_TOURNAMENT_ENDED:
            return f"The tournament {notice.tournament.name} has finished."
        if notice.kind == pb.NOTICE_KIND_DECLINED:
            is_told = notice.table_id == self.waited_at
            return "" if is_told else f"{notice.player.name} declined your challenge."
        if notice.kind == pb.NOTICE_KIND_GAME_ENDED:
            others = others_in(notice.result.setup, player_id)
            return f"Your game with {others} has ended. {_ending(notice.result)}"
        for table in self.offers:
            # The prompt after a game tells of its own rematch.
            if table.table_id == notice.table_id and not (
                table.rematch and self.on_screen in self.played_out
            ):
                name = host_of(table).name
                return f"{offer_in_words(table, player_id)}. {self.way} accept {name}, or decline {name}."
        for game in self.now.games:
            if game.setup.game_id == notice.game_id:
                others = others_in(game.setup, player_id)
                news = {
                    pb.NOTICE_KIND_GAME_BEGAN: f"Your game with {others} has begun.",
                    pb.NOTICE_KIND_YOUR_TURN: game.your_turn * f"It is your turn against {others}.",
                    pb.NOTICE_KIND_BOT_HAS_SEAT: game.stand_in * f"A bot has your seat against {others}.",
                }.get(notice.kind)
                return f"{news} {self.way} resume {notice.game_id[:SHORT_ID]}." if news else ""
        return ""


def _ending(result: GameResult) -> str:
    ended = GameEnded(
        reason=result.reason,
        totals=[seat.total for seat in result.seats],
        winners=[number for number, seat in enumerate(result.seats) if seat.won],
    )
    return tell(Event(game_ended=ended), seat_names(result.setup.seats))

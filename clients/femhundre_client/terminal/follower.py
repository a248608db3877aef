"""Watches a game: prints its events as they arrive, and keeps the latest view."""

import asyncio
import time
from contextlib import aclosing

from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.event_pb2 import MAKER_PLAYER
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_RESIGNED, Update, View
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import plain, tell
from femhundre_log.table.slow import is_slow

from ..game import Game
from ..watching import News
from .scores import round_score
from .screen import Screen
from .table_view import render_table
from .talk import Listener

STYLES = {"round_dealt": "bold", "took_pile": "bold magenta", "penalised": "red", "game_ended": "bold green"}
_MOVES = ("drew", "took", "took_pile", "melded", "laid_off", "discarded")


class GameFollower:
    def __init__(self, game: Game, screen: Screen, *, spectate: bool) -> None:
        self._game = game
        self._screen = screen
        self._spectate = spectate
        self._names: list[str] = []
        self._clock_offset = 0.0
        self._awaited_version = 0
        self._deals = [0, 0]
        """Until the first view, where each round begins among the lines that wait to be printed."""
        self._last_moves: dict[int, int] = {}
        """Likewise, where each player's own last move ends."""
        self.view: View | None = None
        self.by_rank = False
        self.away_seats: tuple[int, ...] = ()
        self.replaceable_seats: tuple[int, ...] = ()
        self.listener = Listener()
        self.to_move = asyncio.Event()
        """Set while it is the player's turn, and the view shows their last move."""

    def render(self) -> RenderableType:
        if self.view is None:
            return Text("Opening the game…", "dim")
        return render_table(
            self.view,
            now=time.time() + self._clock_offset,
            by_rank=self.by_rank,
            away=self.away_seats,
            replaceable=self.replaceable_seats,
        )

    def expect_version(self, version: int) -> None:
        """Hold back `to_move` until the view has reached this version, which an accepted move produced."""
        self._awaited_version = version
        self._refresh()

    async def run(self) -> None:
        pending: list[RenderableType] = []
        async with aclosing(self._game.watch(spectate=self._spectate, company=True)) as stream:
            async for news in stream:
                self._clock_offset = news.clock_offset
                if news.history_changed:
                    self._screen.say(
                        Text("The server has lost the latest moves. The game goes on from here:", "red")
                    )
                    self.view, self._awaited_version, pending = None, 0, []
                    self._deals, self._last_moves = [0, 0], {}
                if news.update:
                    self._describe(news.update, pending)
                if news.view:
                    if self.view and not self.view.legal_moves and news.view.legal_moves:
                        self._screen.ring()
                    lines = pending if self.view else self._opening_lines(pending, news.view)
                    self.view = news.view
                    for line in lines:
                        self._screen.say(line)
                    pending.clear()
                self._tell_company(news)
                self._refresh()

    def _opening_lines(self, lines: list[RenderableType], view: View) -> list[RenderableType]:
        """The current round. A slow game marks the player's last turn, which may lie in the round before."""
        last = self._last_moves.get(view.seat, 0)
        if not (is_slow(view.setup) and view.HasField("seat")) or last == len(lines):
            return lines[self._deals[-1] :]
        mark = [Rule("Since your last turn", align="left")] if last else []
        return [*lines[self._deals[-1] : last], *mark, *lines[max(last, self._deals[-2]) :]]

    def _tell_company(self, news: News) -> None:
        if self.view is None:
            return
        own = self.view.seat if self.view.HasField("seat") else None
        for seat in sorted({*news.away_seats} ^ {*self.away_seats}):
            if seat != own and self.view.seats[seat].control == CONTROL_PLAYER:
                state = "away" if seat in news.away_seats else "here again"
                self._screen.say(Text(f"{self._names[seat]} is {state}.", "magenta"))
        self.away_seats, self.replaceable_seats = news.away_seats, news.replaceable_seats
        for line in self.listener.lines(news.remarks, self._names, own):
            self._screen.say(line)

    def _describe(self, update: Update, pending: list[RenderableType]) -> None:
        for event in update.events:
            kind = event.WhichOneof("kind")
            if kind == "game_started":
                self._names = list(map(plain, seat_names(event.game_started.setup.seats)))
            elif kind == "round_dealt" and self.view is None:
                self._deals.append(len(pending))
            if kind != "turn_began" and (sentence := tell(event, self._names, update.maker)):
                pending.append(Text(plain(sentence), STYLES.get(kind or "", "")))
            if self.view is None and kind in _MOVES and update.maker == MAKER_PLAYER:
                self._last_moves[getattr(event, kind).seat] = len(pending)
            if kind == "round_ended":
                pending.append(round_score(event.round_ended, self._names))

    def _refresh(self) -> None:
        view = self.view
        if (
            view
            and view.legal_moves
            and view.cursor.version >= self._awaited_version
            and view.seats[view.seat].control != CONTROL_RESIGNED
        ):
            self.to_move.set()
        else:
            self.to_move.clear()
        self._screen.refresh()

"""A game's news, told as it comes, and the latest view of its table."""

import asyncio
import time
from contextlib import aclosing

from rich.console import RenderableType
from rich.text import Text

from femhundre.v1.view_pb2 import CONTROL_RESIGNED, Update, View
from femhundre_log.story import plain, tell

from ..game import Game
from .felt import felt
from .scores import round_score
from .screen import Screen

STYLES = {"round_dealt": "bold", "took_pile": "bold magenta", "penalised": "red", "game_ended": "bold green"}


class Following:
    def __init__(self, game: Game, screen: Screen, *, spectate: bool) -> None:
        self._game = game
        self._screen = screen
        self._spectate = spectate
        self._names: list[str] = []
        self._clock_offset = 0.0
        self._awaited_version = 0
        self.view: View | None = None
        self.by_rank = False
        self.to_move = asyncio.Event()
        """Set while it is the player's turn, and the view shows their last move."""

    def picture(self) -> RenderableType:
        if self.view is None:
            return Text("Opening the game…", "dim")
        return felt(self.view, now=time.time() + self._clock_offset, by_rank=self.by_rank)

    def expect(self, version: int) -> None:
        """A move was accepted, and its news may not have come yet."""
        self._awaited_version = version
        self._settle()

    async def run(self) -> None:
        untold: list[RenderableType] = []
        async with aclosing(self._game.watch(spectate=self._spectate)) as stream:
            async for news in stream:
                self._clock_offset = news.clock_offset
                if news.history_changed:
                    self._screen.say(
                        Text("The server has lost the latest moves. The game goes on from here:", "red")
                    )
                    self.view, self._awaited_version, untold = None, 0, []
                if news.update:
                    self._gather(news.update, untold)
                if news.view:
                    self.view = news.view
                    for line in untold:
                        self._screen.say(line)
                    untold.clear()
                self._settle()

    def _gather(self, update: Update, untold: list[RenderableType]) -> None:
        for event in update.events:
            kind = event.WhichOneof("kind")
            if kind == "game_started":
                self._names = [plain(seat.name) for seat in event.game_started.setup.seats]
            elif kind == "round_dealt" and self.view is None:
                # Someone who comes late is told of this round only.
                untold.clear()
            if kind != "turn_began" and (sentence := tell(event, self._names, update.maker)):
                untold.append(Text(plain(sentence), STYLES.get(kind or "", "")))
            if kind == "round_ended":
                untold.append(round_score(event.round_ended, self._names))

    def _settle(self) -> None:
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

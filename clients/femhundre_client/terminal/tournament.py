"""The wait between a tournament's games."""

import asyncio
from collections.abc import Collection
from contextlib import aclosing

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1 import tournament_pb2 as pb

from ..client import Client
from ..tournaments import own_table
from . import tournament_text as text
from .screen import Scene, Screen
from .text import command_list, error_line

COMMANDS = {"quit": "go, and stay entered", "withdraw": "leave the heats to come"}
_MOST_LINES = 10


class TournamentRoom:
    def __init__(self, me: Client, tournament: pb.Tournament, screen: Screen) -> None:
        self._me, self._tournament, self._screen = me, tournament, screen

    async def run(self, played: Collection[str]) -> str:
        """The id of the player's next game. Empty if they leave, or the tournament finishes."""
        self._screen.scene = Scene(self._render, lambda: list(COMMANDS))
        watching = asyncio.create_task(self._next_game(played))
        try:
            if not self._screen.interactive:
                self._screen.say(text.headline(self._tournament))
            # A script's next line is meant for the game, so it is never read here.
            while (line := await self._screen.read_during(watching, asyncio.Event())) is not None:
                if line.lower() == "withdraw":
                    await self._me.tournaments.withdraw(self._tournament.tournament_id)
                    self._screen.say("You have withdrawn, and keep your points.")
                if line.lower() in COMMANDS:
                    return ""
                if line:
                    self._screen.say(error_line(ValueError("wait for your game, or type quit or withdraw")))
            return await watching
        finally:
            watching.cancel()
            self._screen.scene = Scene()

    async def _next_game(self, played: Collection[str]) -> str:
        told = ""
        async with aclosing(self._me.tournaments.watch(self._tournament.tournament_id)) as changes:
            async for self._tournament in changes:
                self._screen.refresh()
                table = own_table(tournament := self._tournament)
                if tournament.state == pb.TOURNAMENT_STATE_FINISHED:
                    self._screen.say(
                        Group(Text(text.headline(tournament), "bold"), text.standings(tournament))
                    )
                    break
                if table and not table.finished and table.game_id and table.game_id not in played:
                    self._screen.say(
                        Text(f"Heat {len(tournament.heats)}, table {table.number}.", "bold yellow")
                    )
                    self._screen.ring()
                    return table.game_id
                if table and not table.finished and table.pad_id not in ("", told):
                    told = table.pad_id
                    self._screen.say(
                        Text(f"You play with real cards. {text.table_line(table)}", "bold yellow")
                    )
                    self._screen.ring()
                if not text.is_entered(tournament):
                    self._screen.say("You are no longer in the tournament.")
                    break
        return ""

    def _render(self) -> RenderableType:
        tournament = self._tournament
        return Group(
            Rule(Text(text.headline(tournament), "bold"), style="green", align="left"),
            Text(text.terms(tournament.settings), "dim"),
            text.standings(tournament, _MOST_LINES),
            Text(f"{text.timing(tournament)} Your game opens here when it begins.".strip()),
            command_list(COMMANDS),
        )

"""The main menu: choose how to play, then play games and rematches."""

from collections.abc import Awaitable, Callable
from functools import partial

from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.game_pb2 import OpenGame
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.table_pb2 import Table
from femhundre_log.files.links import game_id_in
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import plain
from femhundre_log.table.slow import is_slow

from ..client import Client
from ..errors import FemhundreError
from ..fields import LEVELS
from ..game import Game
from .clocks import time_in_words, time_left
from .game_prompt import GamePrompt
from .looking import looking_at
from .options import PlayOptions, bot_levels, table_size
from .rematch import offer_rematch
from .screen import Scene, Screen
from .table_news import table_names
from .text import command_list, error_line, number
from .waiting import WaitingRoom, queue

COMMANDS = {
    "bots [LEVEL…]": "play against bots, each easy, steady or sharp",
    "queue [SIZE…]": "find a match at a table of one of these sizes",
    "table [SEATS]": "make a private table for friends",
    "join CODE": "join a friend's table, by its code or its invite link",
    "name NAME": "change your name",
    "quit": "leave; open games wait for you",
}
COMPLETIONS = (*(f"bots {level}" for level in LEVELS), "queue", "table", "join ", "resume", "name ", "quit")
MOST_LISTED = 9


class Menu:
    def __init__(self, me: Client, player: Player, options: PlayOptions, screen: Screen) -> None:
        self._me = me
        self._player = player
        self._options = options
        self._screen = screen
        self._listed: list[tuple[str, Callable[[], Awaitable[Game | None]]]] = []

    async def run(self) -> None:
        for game_id in await self._me.set_aside_games():
            self._screen.say(
                Text(f"Your game {plain(game_id)} was damaged, and has been set aside.", "yellow")
            )
        while True:
            await self._list()
            numbered = {str(place): label for place, (label, _) in enumerate(self._listed, 1)}
            title = Rule(
                Text(f"Fem hundre · {plain(self._player.name)}", "bold"), style="green", align="left"
            )
            self._screen.scene = Scene(
                partial(Group, title, command_list(numbered | COMMANDS)), lambda: COMPLETIONS
            )
            line = await self._screen.read()
            if line.lower() == "quit":
                return
            try:
                await self.run_command(line)
            except (FemhundreError, ValueError) as error:
                self._screen.say(error_line(error))

    async def run_command(self, line: str) -> None:
        """Run one menu command, and play the game and any rematches that it leads to."""
        game = await self._choose(line)
        while game:
            self._screen.say(Text(f"Game {plain(game.id)}. Type help for the moves and commands.", "dim"))
            async with looking_at(game):
                prompt = GamePrompt(game, self._screen, resume_command=self._options.resume_command)
                game = await self._offer_rematch(game) if await prompt.run() else None

    async def _choose(self, line: str) -> Game | None:
        me, options = self._me, self._options
        create = partial(
            me.tables.create,
            rules=options.rules,
            turn_seconds=options.turn_seconds,
            no_hints=options.no_hints,
            private=True,
        )
        match line.lower().replace(",", " ").split():
            case [] | ["help" | "?"]:
                return None
            case ["bots", *levels]:
                table = await create(bots=bot_levels(levels), practice_seed=options.seed, start=True)
                return me.game(table.game_id)
            case ["queue", *sizes]:
                return await queue(me, [table_size(size) for size in sizes], options, self._screen)
            case ["table", *size] if len(size) <= 1:
                return await self._wait_at(await create(seats=table_size(size[0]) if size else 4))
            case ["join", *code] if code:
                return await self._wait_at(await me.tables.join(code="".join(code)))
            case ["resume"]:
                games = await self._open_games()
                if not games:
                    raise ValueError("you have no open game")
                return await self._resume(games[0].setup.game_id)
            case ["resume", game_id]:
                return await self._resume(game_id_in(game_id))
            case ["name", _, *_]:
                self._player = await me.rename(line.split(maxsplit=1)[1])
                return None
            case [word] if word.isdecimal() and self._listed:
                return await self._listed[number(word, "the choice", 1, len(self._listed)) - 1][1]()
        raise ValueError(f"type one of: {', '.join(COMMANDS)}")

    async def _list(self) -> None:
        self._listed = [
            (
                f"resume round {game.round} with {_others(game)}{time_left(game)}",
                partial(self._resume, game.setup.game_id),
            )
            for game in (await self._open_games())[:MOST_LISTED]
        ]
        seen = set()
        for mine in (True, False):
            async for table in self._me.tables.list(mine=mine):
                if len(self._listed) >= MOST_LISTED:
                    break
                names = list(filter(None, table_names(table)))
                if table.table_id not in seen and (mine or len(names) < len(table.seats)):
                    seen.add(table.table_id)
                    label = f"sit at a table for {len(table.seats)} with {', '.join(names)}"
                    label += f" ({time_in_words(table.turn_seconds)} a turn)" if is_slow(table) else ""
                    self._listed.append((label, partial(self._join, table)))

    async def _open_games(self) -> list[OpenGame]:
        games = [game async for game in self._me.open_games()]
        return sorted(games, key=lambda game: game.update_time.ToMilliseconds(), reverse=True)

    async def _resume(self, game_id: str) -> Game:
        game = self._me.game(game_id)
        if not (await game.view()).HasField("ended"):
            await game.return_to_seat()
        return game

    async def _join(self, table: Table) -> Game | None:
        return await self._wait_at(await self._me.tables.join(table.table_id))

    async def _wait_at(self, table: Table) -> Game | None:
        if table.game_id:
            return self._me.game(table.game_id)
        return await WaitingRoom(self._me, self._player.player_id, table, self._screen).run()

    async def _offer_rematch(self, game: Game) -> Game | None:
        table = await offer_rematch(game, self._screen)
        return await self._wait_at(table) if table else None


def _others(game: OpenGame) -> str:
    return ", ".join(
        plain(name) for seat, name in enumerate(seat_names(game.setup.seats)) if seat != game.seat
    )

"""The main menu: choose how to play, then play games and rematches."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import OpenGame
from femhundre.v1.table_pb2 import Table
from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED
from femhundre_log.files.links import game_id_in, tournament_id_in
from femhundre_log.files.story import plain
from femhundre_log.table.slow import is_slow
from femhundre_log.wire.lists import first

from ..client import Client
from ..errors import FemhundreError
from ..fields import LEVELS
from ..game import Game
from . import challenges
from .clocks import time_in_words, time_left
from .game_prompt import GamePrompt
from .inbox import SHORT_ID, Inbox, others_in
from .looking import looking_at
from .options import PlayOptions, bot_levels, table_size
from .rematch import offer_rematch
from .screen import Scene, Screen
from .table_news import table_names
from .text import command_list, count, error_line, number
from .tournament import TournamentRoom
from .waiting import WaitingRoom, queue

COMMANDS = {
    "bots [LEVEL…]": "play against bots, each easy, steady or sharp",
    "queue [SIZE…]": "find a match at a table of one of these sizes",
    "table [SEATS]": "make a private table for friends",
    "join CODE": "join a friend's table, by its code or its invite link",
    "tournament LINK": "enter a tournament, and play its games",
    **challenges.COMMANDS,
    "name NAME": "change your name",
    "quit": "leave; open games wait for you",
}
COMPLETIONS = (
    *(f"bots {level}" for level in LEVELS),
    "queue",
    "table",
    "join ",
    "tournament ",
    "resume",
    "challenge ",
    "accept",
    "decline",
    "block ",
    "unblock ",
    "name ",
    "quit",
)
MOST_LISTED, MOST_OFFERS_SHOWN, MOST_TOURNAMENTS = 9, 3, 3


class Choice(NamedTuple):
    label: str
    choose: Callable[[], Awaitable[Game | None]]
    game_id: str = ""


class Menu:
    def __init__(self, me: Client, inbox: Inbox, options: PlayOptions, screen: Screen) -> None:
        self._me = me
        self._inbox = inbox
        self._player_id = inbox.now.player_id
        self._options = options
        self._screen = screen
        self._listed: list[Choice] = []
        """It stays as it is while the player may be typing one of its numbers."""
        self._tournament_of: dict[str, str] = {}
        """By the ids of the games to which a tournament has brought the player."""

    async def run(self) -> None:
        for game_id in await self._me.set_aside_games():
            self._screen.say(
                Text(f"Your game {plain(game_id)} was damaged, and has been set aside.", "yellow")
            )
        while True:
            await self._list_if_let_in()
            self._screen.scene = Scene(self._render, lambda: COMPLETIONS)
            self._inbox.on_screen, self._inbox.way = "", "Type"
            line = await self._screen.read()
            self._inbox.way = "In the menu, type"
            if line.lower() == "quit":
                return
            try:
                await self.run_command(line)
            except (FemhundreError, ValueError) as error:
                self._screen.say(error_line(error))

    async def run_command(self, line: str) -> None:
        """Run one menu command, and play the game and any rematches or further heats that it leads to."""
        game = await self._enter(self._choose(line))
        while game:
            self._screen.say(Text(f"Game {plain(game.id)}. Type help for the moves and commands.", "dim"))
            heats = {each.game_id: each.tournament_id for each in self._inbox.now.tournaments}
            tournament_id = (heats | self._tournament_of).get(game.id)
            async with looking_at(game):
                prompt = GamePrompt(game, self._screen, resume_command=self._options.resume_command)
                if not await prompt.run():
                    return
                self._inbox.played_out.add(game.id)
                if not tournament_id:
                    game = await self._enter(self._offer_rematch(game))
            if tournament_id:
                game = await self._enter(self._wait_in(tournament_id))

    async def _enter(self, choosing: Awaitable[Game | None]) -> Game | None:
        with self._inbox.expecting_a_game():
            game = await choosing
            self._inbox.on_screen = game.id if game else ""
        return game

    def _render(self) -> Group:
        inbox, waiting = self._inbox, self._inbox.waiting
        title = Text(f"Fem hundre · {plain(inbox.now.name)}", "bold")
        if waiting:
            title.append(f" · your turn in {count(len(waiting), 'game')}", "yellow")
        offers = [
            challenges.offer_in_words(table, self._player_id) for table in inbox.offers[:MOST_OFFERS_SHOWN]
        ]
        numbered = {
            str(place): choice.label + " · your turn" * (choice.game_id in waiting)
            for place, choice in enumerate(self._listed, 1)
        }
        return Group(
            Rule(title, style="green", align="left"),
            *(Text(f"  {offer}", "yellow") for offer in offers),
            command_list(numbered | COMMANDS),
        )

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
            case ["tournament", link]:
                return await self._wait_in(tournament_id_in(link), enter=True)
            case ["resume"]:
                games = await self._open_games()
                if not games:
                    raise ValueError("you have no open game")
                return await self._resume(games[0].setup.game_id)
            case ["resume", game_id]:
                if SHORT_ID <= len(game_id) < len(self._player_id):
                    ids = (game.setup.game_id for game in await self._open_games())
                    game_id = next((each for each in ids if each.startswith(game_id)), game_id)
                return await self._resume(game_id_in(game_id))
            case [("challenge" | "accept" | "decline" | "block" | "unblock") as command, *_]:
                commands = challenges.ChallengeCommands(me, self._player_id, options, self._screen)
                offered = await commands.run(command, "".join(line.split(maxsplit=1)[1:]))
                return await self._wait_at(offered) if offered else None
            case ["name", _, *_]:
                self._inbox.now.name = (await me.rename(line.split(maxsplit=1)[1])).name
                return None
            case [word] if word.isdecimal() and self._listed:
                return await self._listed[number(word, "the choice", 1, len(self._listed)) - 1].choose()
        raise ValueError(f"type one of: {', '.join(COMMANDS)}")

    async def _list_if_let_in(self) -> None:
        """A banned player may stay, and is told of the lift."""
        try:
            await self._list()
        except FemhundreError as error:
            if error.reason != ErrorReason.PLAYER_BANNED:
                raise
            self._listed = []

    async def _list(self) -> None:
        games = sorted(await self._open_games(), key=lambda game: game.turn != game.seat)
        self._listed = [
            Choice(
                f"resume round {game.round} with {others_in(game.setup, self._player_id)}{time_left(game)}",
                partial(self._resume, game.setup.game_id),
                game.setup.game_id,
            )
            for game in games[:MOST_LISTED]
        ]
        for mine in (True, False):
            for tournament in await first(MOST_TOURNAMENTS, self._me.tournaments.list(mine=mine)):
                is_own = tournament.your_number != 0
                if tournament.state != TOURNAMENT_STATE_FINISHED and is_own == mine:
                    label = (
                        f"{'play in' if is_own else 'enter'} the tournament {plain(tournament.settings.name)}"
                    )
                    self._listed.append(
                        Choice(label, partial(self._wait_in, tournament.tournament_id, enter=True))
                    )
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
                    self._listed.append(Choice(label, partial(self._join, table)))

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
        room, self._inbox.waited_at = (
            WaitingRoom(self._me, self._player_id, table, self._screen),
            table.table_id,
        )
        try:
            return await room.run()
        finally:
            if room.awaits_an_answer:
                self._inbox.waited_at = ""

    async def _wait_in(self, tournament_id: str, *, enter: bool = False) -> Game | None:
        tournament = await (self._me.tournaments.enter if enter else self._me.tournaments.get)(tournament_id)
        if not (
            game_id := await TournamentRoom(self._me, tournament, self._screen).run(self._inbox.played_out)
        ):
            return None
        self._tournament_of[game_id] = tournament_id
        return await self._resume(game_id)

    async def _offer_rematch(self, game: Game) -> Game | None:
        table = await offer_rematch(game, self._screen)
        return await self._wait_at(table) if table else None

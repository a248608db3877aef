"""From choosing how to play, through games and rematches, and back."""

from collections.abc import Awaitable, Callable
from functools import partial

from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.game_pb2 import OpenGame
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.table_pb2 import Table
from femhundre_log.story import plain

from ..client import Client
from ..errors import FemhundreError
from ..fields import LEVELS
from ..game import Game
from .choices import Wishes, bot_levels, table_size
from .gathering import Gathering, queue
from .playing import Playing
from .screen import Scene, Screen
from .text import listing, number, trouble

COMMANDS = {
    "bots [LEVEL…]": "play against bots, each easy, steady or sharp",
    "queue [SIZE…]": "find a match at a table of one of these sizes",
    "table [SEATS]": "make a private table for friends",
    "join CODE": "join a friend's table",
    "name NAME": "change your name",
    "quit": "leave; open games wait for you",
}
OFFERS = (*(f"bots {level}" for level in LEVELS), "queue", "table", "join ", "resume", "name ", "quit")
AFTERWARDS = {"rematch": "play again with the same seats and rules", "quit": "leave the table"}
MOST_LISTED = 9


class Menu:
    def __init__(self, me: Client, player: Player, wishes: Wishes, screen: Screen) -> None:
        self._me = me
        self._player = player
        self._wishes = wishes
        self._screen = screen
        self._listed: list[tuple[str, Callable[[], Awaitable[Game | None]]]] = []

    async def run(self) -> None:
        while True:
            await self._list()
            numbered = {str(place): label for place, (label, _) in enumerate(self._listed, 1)}
            title = Rule(
                Text(f"Fem hundre · {plain(self._player.name)}", "bold"), style="green", align="left"
            )
            self._screen.scene = Scene(partial(Group, title, listing(numbered | COMMANDS)), lambda: OFFERS)
            line = await self._screen.read()
            if line.lower() == "quit":
                return
            try:
                await self.obey(line)
            except (FemhundreError, ValueError) as error:
                self._screen.say(trouble(error))

    async def obey(self, line: str) -> None:
        """Do what one line of the menu says, and play the games that come of it."""
        game = await self._choose(line)
        while game:
            self._screen.say(Text(f"Game {plain(game.id)}. Type help for the moves and commands.", "dim"))
            played_out = await Playing(game, self._screen, way_back=self._wishes.way_back).run()
            game = await self._afterwards(game) if played_out else None

    async def _choose(self, line: str) -> Game | None:
        me, wishes = self._me, self._wishes
        create = partial(me.tables.create, rules=wishes.rules, turn_seconds=wishes.turn_seconds, private=True)
        match line.lower().replace(",", " ").split():
            case [] | ["help" | "?"]:
                return None
            case ["bots", *levels]:
                table = await create(bots=bot_levels(levels), practice_seed=wishes.seed, start=True)
                return me.game(table.game_id)
            case ["queue", *sizes]:
                return await queue(me, [table_size(size) for size in sizes], wishes, self._screen)
            case ["table", *size] if len(size) <= 1:
                return await self._gather(await create(seats=table_size(size[0]) if size else 4))
            case ["join", *code] if code:
                return await self._gather(await me.tables.join(code="".join(code)))
            case ["resume"]:
                games = await self._open_games()
                if not games:
                    raise ValueError("you have no open game")
                return await self._resume(games[0].setup.game_id)
            case ["resume", game_id]:
                return await self._resume(game_id)
            case ["name", _, *_]:
                self._player = await me.rename(line.split(maxsplit=1)[1])
                return None
            case [word] if word.isdecimal() and self._listed:
                return await self._listed[number(word, "the choice", 1, len(self._listed)) - 1][1]()
        raise ValueError(f"type one of: {', '.join(COMMANDS)}")

    async def _list(self) -> None:
        self._listed = [
            (f"resume round {game.round} with {_others(game)}", partial(self._resume, game.setup.game_id))
            for game in (await self._open_games())[:MOST_LISTED]
        ]
        seen = set()
        for mine in (True, False):
            async for table in self._me.tables.list(mine=mine):
                if len(self._listed) >= MOST_LISTED:
                    break
                names = [plain(seat.occupant.name) for seat in table.seats if seat.HasField("occupant")]
                if table.table_id not in seen and (mine or len(names) < len(table.seats)):
                    seen.add(table.table_id)
                    label = f"sit at a table for {len(table.seats)} with {', '.join(names)}"
                    self._listed.append((label, partial(self._sit, table)))

    async def _open_games(self) -> list[OpenGame]:
        games = [game async for game in self._me.open_games()]
        return sorted(games, key=lambda game: game.update_time.ToMilliseconds(), reverse=True)

    async def _resume(self, game_id: str) -> Game:
        game = self._me.game(game_id)
        if not (await game.view()).HasField("ended"):
            await game.return_to_seat()
        return game

    async def _sit(self, table: Table) -> Game | None:
        return await self._gather(await self._me.tables.join(table.table_id))

    async def _gather(self, table: Table) -> Game | None:
        if table.game_id:
            return self._me.game(table.game_id)
        return await Gathering(self._me, self._player.player_id, table, self._screen).run()

    async def _afterwards(self, game: Game) -> Game | None:
        self._screen.scene = Scene(partial(listing, AFTERWARDS), lambda: list(AFTERWARDS))
        while (line := (await self._screen.read()).lower()) not in AFTERWARDS:
            self._screen.say(trouble(ValueError("the game is over: type rematch or quit")))
        return await self._gather(await game.rematch()) if line == "rematch" else None


def _others(game: OpenGame) -> str:
    return ", ".join(
        plain(occupant.name) for seat, occupant in enumerate(game.setup.seats) if seat != game.seat
    )

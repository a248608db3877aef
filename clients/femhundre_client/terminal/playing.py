"""A person at a game: what they type becomes moves and calls."""

import asyncio

from rich.text import Text

from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN, View
from femhundre_engine import parse_move
from femhundre_log import codec
from femhundre_log.story import plain

from ..errors import FemhundreError
from ..game import Game
from .following import Following
from .scores import scoreboard
from .screen import Scene, Screen
from .text import listing, seat_number, terms, trouble

SHORT = {"t": "take", "m": "meld", "l": "layoff"}
FOR_ANYONE = {
    "scores": "show every round's scores",
    "rules": "show the house rules and the clock",
    "quit": "leave; the game stays open",
}
FOR_PLAYERS = {
    "draw, take, take-pile": "pick up from the stock, the pile's top, or all of it",
    "meld AH 2H 3H": "lay a set or a run",
    "layoff 4H 5H on 1": "add to a meld by its number",
    "discard KD": "end the turn",
    "d, t, m, l": "the same in short; d KD discards, and Tab completes",
    "hint": "ask what the sharp bot would do; Enter then plays it",
    "sort": "sort the hand by rank, or by suit again",
    "away [SEAT]": "let a bot play your seat (or as the host, another)",
    "back": "take your seat back from the bot",
    "resign": "give up for good",
}


class Playing:
    def __init__(self, game: Game, screen: Screen, *, spectate: bool = False, way_back: str = "") -> None:
        self._game = game
        self._screen = screen
        self._way_back = way_back
        self._following = Following(game, screen, spectate=spectate)
        self._hints: dict[int, str] = {}

    async def run(self) -> bool:
        """Tell whether the person had a seat, and stayed to the game's end."""
        self._screen.scene = Scene(self._following.picture, self._offers)
        following = asyncio.create_task(self._following.run())
        try:
            while (line := await self._screen.read_during(following, self._following.to_move)) is not None:
                if line.lower() == "quit":
                    return False
                if view := self._following.view:
                    try:
                        await self._obey(line or self._hints.pop(view.cursor.version, ""), view)
                    except (FemhundreError, ValueError) as error:
                        self._screen.say(trouble(error))
            await following
            return self._following.view is not None and self._following.view.HasField("seat")
        finally:
            following.cancel()
            self._screen.scene = Scene()
            if (view := self._following.view) and _still_plays(view):
                # Unwrapped, so that the command can be copied.
                parting = Text(f"The game stays open. Come back with: {plain(self._way_back)}", "dim")
                self._screen.console.print(parting, soft_wrap=True)

    async def _obey(self, line: str, view: View) -> None:
        say, game = self._screen.say, self._game
        match line.lower().split():
            case []:
                pass
            case ["help" | "?"]:
                say(listing(FOR_PLAYERS | FOR_ANYONE if view.HasField("seat") else FOR_ANYONE))
            case ["scores"]:
                say(scoreboard(await game.scoreboard()))
            case ["rules"]:
                say(terms(view.setup.rules, view.setup.turn_seconds))
            case _ if not view.HasField("seat"):
                raise ValueError("you are watching this game: type scores, rules or quit")
            case ["sort"]:
                self._following.by_rank = not self._following.by_rank
            case ["hint"]:
                hint = str(codec.decode_move(await game.hint()))
                # Kept by version, so that Enter plays nothing once the table has changed.
                self._hints = {view.cursor.version: hint}
                say(Text.assemble((f"Hint: {hint}", "cyan"), (" (Enter plays it)", "dim")))
            case ["away"]:
                await self._hand_to_bot(view.seat)
            case ["away", seat]:
                await self._hand_to_bot(seat_number(seat, len(view.seats)))
            case ["back"]:
                await game.return_to_seat()
            case ["resign", "yes"]:
                await game.resign()
                self._following.expect(view.cursor.version + 1)
            case ["resign", *_]:
                say("A bot would play on, and you would rank last. To be sure, type: resign yes")
            case [verb, *rest]:
                short = SHORT | {"d": "discard" if rest else "draw"}
                made = await game.move(parse_move(" ".join([short.get(verb, verb), *rest])))
                self._following.expect(made.update.cursor.version)

    async def _hand_to_bot(self, seat: int) -> None:
        # The server would accept it and change nothing. The view on screen may trail the last command.
        if (await self._game.view()).seats[seat].control != CONTROL_PLAYER:
            raise ValueError(f"a bot already has seat {seat + 1}")
        await self._game.hand_seat_to_bot(seat)

    def _offers(self) -> list[str]:
        view = self._following.view
        if view is None or not view.HasField("seat"):
            return [*FOR_ANYONE, "help"]
        moves = [str(codec.decode_move(move)) for move in view.legal_moves]
        hint = ["hint"] if moves and not view.setup.rated else []
        away = view.seats[view.seat].control == CONTROL_STAND_IN
        seat = ["back"] if away else [] if view.setup.turn_seconds else ["away"]
        return [*moves, *hint, "sort", *seat, "resign", *FOR_ANYONE, "help"]


def _still_plays(view: View) -> bool:
    seated = view.HasField("seat") and view.seats[view.seat].control != CONTROL_RESIGNED
    return seated and not view.HasField("ended")

"""The prompt during a game, which turns typed commands into moves and other calls."""

import asyncio

from rich.text import Text

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN, LeavingOutcome, View
from femhundre_engine import Move, parse_move
from femhundre_log.files.story import plain
from femhundre_log.wire import codec

from ..errors import FemhundreError
from ..game import Game
from . import leaving
from .follower import GameFollower
from .penalty import penalty_of
from .scores import scoreboard
from .screen import Scene, Screen
from .talk import SPOKEN, words_to_say
from .text import command_list, error_line, rules_line, seat_number

SHORT = {"t": "take", "m": "meld", "l": "layoff"}
FOR_ANYONE = {
    "scores": "show every round's scores",
    "rules": "show the house rules and the clock",
    "mute, unmute [SEAT]": "hide or show table talk: one player's, or everyone's",
    "quit": "leave; the game stays open",
}
ANYONES_WORDS = ["scores", "rules", "mute", "unmute", "quit", "help"]
FOR_PLAYERS = {
    "draw, take, take-pile": "pick up from the stock, the pile's top, or all of it",
    "meld AH 2H 3H": "lay a set or a run",
    "layoff 4H 5H on 1": "add to a meld by its number",
    "meld 5H 6H JK=7H": "name a joker, where it could be more than one card",
    "discard KD": "end the turn",
    "d, t, m, l": "the same in short; d KD discards, and Tab completes",
    "hint": "ask what the sharp bot would do; Enter then plays it",
    "sort": "sort the hand by rank, or by suit again",
    "bell": "turn off the bell that rings at your turn, or on again",
    "away [SEAT]": "let a bot play your seat (or that of a player who is away or five minutes late)",
    "say WORDS": "say a set phrase (Tab lists them), or anything at a private table",
    "back": "take your seat back from the bot",
    "resign": "give up for good",
    "claim": "claim the win, once all the other players have left",
}
_SURPRISING = (
    LeavingOutcome.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM,
    LeavingOutcome.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER,
    LeavingOutcome.LEAVING_OUTCOME_GAME_PAUSES,
)


class GamePrompt:
    def __init__(
        self, game: Game, screen: Screen, *, spectate: bool = False, resume_command: str = ""
    ) -> None:
        self._game = game
        self._screen = screen
        self._resume_command = resume_command
        self._follower = GameFollower(game, screen, spectate=spectate)
        self._hints: dict[int, str] = {}
        self._unconfirmed: tuple[Move, int] | None = None

    async def run(self) -> bool:
        """Return whether the user had a seat and stayed until the game ended."""
        self._screen.scene = Scene(self._follower.render, self._completions)
        following = asyncio.create_task(self._follower.run())
        is_gone = False
        try:
            while (line := await self._screen.read_during(following, self._follower.to_move)) is not None:
                if line.lower() == "quit":
                    return False
                if view := self._follower.view:
                    try:
                        await self._run_command(line or self._hints.pop(_position(view), ""), view)
                    except (FemhundreError, ValueError) as error:
                        self._screen.say(error_line(error))
            await following
            return self._follower.view is not None and self._follower.view.HasField("seat")
        except FemhundreError as error:
            is_gone = error.reason == ErrorReason.GAME_SET_ASIDE
            raise
        finally:
            following.cancel()
            self._screen.scene = Scene()
            if (view := self._follower.view) and _still_plays(view) and not is_gone:
                # Unwrapped, so that the command can be copied.
                parting = Text(f"The game stays open. Come back with: {plain(self._resume_command)}", "dim")
                self._screen.console.print(parting, soft_wrap=True)

    async def _run_command(self, line: str, view: View) -> None:
        say, game = self._screen.say, self._game
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        match line.lower().split():
            case []:
                pass
            case ["help" | "?"]:
                say(command_list(FOR_PLAYERS | FOR_ANYONE if view.HasField("seat") else FOR_ANYONE))
                if outcome := leaving.if_away(view):
                    say(f"If you typed away now, {outcome}.")
            case ["scores"]:
                say(scoreboard(await game.scoreboard()))
            case ["rules"]:
                say(rules_line(view.setup))
            case ["mute" | "unmute" as verb, *seats]:
                self._follower.listener.set_muted(seats, len(view.seats), muted=verb == "mute")
                say(
                    Text(
                        f"{verb.capitalize()}d: {'seat ' + ', '.join(seats) if seats else 'everyone'}.", "dim"
                    )
                )
            case _ if not view.HasField("seat"):
                raise ValueError("you are watching this game: type scores, rules or quit")
            case ["say", *_]:
                await game.say(words_to_say(line.strip()[len("say") :].strip(), private=view.setup.private))
            case ["sort"]:
                self._follower.by_rank = not self._follower.by_rank
            case ["bell"]:
                self._screen.bell_on = not self._screen.bell_on
                say("The bell is on." if self._screen.bell_on else "The bell is off.")
            case ["yes"]:
                if unconfirmed is None or unconfirmed[1] != _position(await game.view()):
                    raise ValueError("there is nothing to say yes to")
                await self._play(unconfirmed[0])
            case ["hint"]:
                hint = str(codec.decode_move(await game.hint()))
                # Kept by position, so that Enter plays nothing once the table has changed.
                self._hints = {_position(view): hint}
                say(Text.assemble((f"Hint: {hint}", "cyan"), (" (Enter plays it)", "dim")))
            case ["away"] if view.if_handed_over in _SURPRISING and self._screen.interactive:
                say(f"If you step away, {leaving.if_away(view)}. To be sure, type: away yes")
            case ["away"] | ["away", "yes"]:
                await self._hand_to_bot(view.seat)
            case ["away", seat]:
                await self._hand_to_bot(seat_number(seat, len(view.seats)))
            case ["back"]:
                await game.return_to_seat()
            case ["resign", "yes"]:
                await game.resign()
                self._follower.expect_version(view.cursor.version + 1)
            case ["resign", *_]:
                outcome = leaving.if_resigned(await game.view())  # ours may be out of date
                say(f"If you resign, {outcome}. To be sure, type: resign yes")
            case ["claim"]:
                await game.claim_win()
                self._follower.expect_version(view.cursor.version + 1)
            case [verb, *rest]:
                short = SHORT | {"d": "discard" if rest else "draw"}
                await self._play_or_ask(parse_move(" ".join([short.get(verb, verb), *rest])))

    async def _play_or_ask(self, move: Move) -> None:
        """A person is asked before a move that costs the pile penalty. A script is not."""
        if self._screen.interactive:
            # Ours is out of date if the move was typed right after the last one.
            view = self._follower.view if self._follower.to_move.is_set() else None
            view = view or await self._game.view()
            if points := penalty_of(move, view):
                self._unconfirmed = move, _position(view)
                warning = f"That ends your turn with no new meld, and costs {points} points."
                self._screen.say(Text(f"{warning} To be sure, type: yes", "yellow"))
                return
        await self._play(move)

    async def _play(self, move: Move) -> None:
        made = await self._game.move(move)
        self._follower.expect_version(made.update.cursor.version)

    async def _hand_to_bot(self, seat: int) -> None:
        # The server would accept it and change nothing. Fetch the view: ours may be out of date.
        if (await self._game.view()).seats[seat].control != CONTROL_PLAYER:
            raise ValueError(f"a bot already has seat {seat + 1}")
        await self._game.hand_seat_to_bot(seat)

    def _completions(self) -> list[str]:
        view = self._follower.view
        if view is None or not view.HasField("seat"):
            return ANYONES_WORDS
        moves = [str(codec.decode_move(move)) for move in view.legal_moves]
        hint = ["hint"] if moves and not (view.setup.rated or view.setup.no_hints) else []
        away = view.seats[view.seat].control == CONTROL_STAND_IN
        seat = ["back"] if away else [] if view.setup.turn_seconds else ["away"]
        claim = ["claim"] if view.may_claim_win else []
        seat += [f"away {each + 1}" for each in self._follower.replaceable_seats if each != view.seat]
        return [
            *moves,
            *hint,
            "sort",
            "bell",
            *seat,
            *claim,
            "resign",
            *(f"say {words}" for words in SPOKEN),
            *ANYONES_WORDS,
        ]


def _position(view: View) -> int:
    """Grows with every event but the record of a hint."""
    return view.cursor.version - sum(seat.used_hint for seat in view.seats)


def _still_plays(view: View) -> bool:
    seated = view.HasField("seat") and view.seats[view.seat].control != CONTROL_RESIGNED
    return seated and not view.HasField("ended")

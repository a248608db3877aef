"""Checks one commit: reads the command off its events, has `decide` decide it again, and compares."""

import re
from collections.abc import Sequence

import femhundre_engine as engine
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import (
    GAME_END_STOPPED,
    MAKER_BOT,
    MAKER_CLOCK,
    MAKER_OPERATOR,
    MAKER_PLAYER,
    MAKER_SERVER,
    Event,
)
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import BotLevel
from femhundre_engine.moves import Pickup
from femhundre_engine.shuffle import commitment
from femhundre_log.errors import LogError
from femhundre_log.files.differences import how_event_differs, name_of
from femhundre_log.table import commands
from femhundre_log.table.decider import STILL_PRESENT, Change, decide
from femhundre_log.table.game import Game
from femhundre_log.table.refusals import Refused
from femhundre_log.table.schedule import millis
from femhundre_log.table.versions import check_rules_known

PLAYER_ID = re.compile(r"[0-9A-Za-z]{1,64}")
_GAME_ID = re.compile(r"[0-9a-f]{32}")
_SEED = re.compile(r"[0-9a-f]{64}")


class Fault(Exception):
    """Why the event at `index` in the commit is wrong."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def check_commit(commit: Commit, game: Game | None) -> None:
    """Raises Fault unless a server could have written this commit. `game` is None for the first one."""
    events = commit.events[:]
    if not commit.marker:
        raise Fault(len(events) - 1, "a commit needs a marker other than 0")
    if game is not None and game.state.ended:
        raise Fault(0, "the game has already ended")
    if game is not None and commit.time.ToNanoseconds() < game.time.ToNanoseconds():
        raise Fault(0, "the time is before that of the event before")
    command = _start_behind(commit) if game is None else command_behind(commit, game)
    now, pause = millis(commit.time), _round_pause_in(commit, game) if game else 0
    change = decide(game, command, now, pause)
    if not isinstance(change, Change):
        index = 0
        if isinstance(command, commands.MakeMoves) and change and change.move is not None:
            # What comes before the refused move may be wrong too, and the first fault is the one to report.
            moves = command.moves[: change.move]
            earlier = commands.MakeMoves(command.seat, moves) if moves else commands.Return(command.seat)
            before = decide(game, earlier, now, pause)
            index = _compare(events, before.events, game) if isinstance(before, Change) else 0
        raise Fault(index, _why_not(command, change, game))
    if isinstance(command, commands.Start):
        _check_setup(command, change)
    if (count := _compare(events, change.events, game)) < len(events):
        raise Fault(count, f"by the rules the commit ends before this {name_of(events[count])}")
    caller = command.seat if isinstance(command, commands.PlayerCommand) else None
    if commit.HasField("receipt") and commit.receipt.seat != caller:
        raise Fault(count - 1, "the receipt is not that of the player who made the commit")


def _compare(events: Sequence[Event], decided: Sequence[Event], game: Game | None) -> int:
    """Raises Fault unless the events begin with those decided. Gives the number of those."""
    for index, expected in enumerate(decided):
        if index == len(events):
            raise Fault(index - 1, f"by the rules {name_of(expected)} follows in the same commit")
        if events[index] != expected:
            setup = game.setup if game else decided[0].game_started.setup
            raise Fault(index, how_event_differs(events[index], expected, setup.turn_seconds))
    return len(decided)


def _start_behind(commit: Commit) -> commands.Start:
    if not commit.events[0].HasField("game_started") or commit.maker != MAKER_SERVER:
        raise Fault(0, "a game begins with gameStarted, made by the server")
    started = commit.events[0].game_started
    try:
        check_rules_known(started.rules_version, started.setup)
    except LogError as error:
        raise Fault(0, str(error)) from None
    if not _SEED.fullmatch(started.seed):
        raise Fault(0, "the seed must be 64 hexadecimal digits")
    if commitment(seed := bytes.fromhex(started.seed)).hex() != started.seed_hash:
        raise Fault(0, "the seed does not have the hash that was published")
    return commands.Start(started.setup, seed, started.rules_version)


def _check_setup(start: commands.Start, change: Change) -> None:
    """What the lobby makes sure of before it asks for a game."""
    setup = start.setup
    if not _GAME_ID.fullmatch(setup.game_id):
        raise Fault(0, "a game's id is 32 hexadecimal digits")
    if setup.rules != change.events[0].game_started.setup.rules:
        raise Fault(
            0, "the first five house rules must be spelt out, and the others left out at their defaults"
        )
    if setup.host_seat >= len(setup.seats):
        raise Fault(0, "the host has no seat")
    players = [who.player_id for who in setup.seats if not who.bot]
    if not all(map(PLAYER_ID.fullmatch, players)) or len(set(players)) < len(players):
        raise Fault(0, "each player needs an id of their own, of letters and digits")
    if any(who.bot not in BotLevel.values() or who.player_id for who in setup.seats if who.bot):
        raise Fault(0, "a bot has a known level and no player's id")


def command_behind(commit: Commit, game: Game) -> commands.Command:
    if commit.maker == MAKER_PLAYER:
        return _players_command_behind(commit, game)
    if commit.maker == MAKER_BOT:
        return commands.BotMove(_moves_behind(commit.events[:1], 0)[0])
    if commit.maker == MAKER_CLOCK:
        return commands.TimeOut()
    if commit.maker == MAKER_SERVER:
        return _servers_command_behind(commit.events[0], millis(commit.time), game)
    if commit.maker == MAKER_OPERATOR:
        is_stopped = commit.events[0].game_ended.reason == GAME_END_STOPPED
        return commands.Abandon(engine.GameEnd.STOPPED if is_stopped else engine.GameEnd.OPERATOR)
    raise Fault(0, "the maker is unknown")


def _servers_command_behind(event: Event, now: int, game: Game) -> commands.Command:
    match event.WhichOneof("kind"):
        case "seat_handed_to_bot":
            return commands.SeatStandIn(event.seat_handed_to_bot.seat)
        case "deadline_moved" if game.deadline is not None:
            return commands.ExtendTurn(millis(event.deadline_moved.deadline) - now)
        case "player_left":
            return commands.EndGrace(event.player_left.seat)
        case "grace_extended":
            return commands.ExtendGrace(event.grace_extended.seat, millis(event.grace_extended.leave_time))
    return commands.Abandon(engine.GameEnd.IDLE) if game.deadline is None else commands.ExtendTurn()


def _players_command_behind(commit: Commit, game: Game) -> commands.PlayerCommand:
    events = commit.events[:]
    match events[0].WhichOneof("kind"):
        case "resigned":
            return commands.Resign(events[0].resigned.seat)
        case "game_ended" if events[0].game_ended.winners:
            return commands.ClaimWin(events[0].game_ended.winners[0])
        case "hint_used":
            return commands.UseHint(events[0].hint_used.seat)
        case "seat_handed_to_bot":
            # A log does not show who was away, so any player may have had the host's rights.
            handed = events[0].seat_handed_to_bot
            target, was_there = handed.seat, handed.was_there
            others = game.opening.people - game.state.resigned - {target}
            is_by_another = was_there or (handed.HasField("leave_time") and not handed.stepped_away)
            likeliest = min(others, default=target) if is_by_another else target
            caller = commit.receipt.seat if commit.HasField("receipt") else likeliest
            return commands.HandOver(caller, target, target_is_away=not was_there, as_host=True)
        case "player_returned":  # a move by a player who was away brings them back too
            seat = events[0].player_returned.seat
            moved = next((index for index, event in enumerate(events) if _move_behind(event)), None)
            if moved is None or seat != game.state.turn or seat not in game.attendance.stand_ins:
                return commands.Return(seat)
            return commands.MakeMoves(seat, _moves_behind(events, moved))
    return commands.MakeMoves(game.state.turn, _moves_behind(events, 0))


def _moves_behind(events: Sequence[Event], first: int) -> list[engine.Move]:
    """The moves that begin at the event `first`. Only a meld or a lay-off can have another move after it."""
    moves: list[engine.Move] = []
    for event in events[first:]:
        move = _move_behind(event)
        if move is None or (moves and isinstance(move, Pickup)):
            break
        moves.append(move)
        if not isinstance(move, engine.Meld | engine.LayOff):
            break
    if not moves:
        raise Fault(first, f"no move begins with this {name_of(events[first])}")
    return moves


def _move_behind(event: Event) -> engine.Move | None:
    match event.WhichOneof("kind"):
        case "drew" | "stock_refilled" | "round_ended":
            return engine.Draw()
        case "discarded":
            return engine.Discard(event.discarded.card)
        case "took":
            return engine.Take()
        case "took_pile":
            return engine.TakePile()
        case "melded" if event.melded.cards:
            return engine.Meld(tuple(event.melded.cards))
        case "laid_off" if event.laid_off.cards:
            return engine.LayOff(tuple(event.laid_off.cards), event.laid_off.meld)
    return None


def _round_pause_in(commit: Commit, game: Game) -> int:
    """How long a server pauses between rounds is its own setting, so any pause is accepted."""
    began = [event.turn_began for event in commit.events[:] if event.HasField("turn_began")]
    spare = millis(began[0].deadline) - millis(commit.time) - 1000 * game.setup.turn_seconds if began else 0
    return max(spare, 0)


def _why_not(command: commands.Command, refused: Refused | None, game: Game | None) -> str:
    """A refusal in words for the reader of a log. `decide` words it for the player who asked."""
    if game is not None and refused is not None and refused.move is not None:
        return f"the rules refuse seat {game.state.turn} this move: {ErrorReason.Name(refused.reason)}"
    match command:
        case commands.MakeMoves(seat):
            return f"seat {seat} is to move, and its player did not make this commit"
        case commands.Resign(seat):
            return f"seat {seat} has no player who could resign"
        case commands.ClaimWin(seat):
            return f"seat {seat} may not claim the win"
        case commands.Return(seat):
            return f"no bot stands in for a player in seat {seat}"
        case commands.UseHint():
            return (
                "only a player's first hint is recorded: on their turn, with other people and with hints on"
            )
        case commands.HandOver(target=target) if refused == STILL_PRESENT:
            return f"the player in seat {target} was there, and their turn had not lasted five minutes"
        case commands.HandOver():
            return "only a present player's seat, in a game with no clock, can be handed over"
    return refused.message if refused else "by the rules this commit changes nothing"

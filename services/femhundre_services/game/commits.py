"""Turns a change into the commit that records it, and into what the store must do besides."""

import random
from collections.abc import Sequence

from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log import Game
from femhundre_services.game import schedule
from femhundre_services.game.changes import Change
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.games import Append, Head

_markers = random.Random()  # Markers only tell histories apart. They guard no secret.


def commit_of(
    change: Change, setup: GameSetup, before: Game | None, settings: Settings, receipt: Receipt | None = None
) -> Commit:
    commit = Commit()
    commit.version = (before.version if before else 0) + len(change.events)
    commit.marker = _markers.getrandbits(32) or 1
    commit.maker = change.maker
    commit.events.extend(change.events)
    if receipt is not None:
        commit.receipt.CopyFrom(receipt)
    # Replicas' clocks differ a little, and the log's times must not go back.
    at = max(schedule.now(), schedule.millis(before.time)) if before else schedule.now()
    schedule.set_time(commit.time, at)
    if setup.turn_seconds:
        _set_deadlines(commit, setup, before, at + 1000 * setup.turn_seconds, settings)
    return commit


def _set_deadlines(
    commit: Commit, setup: GameSetup, before: Game | None, at: int, settings: Settings
) -> None:
    returned = None
    for event in commit.events[:]:
        match event.WhichOneof("kind"):
            case "turn_began":
                seat = event.turn_began.seat
                is_present = before.control(seat) == CONTROL_PLAYER if before else not setup.seats[seat].bot
                if is_present or seat == returned:
                    schedule.set_time(event.turn_began.deadline, at)
            case "round_ended":
                at += int(1000 * settings.round_pause)
            case "player_returned":
                returned = event.player_returned.seat
            case "deadline_moved":
                schedule.set_time(event.deadline_moved.deadline, at)


def append_of(
    game_id: str, commits: Sequence[Commit], before: Game | None, after: Game, due: int | None
) -> Append:
    """The write that takes the stored game from `before` (None for a new one) to `after`."""
    head = Head(before.version, before.marker) if before else Head()
    # That part of the engine's state changes only when a round is scored, a seat resigns or the game ends.
    if before is not None and before.state.game is after.state.game:
        return Append(game_id, head, commits, due)
    playing = _playing(after)
    left = _playing(before) - playing if before else set()
    return Append(game_id, head, commits, due, True, sorted(playing), sorted(left))


def _playing(game: Game) -> set[str]:
    return {
        occupant.player_id
        for seat, occupant in enumerate(game.setup.seats)
        if occupant.player_id and not game.state.ended and seat not in game.state.resigned
    }

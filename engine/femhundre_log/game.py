"""A game as its log tells it: the engine's state, and who is at the table."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.event_pb2 import MAKER_CLOCK
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.view_pb2 import CONTROL_BOT, CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN, Control
from femhundre_engine import State, evolve
from femhundre_log.codec import DECODERS
from femhundre_log.errors import LogError


class Opening(NamedTuple):
    """What a game's first event settles."""

    setup: GameSetup
    rules_version: int
    seed_hash: str
    time: Timestamp


class Attendance(NamedTuple):
    stand_ins: frozenset[int] = frozenset()
    """The seats that a bot plays until their players return."""
    timeouts: tuple[int, ...] = ()
    """By seat, how many turns in a row the clock has had to finish."""
    paused: bool = False
    handovers: int = 0
    """How often a seat has been handed to a bot."""


class Game(NamedTuple):
    """A game after some event, with nothing hidden. Treat the protobuf messages in it as read-only."""

    opening: Opening
    state: State
    attendance: Attendance
    version: int
    marker: int
    time: Timestamp
    deadline: Timestamp | None
    """When the clock runs out for the present turn, if it is running."""
    round_version: int

    @property
    def setup(self) -> GameSetup:
        return self.opening.setup

    def control(self, seat: int) -> Control.ValueType:
        if self.opening.setup.seats[seat].bot:
            return CONTROL_BOT
        if seat in self.state.resigned:
            return CONTROL_RESIGNED
        return CONTROL_STAND_IN if seat in self.attendance.stand_ins else CONTROL_PLAYER

    def host(self) -> int:
        """The first host or, while that player is away, the next one who is present."""
        first, seats = self.setup.host_seat, self.state.seats
        in_order = ((first + step) % seats for step in range(seats))
        return next((seat for seat in in_order if self.control(seat) == CONTROL_PLAYER), first)

    def __repr__(self) -> str:
        return f"<Game {self.setup.game_id} at version {self.version}: {self.state!r}>"


def fold(commits: Iterable[Commit], game: Game | None = None, *, until: int | None = None) -> Game:
    """The game after further commits, or after the event with the version `until`. It judges nothing.

    Raises LogError if the commits do not follow on from `game`, or make no sense.
    """
    opening: Any = None
    state: Any = None
    attendance, version, deadline, round_version, last = Attendance(), 0, None, 0, None
    if game is not None:
        opening, state, attendance, version, _, _, deadline, round_version = game
    mover = state.turn if state else 0  # a deal moves `state.turn` before the next turn begins
    try:
        for commit in commits:
            if version == until:
                break
            last, events = commit, commit.events[:]
            if version + len(events) != commit.version:
                raise LogError(f"the commit at version {commit.version} does not follow version {version}")
            for event in events if until is None else events[: until - version]:
                version += 1
                ((field, body),) = event.ListFields()
                kind = field.name
                if kind == "turn_began":
                    deadline = body.deadline if body.HasField("deadline") else None
                    if commit.maker == MAKER_CLOCK or attendance.timeouts[mover]:
                        attendance = _count_turn(attendance, mover, commit.maker == MAKER_CLOCK)
                    mover = body.seat
                elif kind not in _MOVES:
                    if kind == "game_started":
                        opening = Opening(body.setup, body.rules_version, body.seed_hash, commit.time)
                        attendance = Attendance(timeouts=(0,) * len(body.setup.seats))
                    elif kind == "round_dealt":
                        round_version = version
                    else:
                        attendance = _attend(attendance, kind, body)
                        deadline = _clock(deadline, state.turn, kind, body)
                    if kind not in DECODERS:
                        continue
                state = evolve(state, DECODERS[kind](body))
    except LogError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise LogError(f"event {version} does not fit the game so far") from error
    if last is None and game is not None:
        return game
    if last is None or state is None:
        raise LogError("the log holds no events")
    return Game(opening, state, attendance, version, last.marker, last.time, deadline, round_version)


_MOVES = frozenset(
    (
        "drew",
        "took",
        "took_pile",
        "stock_refilled",
        "melded",
        "laid_off",
        "discarded",
        "penalised",
        "round_ended",
    )
)


def _count_turn(attendance: Attendance, seat: int, timed_out: bool) -> Attendance:
    timeouts = list(attendance.timeouts)
    timeouts[seat] = timeouts[seat] + 1 if timed_out else 0
    return attendance._replace(timeouts=tuple(timeouts))


def _attend(attendance: Attendance, kind: str, body: Any) -> Attendance:
    match kind:
        case "seat_handed_to_bot":
            stand_ins = attendance.stand_ins | {body.seat}
            return attendance._replace(stand_ins=stand_ins, handovers=attendance.handovers + 1)
        case "player_returned" | "resigned":
            return _count_turn(attendance, body.seat, False)._replace(
                stand_ins=attendance.stand_ins - {body.seat}
            )
        case "game_paused" | "game_resumed" | "game_ended":
            return attendance._replace(paused=kind == "game_paused")
    return attendance


def _clock(deadline: Timestamp | None, turn: int, kind: str, body: Any) -> Timestamp | None:
    if kind == "deadline_moved":
        deadline = body.deadline
    elif kind == "game_ended" or (kind in ("seat_handed_to_bot", "resigned") and body.seat == turn):
        deadline = None
    return deadline

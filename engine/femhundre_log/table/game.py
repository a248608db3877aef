"""A game as its log tells it: the engine's state, and who is at the table."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.event_pb2 import MAKER_CLOCK, GameStarted, GraceExtended, SeatHandedToBot
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import GameSetup
from femhundre.v1.view_pb2 import CONTROL_BOT, CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN, Control
from femhundre_engine import State, evolve
from femhundre_log.errors import LogError
from femhundre_log.table.versions import check_rules_known
from femhundre_log.wire.codec import DECODERS, TABLE_EVENTS, unknown_event

# The events that change nothing but the engine's state.
_ONLY_CARDS = DECODERS.keys() - {"game_started", "round_dealt", "turn_began", "resigned", "game_ended"}
_FIRST_TURN_VERSION = 3  # after the start and the deal


class Opening(NamedTuple):
    """What a game's first event settles."""

    setup: GameSetup
    rules_version: int
    seed_hash: str
    time: Timestamp
    people: frozenset[int]
    """The seats that began with a person, not a bot."""


class Grace(NamedTuple):
    """The time in which a player with a stand-in does not yet count as having left, in Unix milliseconds."""

    seat: int
    start: int
    """When the seat was handed over, or when the grace was last extended."""
    end: int
    stepped_away: bool
    """Whether the player handed over their own seat."""


class Attendance(NamedTuple):
    stand_ins: frozenset[int] = frozenset()
    """The seats that a bot plays until their players return."""
    timeouts: tuple[int, ...] = ()
    """By seat, how many turns in a row the clock has had to finish."""
    paused: bool = False
    handovers: int = 0
    """How often a seat has been handed to a bot."""
    departures: tuple[int, ...] = ()
    """The seats that have resigned or have a stand-in, in the order in which their players left.

    A seat moves to the end when its grace runs out.
    """
    yet_to_play: frozenset[int] = frozenset()
    """The seats that have not finished a turn in this game."""
    overruled: frozenset[int] = frozenset()
    """The stand-ins that were put in for players who were there, and who got no grace."""
    graces: tuple[Grace, ...] = ()
    """Those that are running, in the order in which the seats were handed over."""
    changed_hands: tuple[int, ...] = ()
    """By seat, the version at which it last went to a bot or back, or 0."""
    hinted: frozenset[int] = frozenset()
    """The seats whose players have had a hint."""
    hint_version: int = 0
    """The version of the last HintUsed, or 0."""
    marker_before_hint: int = 0

    def grace_of(self, seat: int) -> Grace | None:
        return next((grace for grace in self.graces if grace.seat == seat), None)


_NO_ATTENDANCE = Attendance()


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
    clock_ahead: int = 0
    """By how many milliseconds the game's times are ahead of its server's clock, if that was set back."""
    turn_time: Timestamp = Timestamp()
    """When the present turn began or, if that was later, when its player took the seat back."""
    imported: int = 0
    """When this server imported the game, if it was unfinished and has no clock, in Unix milliseconds."""

    @property
    def setup(self) -> GameSetup:
        return self.opening.setup

    def control(self, seat: int) -> Control.ValueType:
        if seat not in self.opening.people:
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
    """The game after further commits, or after the event with the version `until`. It checks no rule.

    Raises LogError if the commits do not follow on from `game`, make no sense, or need a newer program.
    """
    opening: Any = None
    state: Any = None
    turn_time: Any = None
    attendance, version, deadline, round_version, last, imported = _NO_ATTENDANCE, 0, None, 0, None, 0
    if game is not None:
        opening, state, attendance, version, _, _, deadline, round_version, _, turn_time, imported = game
    mover = state.turn if state else 0  # a deal moves `state.turn` before the next turn begins
    try:
        for commit in commits:
            if version == until:
                break
            before, last = last or game, commit
            events, imported = commit.events[:], commit.imported_ms or imported
            if version + len(events) != commit.version:
                raise LogError(f"the commit at version {commit.version} does not follow version {version}")
            for event in events if until is None else events[: until - version]:
                version += 1
                if (kind := event.WhichOneof("kind")) is None:
                    raise unknown_event(version)
                body = getattr(event, kind)
                if kind == "turn_began":
                    deadline = body.deadline if body.HasField("deadline") else None
                    if commit.maker == MAKER_CLOCK or attendance.timeouts[mover]:
                        attendance = _count_timeouts(attendance, mover, commit.maker == MAKER_CLOCK)
                    if attendance.yet_to_play and version > _FIRST_TURN_VERSION:
                        attendance = attendance._replace(yet_to_play=attendance.yet_to_play - {mover})
                    mover, turn_time = body.seat, commit.time
                elif kind not in _ONLY_CARDS:
                    if kind == "game_started":
                        opening, turn_time = _opening(body, commit.time), commit.time
                        attendance = _first_attendance(len(body.setup.seats))
                    elif kind == "round_dealt":
                        round_version = version
                    else:
                        attendance = _attendance_after(attendance, kind, body, version, commit.time)
                        deadline = _deadline_after(deadline, state.turn, kind, body)
                        if kind == "player_returned" and body.seat == state.turn:
                            turn_time = commit.time
                        elif kind == "hint_used" and before:
                            attendance = attendance._replace(marker_before_hint=before.marker)
                    if kind in TABLE_EVENTS:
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
    return Game(
        opening,
        state,
        attendance,
        version,
        last.marker,
        last.time,
        deadline,
        round_version,
        last.clock_ahead_ms,
        turn_time,
        imported,
    )


def _opening(started: GameStarted, time: Timestamp) -> Opening:
    check_rules_known(started.rules_version, started.setup)
    people = frozenset(seat for seat, occupant in enumerate(started.setup.seats) if not occupant.bot)
    return Opening(started.setup, started.rules_version, started.seed_hash, time, people)


def _first_attendance(seats: int) -> Attendance:
    return Attendance(timeouts=(0,) * seats, yet_to_play=frozenset(range(seats)), changed_hands=(0,) * seats)


def _count_timeouts(attendance: Attendance, seat: int, timed_out: bool) -> Attendance:
    timeouts = list(attendance.timeouts)
    timeouts[seat] = timeouts[seat] + 1 if timed_out else 0
    return attendance._replace(timeouts=tuple(timeouts))


def _attendance_after(
    attendance: Attendance, kind: str, body: Any, version: int, time: Timestamp
) -> Attendance:
    if kind in ("seat_handed_to_bot", "player_returned"):
        versions = enumerate(attendance.changed_hands)
        attendance = attendance._replace(
            changed_hands=tuple(version if seat == body.seat else before for seat, before in versions)
        )
    if kind in ("seat_handed_to_bot", "resigned", "player_returned", "player_left"):
        others = tuple(seat for seat in attendance.departures if seat != body.seat)
        attendance = attendance._replace(
            departures=others if kind == "player_returned" else (*others, body.seat),
            overruled=attendance.overruled - {body.seat},
            graces=tuple(grace for grace in attendance.graces if grace.seat != body.seat),
        )
    match kind:
        case "seat_handed_to_bot":
            if body.HasField("leave_time"):
                attendance = attendance._replace(
                    graces=(*attendance.graces, _grace(body, time, body.stepped_away))
                )
            elif body.was_there:
                attendance = attendance._replace(overruled=attendance.overruled | {body.seat})
            stand_ins = attendance.stand_ins | {body.seat}
            return attendance._replace(stand_ins=stand_ins, handovers=attendance.handovers + 1)
        case "grace_extended":
            graces = (
                _grace(body, time, old.stepped_away) if old.seat == body.seat else old
                for old in attendance.graces
            )
            return attendance._replace(graces=tuple(graces))
        case "player_returned" | "resigned":
            return _count_timeouts(attendance, body.seat, False)._replace(
                stand_ins=attendance.stand_ins - {body.seat}
            )
        case "hint_used":
            return attendance._replace(hinted=attendance.hinted | {body.seat}, hint_version=version)
        case "game_paused" | "game_resumed" | "game_ended":
            return attendance._replace(paused=kind == "game_paused")
    return attendance


def _grace(event: SeatHandedToBot | GraceExtended, time: Timestamp, stepped_away: bool) -> Grace:
    return Grace(event.seat, time.ToMilliseconds(), event.leave_time.ToMilliseconds(), stepped_away)


def _deadline_after(deadline: Timestamp | None, turn: int, kind: str, body: Any) -> Timestamp | None:
    if kind == "deadline_moved":
        deadline = body.deadline
    elif kind == "game_ended" or (kind in ("seat_handed_to_bot", "resigned") and body.seat == turn):
        deadline = None
    return deadline

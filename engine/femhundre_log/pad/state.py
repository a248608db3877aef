"""A pad as its log leaves it. Times are Unix milliseconds."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from femhundre.v1.event_pb2 import SeatScore
from femhundre.v1.pad_pb2 import PadRound
from femhundre.v1.pad_records_pb2 import PadEntry, PadRoundWritten
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_engine import GameEnd, Rules
from femhundre_engine.game import ending_after
from femhundre_log.errors import LogError
from femhundre_log.wire.codec import decode_rules, unknown_event


class Round(NamedTuple):
    written: PadRound
    scores: tuple[SeatScore, ...]
    time: int  # when it was entered, which a correction does not change
    writer: str
    version: int

    @property
    def points(self) -> tuple[int, ...]:
        return tuple(score.points for score in self.scores)


class Correction(NamedTuple):
    version: int
    time: int
    writer: str
    round: int
    before: tuple[int, ...]
    after: tuple[int, ...]


class Outcome(NamedTuple):
    rounds: tuple[Round, ...]  # those that count
    totals: tuple[int, ...]
    ended: GameEnd | None = None
    end_time: int = 0

    @property
    def places(self) -> tuple[int, ...]:
        return tuple(1 + sum(other > own for other in self.totals) for own in self.totals)

    @property
    def winners(self) -> tuple[int, ...]:
        if self.ended is None or self.ended.abandoned:
            return ()
        return tuple(seat for seat, place in enumerate(self.places) if place == 1)


@dataclass(frozen=True, eq=False)
class PadState:
    """Its messages are shared between states, so copy one before changing it."""

    setup: GameSetup
    first_dealer: int
    tournament_id: str
    keeper: str  # its maker, or its tournament's organiser
    start_time: int
    time: int
    version: int = 1
    scores_version: int = 1  # of the last entry that changed the scores or the ending
    rounds: tuple[Round, ...] = ()
    corrections: tuple[Correction, ...] = ()
    ended_by_hand: tuple[str, int] | None = None  # by whom, and when
    strikers: frozenset[str] = frozenset()  # who have struck rounds out since the last was entered
    confirmers: tuple[str, ...] = ()
    is_confirmed: bool = False
    was_reopened: bool = False
    withdrawn: frozenset[str] = frozenset()  # the members who have been taken off it

    @cached_property
    def rules(self) -> Rules:
        return decode_rules(self.setup.rules)

    @cached_property
    def members(self) -> dict[str, int]:
        """Their seats, by player id."""
        return {who.player_id: seat for seat, who in enumerate(self.setup.seats) if who.player_id}

    @cached_property
    def outcome(self) -> Outcome:
        """The game ends at the first round at which the rules end it, also after a correction."""
        totals = (0,) * len(self.setup.seats)
        limit = self.setup.last_round_time.ToMilliseconds()
        for number, each in enumerate(self.rounds, 1):
            totals = tuple(total + points for total, points in zip(totals, each.points, strict=True))
            out_of_time = GameEnd.TIME_LIMIT if 0 < limit <= each.time else None
            if ended := ending_after(number, totals, self.rules) or out_of_time:
                return Outcome(self.rounds[:number], totals, ended, each.time)
        if self.ended_by_hand is None:
            return Outcome(self.rounds, totals)
        ended = GameEnd.ROUND_LIMIT if self.rounds else GameEnd.STOPPED
        return Outcome(self.rounds, totals, ended, self.ended_by_hand[1])

    @property
    def has_had_result(self) -> bool:
        return self.was_reopened or bool(self.outcome.winners)

    @property
    def writers(self) -> set[str]:
        """Those on whose word the result rests."""
        ender = self.ended_by_hand[:1] if self.ended_by_hand else ()
        return {*(each.writer for each in self.rounds), *self.strikers, *ender}

    @property
    def contributors(self) -> set[str]:
        """Those who made it, wrote on it or vouch for it."""
        return {self.keeper, *self.writers, *self.confirmers, *(each.writer for each in self.corrections)}

    @property
    def is_accepted(self) -> bool:
        """Whether a tournament may go by the result. Unlike a season, it takes its organiser's word."""
        return self.is_confirmed or (self.keeper in self.confirmers and self.keeper not in self.members)


def evolve(pad: PadState | None, entry: PadEntry, time: int) -> PadState:
    kind, by = entry.WhichOneof("kind"), entry.player_id
    if (pad is None) != (kind == "started"):
        raise LogError("a pad's log begins with its start, and has only one")
    if pad is None:
        started = entry.started
        return PadState(started.setup, started.first_dealer, started.tournament_id, by, time, time)
    after = _apply(replace(pad, version=pad.version + 1, time=time), entry)
    can_reopen = kind == "ended" or after.corrections is not pad.corrections
    if can_reopen and pad.has_had_result and not after.has_had_result:
        return replace(after, was_reopened=True)
    return after


def _apply(pad: PadState, entry: PadEntry) -> PadState:
    by, time = entry.player_id, pad.time
    match entry.WhichOneof("kind"):
        case "round_written":
            return _write(_unconfirmed(pad), entry.round_written, by)
        case "round_struck":
            pad = _corrected(_unconfirmed(pad), by, entry.round_struck, ())
            return replace(pad, rounds=pad.rounds[:-1], strikers=pad.strikers | {by})
        case "ended":
            return replace(_unconfirmed(pad), ended_by_hand=(by, time) if entry.ended else None)
        case "confirmed":
            pad = replace(pad, confirmers=(*pad.confirmers, by))
            return replace(pad, is_confirmed=pad.is_confirmed or entry.confirmed.as_admin or _is_vouched(pad))
        case "name_removed":
            setup = copy(pad.setup)
            withdrawn = pad.withdrawn | ({setup.seats[entry.name_removed].player_id} - {""})
            setup.seats[entry.name_removed].Clear()
            return replace(pad, setup=setup, withdrawn=withdrawn)
        case "handed_to":
            return replace(pad, keeper=entry.handed_to)
    raise unknown_event(pad.version)


def scrubbed(entry: PadEntry, pad: PadState) -> PadEntry:
    """The entry without the typed names that have since been removed."""
    entry = copy(entry)
    for then, now in zip(entry.started.setup.seats, pad.setup.seats, strict=False):
        then.name = now.name
    return entry


def _unconfirmed(pad: PadState) -> PadState:
    return replace(pad, scores_version=pad.version, confirmers=(), is_confirmed=False)


def _write(pad: PadState, entry: PadRoundWritten, by: str) -> PadState:
    number, new = entry.round, Round(entry.written, tuple(entry.scores), pad.time, by, pad.version)
    if number > len(pad.rounds):
        return replace(pad, rounds=(*pad.rounds, new), strikers=frozenset())
    new = new._replace(time=pad.rounds[number - 1].time)
    rounds = (*pad.rounds[: number - 1], new, *pad.rounds[number:])
    return replace(_corrected(pad, by, number, new.points), rounds=rounds)


def _corrected(pad: PadState, by: str, number: int, after: tuple[int, ...]) -> PadState:
    correction = Correction(pad.version, pad.time, by, number, pad.rounds[number - 1].points, after)
    return replace(pad, corrections=(*pad.corrections, correction))


def _is_vouched(pad: PadState) -> bool:
    """Whether every score, and the win, has the word of a member at the table besides whoever gains by it."""
    # A program does what its owner says, so its word counts for nothing.
    members = {player: seat for player, seat in pad.members.items() if not pad.setup.seats[seat].bot_player}
    vouching, writers = [player for player in pad.confirmers if player in members], pad.writers
    # Anyone can sign up and keep a pad, so a writer with no seat may be the winner under another name.
    return len(vouching) > 1 or any(
        player not in writers and (members[player] not in pad.outcome.winners or writers <= members.keys())
        for player in vouching
    )

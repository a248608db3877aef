"""What the clients saw, and what was stored in the end. It holds facts only: checker.py judges them.

Its times come from `time.monotonic`, since the faults spoil the services' wall clocks.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from femhundre.v1.inbox_pb2 import WatchInboxResponse
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import PlayerStats, Scoreboard, Standing
from femhundre.v1.tournament_pb2 import Heat, Tournament


class Answer(NamedTuple):
    """A definite answer: the version after the request, or the reason for refusing it."""

    asked_at: float
    version: int = 0
    marker: int = 0
    """0 where the answer came on a stream, and so had none."""
    refusal: str = ""


@dataclass
class Request:
    seat: int
    request_id: str
    first_sent: float
    answers: list[Answer] = field(default_factory=list)
    """One for each time that it was sent and answered."""


@dataclass
class Watch:
    """One viewer's messages over all reconnections, with their times. None stands for HISTORY_CHANGED."""

    viewer: int | None
    messages: list[tuple[float, bytes | None]] = field(default_factory=list)
    is_late: bool = False
    """Whether it began after the game had ended."""
    is_pinned: bool = False
    """Whether it keeps to one replica, and so waits for that one's restart."""


class Reply(NamedTuple):
    """The update or view that a unary call gave, as a MakeMovesResponse."""

    at: float
    viewer: int | None
    data: bytes


@dataclass
class GameRecord:
    game_id: str = ""
    asked_for_at: float = 0
    requests: list[Request] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    boards_watched: list[Scoreboard] = field(default_factory=list)
    inboxes: dict[int, list[WatchInboxResponse]] = field(default_factory=dict)
    """By seat, the messages of the players who hold an inbox."""
    is_timed: bool = False
    """Whether it had a spectator on every replica, so that some viewer heard of each commit at once."""

    # Read once the faults are over.
    log: list[Commit] = field(default_factory=list)
    file: str = ""
    board: Scoreboard | None = None


@dataclass
class TournamentRecord:
    shown: Tournament = field(default_factory=Tournament)
    """As its organiser last saw it."""
    asked_at: dict[int, float] = field(default_factory=dict)
    """By heat, when its start was first asked for."""
    started: list[Heat] = field(default_factory=list)
    """The heats as they were acknowledged."""
    open_games: list[str] = field(default_factory=list)
    """Those that its entrants still had once the run's last tournament had finished."""


@dataclass
class Fault:
    name: str
    began: float
    ended: float = math.inf
    stops_play: bool = False
    """Whether Redis may have been out of every replica's reach, so that no deadline could be kept."""


class Reading(NamedTuple):
    """What a client was told of the past, over however many pages."""

    kind: str
    """`feed`, `listing`, `history`, `records` or `audit`."""
    began: float
    ended: float
    items: list
    subject: str | int = ""
    """The id of the game after which a feed began, whose history it is, or how many renames were made."""
    is_whole: bool = True
    """False if the reader stopped before the end."""
    is_final: bool = False
    """Whether it began after all the games had been counted."""


@dataclass
class History:
    shown_is_durable: bool
    """False under failovers, where only what was acknowledged is promised to last."""
    games: list[GameRecord] = field(default_factory=list)
    tournaments: list[TournamentRecord] = field(default_factory=list)
    moves: int = 0
    """The players' acknowledged moves, each counted once. Bots and clocks add to the logs besides."""
    last_news: float = 0
    beats: list[float] = field(default_factory=list)
    """A clock that slows down with the machine. A beat takes 0.1 s, and as many moves as there are tables."""
    faults: list[Fault] = field(default_factory=list)
    timed_deaths: list[float] = field(default_factory=list)
    """The times at which a game replica was killed while no other fault was active."""
    errors: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Every error, by reason and message."""
    surprises: list[str] = field(default_factory=list)
    """Errors that none of the injected faults can explain."""
    tokens: list[str] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """The acknowledged names of the one member whom an admin keeps renaming."""
    calm_from: float = math.inf
    """When the services have had time to recover from the last fault."""

    # Read once the faults are over.
    service_logs: str = ""
    results: list[GameResult] = field(default_factory=list)
    """In the order of the log of results."""
    stats: dict[str, PlayerStats] = field(default_factory=dict)
    public_stats: dict[str, PlayerStats] = field(default_factory=dict)
    """The same, as a stranger gets them."""
    leaderboard: list[Standing] = field(default_factory=list)
    audit: list[str] = field(default_factory=list)
    """Where the stored scoreboards, ratings and statistics differ from a rebuild."""
    leftovers: list[str] = field(default_factory=list)
    """What Redis still holds that should have moved, and what the archive lacks."""
    archived_by: list[int] = field(default_factory=list)
    """How many games each game replica archived once the faults were over."""

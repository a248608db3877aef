"""What the clients saw, and what was stored in the end. It holds facts only: checker.py judges them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import Scoreboard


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
    answers: list[Answer] = field(default_factory=list)
    """One for each time that it was sent and answered."""


@dataclass
class Watch:
    """One viewer's messages over all reconnections. None stands for HISTORY_CHANGED."""

    viewer: int | None
    messages: list[tuple[float, bytes | None]] = field(default_factory=list)


@dataclass
class GameRecord:
    game_id: str = ""
    requests: list[Request] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    replies: list[tuple[int, bytes]] = field(default_factory=list)
    """The seats' MakeMovesResponses."""
    boards_watched: list[Scoreboard] = field(default_factory=list)

    # Read once the faults are over.
    log: list[Commit] = field(default_factory=list)
    file: str = ""
    board: Scoreboard | None = None
    results: list[GameResult] = field(default_factory=list)


@dataclass
class History:
    shown_is_durable: bool
    """False under failovers, where only what was acknowledged is promised to last."""
    games: list[GameRecord] = field(default_factory=list)
    moves: int = 0
    """The players' acknowledged moves, each counted once. Bots and clocks add to the logs besides."""
    last_news: float = 0
    faults: list[tuple[float, str]] = field(default_factory=list)
    timed_deaths: list[float] = field(default_factory=list)
    """When a game replica died with nothing else amiss."""
    errors: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Every error, by reason and message."""
    surprises: list[str] = field(default_factory=list)
    """Failures for which no fault is an excuse."""
    tokens: list[str] = field(default_factory=list)
    service_logs: str = ""
    audit: list[str] = field(default_factory=list)
    """Where the stored scoreboards, ratings and statistics differ from a rebuild."""

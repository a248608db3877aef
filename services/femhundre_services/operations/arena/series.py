"""A series of games between bots, spread over the cores, with the seats rotated over the same deals."""

import hashlib
import math
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from femhundre_engine import Rules
from femhundre_services.operations.arena.game import Outcome, load_bot, play_game
from femhundre_services.runtime.workers import cores, in_workers
from femhundre_services.store.errors import OperatorError

_Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Series:
    bots: Sequence[str]
    games: int
    seed: str
    rules: Rules
    logs: Path | None
    """The folder to write the games to."""


@dataclass(slots=True)
class Standing:
    """One entrant's results. A shared win counts as a fraction."""

    bot: str
    games: int = 0
    wins: float = 0
    points: int = 0
    moves: int = 0
    seconds: float = 0

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """The Wilson score interval at 95%, which stays accurate near 0 and 1."""
        rate, weight = self.win_rate, _Z_95**2 / self.games
        centre = (rate + weight / 2) / (1 + weight)
        margin = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
        return max(0.0, centre - margin), min(1.0, centre + margin)

    @property
    def mean_total(self) -> float:
        return self.points / self.games

    @property
    def ms_per_move(self) -> float:
        return 1000 * self.seconds / max(self.moves, 1)


def play_series(series: Series, workers: int | None, on_game: Callable[[], object]) -> list[Standing]:
    """The standings in the order named. They depend on the seed, and not on the number of workers."""
    bots = series.bots
    with redirect_stdout(sys.stderr):
        for name in bots:
            load_bot(name)
    if series.logs:
        _prepare_folder(series.logs)
    standings = [Standing(name) for name in bots]
    outcomes = in_workers(partial(_play, series), range(series.games), min(workers or cores(), series.games))
    for game, outcome in enumerate(outcomes):
        for seat, entrant in enumerate(seating(len(bots), game)):
            standing = standings[entrant]
            standing.games += 1
            standing.wins += 1 / len(outcome.ended.winners) if seat in outcome.ended.winners else 0
            standing.points += outcome.ended.totals[seat]
            standing.moves += outcome.moves[seat]
            standing.seconds += outcome.seconds[seat]
        on_game()
    return standings


def seating(entrants: int, game: int) -> list[int]:
    """Which entrant has each seat."""
    return [(seat + game) % entrants for seat in range(entrants)]


def deal_seed(seed: str, entrants: int, game: int) -> bytes:
    """The same for a whole rotation of the seats, so that every entrant gets to play every hand."""
    return hashlib.sha256(f"arena/{seed}/{game // entrants}".encode(errors="backslashreplace")).digest()


def _prepare_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OperatorError(f"cannot make the folder {folder}: {error.strerror}") from None
    if any(folder.glob("game-*.jsonl")):
        raise OperatorError(f"{folder} holds the games of another series: name a new folder")


def _play(series: Series, game: int) -> Outcome:
    bots = series.bots
    seated = [bots[entrant] for entrant in seating(len(bots), game)]
    log = series.logs and series.logs / f"game-{game + 1:0{len(str(series.games))}}.jsonl"
    return play_game(seated, deal_seed(series.seed, len(bots), game), series.rules, log)

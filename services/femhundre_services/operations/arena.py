"""A match of many games between bots, spread over the cores, with the seats rotated over the same deals."""

import hashlib
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from dataclasses import dataclass

from femhundre_services.operations.arena_game import Outcome, load_bot, play_game
from femhundre_services.store.errors import OperatorError

_Z_95 = 1.959964
_GAMES_AHEAD_A_WORKER = 8


@dataclass(slots=True)
class Standing:
    """One entrant's results. A shared win counts as its share."""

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
        """Wilson's 95% interval, which stays honest near 0 and 1."""
        rate, pull = self.win_rate, _Z_95**2 / self.games
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        return max(0.0, centre - reach), min(1.0, centre + reach)

    @property
    def mean_total(self) -> float:
        return self.points / self.games

    @property
    def ms_a_move(self) -> float:
        return 1000 * self.seconds / max(self.moves, 1)


def run_match(
    bots: Sequence[str], games: int, seed: str, workers: int | None, on_game: Callable[[], object]
) -> list[Standing]:
    """The standings in the order named. They depend on the seed, and not on the number of workers."""
    with redirect_stdout(sys.stderr):
        for name in bots:
            load_bot(name)
    standings = [Standing(name) for name in bots]
    for game, outcome in enumerate(_outcomes(bots, games, seed, min(workers or _cores(), games))):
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


def _outcomes(bots: Sequence[str], games: int, seed: str, workers: int) -> Iterator[Outcome]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    ahead: deque[Future[Outcome]] = deque()
    try:
        for game in range(games):
            seated = [bots[entrant] for entrant in seating(len(bots), game)]
            ahead.append(pool.submit(play_game, seated, deal_seed(seed, len(bots), game)))
            if len(ahead) >= workers * _GAMES_AHEAD_A_WORKER:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    except BrokenProcessPool:
        raise OperatorError("a worker process died in the middle of a game") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    # Ctrl-C reaches the whole process group, and only the parent should have anything to say about it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # What a bot prints must not end up among the results.
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

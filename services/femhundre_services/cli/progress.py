"""Reports the progress of a long command, and each problem that it meets, on standard error."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from time import monotonic

from femhundre_services.cli.output import print_error

_BAR_WIDTH = 30


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """Updates one line on a terminal, or else prints a line every 5 s. A short run shows nothing."""

    def __init__(self, label: str, total: int | Callable[[], int] | None = None) -> None:
        self._label = label
        self._total = total
        self._on_terminal = sys.stderr.isatty()
        self._interval = 0.25 if self._on_terminal else 5
        self._next = monotonic() + max(self._interval, 1)
        self._shown = False
        self.done = 0
        self.problems = 0

    def __exit__(self, *_: object) -> None:
        self.clear()

    def step(self, problem: object = None) -> None:
        self.done += 1
        if problem is not None:
            self.problems += 1
            self.clear()
            print_error(problem)
        self.reach(self.done)

    def reach(self, done: int) -> None:
        self.done = done
        if monotonic() > self._next:
            self._next, self._shown = monotonic() + self._interval, self._on_terminal
            total = self._total() if callable(self._total) else self._total
            of_total = f" of {max(total, self.done):,}" if total else ""
            end = f"{self._bar(total)}\r" if self._on_terminal else "\n"
            print(f"{self._label}: {self.done:,}{of_total}", end=end, file=sys.stderr, flush=True)

    def _bar(self, total: int | None) -> str:
        return f" [{'#' * (_BAR_WIDTH * self.done // max(total, self.done)):<{_BAR_WIDTH}}]" if total else ""

    def clear(self) -> None:
        """Erase the progress line."""
        if self._shown:
            self._shown = False
            print("\x1b[K", end="", file=sys.stderr, flush=True)

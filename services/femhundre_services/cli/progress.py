"""Progress on a long run, and its problems as they come. Both go to standard error."""

import sys
from time import monotonic
from typing import Self


class Progress:
    """A short run shows nothing. A terminal gets one line that changes, and a log a line now and then."""

    def __init__(self, doing: str, total: int | None = None) -> None:
        self._doing = doing
        self._total = total
        self._on_terminal = sys.stderr.isatty()
        self._interval = 0.25 if self._on_terminal else 5
        self._next = monotonic() + max(self._interval, 1)
        self._shown = False
        self.done = 0
        self.problems = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def step(self, problem: object = None) -> None:
        self.done += 1
        if problem is not None:
            self.problems += 1
            self.clear()
            print(f"femhundre: {problem}", file=sys.stderr)
        if monotonic() > self._next:
            self._next, self._shown = monotonic() + self._interval, self._on_terminal
            of_total = f" of {max(self._total, self.done):,}" if self._total else ""
            end = "\r" if self._on_terminal else "\n"
            print(f"{self._doing}: {self.done:,}{of_total}", end=end, file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Make room for other output."""
        if self._shown:
            self._shown = False
            print("\x1b[K", end="", file=sys.stderr, flush=True)

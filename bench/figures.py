"""How results are gathered and shown."""

import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple


class Figure(NamedTuple):
    key: str
    value: float
    detail: str


class Samples:
    """Named series of measurements, interleaved so that changes in the machine's speed affect all equally."""

    def __init__(self) -> None:
        self._series: dict[str, list[float]] = defaultdict(list)

    def add(self, name: str, value: float) -> None:
        self._series[name].append(value)
        print(f"  {name}: {value:,.2f}", file=sys.stderr)

    def median(self, name: str) -> float:
        return median(self._series[name])

    def ratio(self, key: str, ours: str, theirs: str, unit: str) -> Figure:
        """The median of the ratios within each round of measurements."""
        ratios = [a / b for a, b in zip(self._series[ours], self._series[theirs], strict=True)]
        medians = f"{_rounded(self.median(ours))} over {_rounded(self.median(theirs))} {unit}"
        return Figure(key, median(ratios), f"{medians}; {_rounded(min(ratios))} to {_rounded(max(ratios))}")


async def median_ms(call: Callable[[Any], Awaitable[object]], requests: Iterable[Any]) -> float:
    times = []
    for request in requests:
        began = perf_counter()
        await call(request)
        times.append(1000 * (perf_counter() - began))
    return median(times)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.2f}" if value >= 0.1 else f"{value:.4f}"


def table_of(figures: Sequence[Figure]) -> str:
    rows = [f"| `{figure.key}` | {_rounded(figure.value)} | {figure.detail} |" for figure in figures]
    return "\n".join(["| Figure | Value | Detail |", "|---|---|---|", *rows])

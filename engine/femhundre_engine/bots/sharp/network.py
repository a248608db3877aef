"""The value networks: the lead in points to expect from a position over the rest of the round."""

from collections.abc import Sequence
from math import dist, hypot
from operator import mul

from . import house_weights, weights
from .outlook import Features


class _Network:
    def __init__(self, hidden: Sequence[Sequence[int]], output: Sequence[int]) -> None:
        units = [(bias / 1000, tuple(weight / 1000 for weight in row)) for bias, *row in hidden]
        # w·x is (|w|² + |x|² - |w - x|²) / 2, and `dist` runs in C: far faster than summing products.
        self._shifted = [(2 * bias + hypot(*row) ** 2, row) for bias, row in units]
        self._bias, *self._output = output

    def value(self, position: Features) -> float:
        size = hypot(*position) ** 2
        doubled = [shift + size - dist(row, position) ** 2 for shift, row in self._shifted]
        units = [unit if unit > 0 else 0.0 for unit in doubled]
        return (self._bias + float(sum(map(mul, self._output, units))) / 2) / 1000


_BY_INPUTS = {
    len(each.HIDDEN[0]) - 1: _Network(each.HIDDEN, each.OUTPUT) for each in (weights, house_weights)
}


def value(position: Features) -> float:
    """A position under house rules has more features, and a network of its own."""
    return _BY_INPUTS[len(position)].value(position)

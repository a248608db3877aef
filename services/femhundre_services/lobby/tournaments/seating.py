"""Seats a tournament's heats, so that few meet twice and the smaller tables go round. No I/O.

It is a tabu search: it keeps making the best swap of two players within a heat, but does not move the same
player again at once. All the heats that remain are planned together, since a good next heat may leave no good
last one.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

Entrant = TypeVar("Entrant", bound=Hashable)
Heat = list[list[Entrant]]
"""Its tables, the larger first."""

_REPEAT = 4
"""What a second meeting weighs in choosing a swap, against one turn too many at a smaller table."""
_SWAPS_WEIGHED = 120
_PATIENCE = 1000
"""Swaps that bring no better plan, after which the best so far is taken."""


class _Swap(NamedTuple):
    heat: int
    one: int
    other: int


def table_sizes(players: int, *, pairs: bool = False) -> list[int]:
    """Three or four, or with `pairs` two. Five share one table, as do three of an odd number in pairs."""
    if pairs and players > 3:
        return [2 + players % 2] + [2] * (players // 2 - 1)
    if players <= 5:
        return [players]
    tables = -(-players // 4)
    return [4] * (players - 3 * tables) + [3] * (4 * tables - players)


def plan(
    entrants: Sequence[Entrant],
    heats: int,
    past: Sequence[Heat[Entrant]] = (),
    *,
    pairs: bool = False,
    seed: int | str = 0,
) -> list[Heat[Entrant]]:
    """The next heats. `past` may hold players who have since left, and lack those who came late."""
    numbers = {entrant: number for number, entrant in enumerate(entrants)}
    search = _Search(table_sizes(len(entrants), pairs=pairs), heats, random.Random(seed))
    for heat in past:
        for table in heat:
            is_smaller = len(table) < max(map(len, heat))
            search.count([numbers[entrant] for entrant in table if entrant in numbers], is_smaller)
    return [[[entrants[number] for number in sorted(table)] for table in heat] for heat in search.run()]


class _Search:
    """Players are numbers here. A plan's cost is its repeated meetings first, and then its unfairness."""

    def __init__(self, sizes: list[int], heats: int, dice: random.Random) -> None:
        self._dice, self._players = dice, range(sum(sizes))
        self._is_smaller = [size < sizes[0] for size in sizes]
        # With fewer tables than seats at one, some meet again in any plan, and there is little to search.
        self._patience = _PATIENCE if len(sizes) >= sizes[0] else _PATIENCE // 5
        self._met: list[Counter[int]] = [Counter() for _ in self._players]
        self._smaller = [0 for _ in self._players]
        self._heats: list[Heat[int]] = []
        for _ in range(heats):
            order = iter(dice.sample(self._players, len(self._players)))
            self._heats.append([[next(order) for _ in range(size)] for size in sizes])
        self._table_of = [{p: at for at, table in enumerate(heat) for p in table} for heat in self._heats]
        for heat in self._heats:
            for table, is_smaller in zip(heat, self._is_smaller, strict=True):
                self.count(table, is_smaller)

    def count(self, table: list[int], is_smaller: bool, step: int = 1) -> None:
        for one, other in combinations(table, 2):
            self._met[one][other] += step
            self._met[other][one] += step
        for player in table:
            self._smaller[player] += step * is_smaller

    def run(self) -> list[Heat[int]]:
        self._mean_turns = sum(self._smaller) / len(self._smaller)
        cost = least = (0, 0)
        since_best: list[_Swap] = []
        rests_until: Counter[tuple[int, int]] = Counter()
        for step, swaps in enumerate(self._choices()):
            weighed = []
            for swap in swaps:
                repeats, unfairness = self._change(*swap)
                after = cost[0] + repeats, cost[1] + unfairness
                if after < least or all(rests_until[swap.heat, p] <= step for p in (swap.one, swap.other)):
                    weighed.append((_REPEAT * repeats + unfairness, self._dice.random(), after, swap))
            if weighed:
                *_, cost, swap = min(weighed)
                self._swap(*swap)
                for player in (swap.one, swap.other):
                    rests_until[swap.heat, player] = step + self._dice.randint(2, 5)
                since_best.append(swap)
                if cost < least:
                    least, since_best = cost, []
                elif len(since_best) == self._patience:
                    break
        for swap in reversed(since_best):
            self._swap(*swap)
        return self._heats

    def _choices(self) -> Iterator[list[_Swap]]:
        """Swaps to choose among, for as long as anyone is badly seated."""
        seats = [(heat, player) for heat in range(len(self._heats)) for player in self._players]
        swaps: list[_Swap] = []
        is_perfect = len(self._is_smaller) == 1
        while not is_perfect:
            is_perfect, fewest = True, min(self._smaller)
            self._dice.shuffle(seats)
            for heat, one in seats:
                at, met = self._table_of[heat], self._met[one]
                has_too_many = self._is_smaller[at[one]] and self._smaller[one] > fewest + 1
                if has_too_many or any(met[other] > 1 for other in self._heats[heat][at[one]]):
                    is_perfect = False
                    others = self._dice.sample(self._players, min(len(self._players), _SWAPS_WEIGHED))
                    swaps += [_Swap(heat, one, other) for other in others if at[one] != at[other]]
                    if len(swaps) >= _SWAPS_WEIGHED // 2:
                        yield swaps
                        swaps = []

    def _change(self, heat: int, one: int, other: int) -> tuple[int, int]:
        repeats, unfairness, at = 0, 0, self._table_of[heat]
        for player, replaced in ((one, other), (other, one)):
            met, old, new = self._met[player], at[player], at[replaced]
            repeats += sum(met[p] for p in self._heats[heat][new] if p != replaced)
            repeats -= sum(met[p] - 1 for p in self._heats[heat][old] if p != player)
            if self._is_smaller[old] != self._is_smaller[new]:
                had, gain = self._smaller[player], 1 if self._is_smaller[new] else -1
                unfairness += self._unfairness(had + gain) - self._unfairness(had)
        return repeats, unfairness

    def _unfairness(self, turns: int) -> int:
        """Of so many turns at a smaller table. One player far from the mean is worse than several near it."""
        return round(2 * (turns - self._mean_turns) ** 4)

    def _swap(self, heat: int, one: int, other: int) -> None:
        at = self._table_of[heat]
        for player, replaced in ((one, other), (other, one)):
            table, is_smaller = self._heats[heat][at[replaced]], self._is_smaller[at[replaced]]
            self.count(table, is_smaller, -1)
            table[table.index(replaced)] = player
            self.count(table, is_smaller)
        at[one], at[other] = at[other], at[one]

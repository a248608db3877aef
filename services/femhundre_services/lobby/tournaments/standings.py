"""The points of a heat, and the standings that they add up to. No I/O."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from femhundre_services.lobby.tournaments.state import Heat, Tournament

UNIT = 120
"""Points and margins are counted in 120ths. Those of a table of 2 to 5 are then whole, so ties are exact."""


class Score(NamedTuple):
    points: int
    margin: int


class Line(NamedTuple):
    entrant: int
    place: int
    points: int
    margin: int
    adjustment: int
    """In whole points."""


def places_of(totals: Sequence[int], resigned: Collection[int] = ()) -> list[int]:
    ranks = [(False, 0) if seat in resigned else (True, total) for seat, total in enumerate(totals)]
    return [1 + sum(other > own for other in ranks) for own in ranks]


def scores_of(totals: Sequence[int], places: Sequence[int], missed: Collection[int] = ()) -> list[Score]:
    """By seat: 100 times the share of the others whom it finished above, and its total less the mean.

    A seat whose player never came is below all who did, and gets nothing for what its bot achieved.
    """
    seats = len(totals)
    places = [seats + 1 if seat in missed else place for seat, place in enumerate(places)]
    halves = [sum((own < other) + (own <= other) for other in places) - 1 for own in places]
    return [
        Score(0, 0)
        if seat in missed
        else Score(100 * UNIT * above // (2 * (seats - 1)), UNIT * total - UNIT * sum(totals) // seats)
        for seat, (above, total) in enumerate(zip(halves, totals, strict=True))
    ]


@lru_cache(256)
def heat_scores(heat: Heat) -> dict[int, Score]:
    """By entrant, for the tables that have a result."""
    scores: dict[int, Score] = {}
    for table in heat.tables:
        if result := table.result:
            by_seat = scores_of(result.totals, result.places, result.missed)
            scores.update(zip(table.seats, by_seat, strict=True))
    return scores


def standings(cup: Tournament) -> list[Line]:
    """Best first, and then by number. Whoever withdrew without playing is left out."""
    points, margins, adjustments = ([0] * (len(cup.entrants) + 1) for _ in range(3))
    for heat in cup.heats:
        for number, score in heat_scores(heat).items():
            points[number] += score.points
            margins[number] += score.margin
    for each in cup.adjustments:
        adjustments[each.entrant] += each.points
        points[each.entrant] += UNIT * each.points
    ranked = sorted(
        (-points[each.number], -margins[each.number], each.number)
        for each in cup.entrants
        if not each.is_withdrawn or any(each.number in heat.table_of for heat in cup.heats)
    )
    places: dict[tuple[int, int], int] = {}
    return [
        Line(n, places.setdefault((points[n], margins[n]), place), points[n], margins[n], adjustments[n])
        for place, (_, _, n) in enumerate(ranked, 1)
    ]

"""Who plays in the next heat, and where they sit. No I/O."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from femhundre.v1.tournament_pb2 import ATTENDANCE_PRESENT
from femhundre_services.lobby.tournaments.seating import plan, table_sizes
from femhundre_services.lobby.tournaments.standings import standings
from femhundre_services.lobby.tournaments.state import Draw, Entrant, Table, Tournament


class Silence(NamedTuple):
    """When each player's device was last heard from, and since when that shows them to be there."""

    last_seen: Mapping[str, int] = {}
    since: int = 0


def field_of(cup: Tournament, silence: Silence) -> list[int]:
    """The entrants who are there."""
    return [each.number for each in cup.entrants if not each.is_withdrawn and _is_there(cup, each, silence)]


def _is_there(cup: Tournament, entrant: Entrant, silence: Silence) -> bool:
    if entrant.attendance:
        return entrant.attendance == ATTENDANCE_PRESENT
    if entrant.player_id not in silence.last_seen:
        return True
    seen = max(silence.last_seen[entrant.player_id], entrant.entered)
    for heat in reversed(cup.heats):
        if at := heat.table_of.get(entrant.number):
            if (table := heat.tables[at - 1]).was_left_by(entrant.number):
                return seen > max(silence.since, table.ended)
            if heat is cup.heats[-1]:  # Nobody need look at their phone before the pause is over.
                return cup.is_playing or max(seen, heat.ended, cup.next_start) > silence.since
            break
    return seen > silence.since


def is_by_standings(cup: Tournament) -> bool:
    return cup.settings.last_heat_by_standings and cup.heats_to_come == 1 and bool(cup.heats)


def holds(cup: Tournament, field: Collection[int]) -> bool:
    """Whether the seating that has been drawn is to be kept, and mended if need be."""
    if cup.draw is None:
        return False
    return cup.draw.is_edited or (cup.draw.field == set(field) and not is_by_standings(cup))


def new_draw(cup: Tournament, field: Sequence[int], seed: str) -> Draw:
    """It may compute for half a second."""
    settings = cup.settings
    if is_by_standings(cup):
        present = set(field)
        order = (line.entrant for line in standings(cup) if line.entrant in present)
        sizes = table_sizes(len(field), pairs=settings.pairs)
        return Draw(tuple(Table(tuple(next(order) for _ in range(size))) for size in sizes))
    past = [[list(table.seats) for table in heat.tables] for heat in cup.heats]
    heats = max(1, cup.heats_to_come - settings.last_heat_by_standings)
    tables, dice = plan(field, heats, past, pairs=settings.pairs, seed=seed)[0], random.Random(seed)
    return Draw(tuple(Table(tuple(dice.sample(table, len(table)))) for table in tables))


def mended(cup: Tournament, draw: Draw, field: Sequence[int]) -> Draw:
    """The seating for another field, with as few moved as the tables' sizes allow."""
    if draw.field == (present := set(field)):
        return draw
    sizes = table_sizes(len(field), pairs=cup.settings.pairs)
    seats = [[number for number in table.seats if number in present] for table in draw.tables]
    seats += [[] for _ in sizes[len(seats) :]]
    fullest = sorted(range(len(seats)), key=lambda at: -len(seats[at]))
    size_of = dict(zip(fullest, sizes, strict=False))
    seats = [table[: size_of.get(at, 0)] for at, table in enumerate(seats)]
    met = Counter(pair for _, _, table in cup.tables() for pair in permutations(table.seats, 2))
    for number in sorted(present.difference(*seats)):
        free = (table for at, table in enumerate(seats) if len(table) < size_of.get(at, 0))
        min(free, key=lambda table: sum(met[number, other] for other in table)).append(number)
    marked = {at for at, table in enumerate(draw.tables) if table.real_cards}
    return draw._replace(
        tables=tuple(Table(tuple(each), at in marked) for at, each in enumerate(seats) if each)
    )

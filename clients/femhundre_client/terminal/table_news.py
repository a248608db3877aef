"""What has changed at a table, in sentences."""

from collections.abc import Iterator

from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, Table, TableSeat
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import plain

from .text import level_name, rules_line

HOST_MAY_START = "The host can start with a bot, or with fewer seats."
_HOW_TO_START = "Type start to play with a bot in that seat, or first seats N to play with fewer."


def table_names(table: Table) -> list[str]:
    """One for each seat, and empty for a free one."""
    return [plain(name) for name in seat_names(seat.occupant for seat in table.seats)]


def table_news(before: Table, after: Table, viewer: str) -> Iterator[str]:
    """The viewer is not told of their own coming and going."""
    was, now = _taken_seats(before), _taken_seats(after)
    for key, (name, seat) in was.items():
        if key in now or key == viewer:
            continue
        if seat.occupant.bot or key in after.removed_player_ids:
            yield f"The host removed {name}."
        elif seat.invited:
            yield f"{name} declined the {'challenge' if after.challenge else 'rematch'}."
            if after.state == TABLE_STATE_OPEN:
                yield _HOW_TO_START if after.host_player_id == viewer else HOST_MAY_START
        else:
            yield f"{name} left."
    for key, (name, seat) in now.items():
        if key in was and was[key][1].occupant.bot != seat.occupant.bot:
            yield f"{name} now plays at the level {level_name(seat.occupant.bot)}."
        if key != viewer and not seat.invited and (key not in was or was[key][1].invited):
            yield f"{name} joined."
    if (host := after.host_player_id) != before.host_player_id and host in now:
        yield "You are now the host." if host == viewer else f"{now[host][0]} is now the host."
    if _terms(after) != _terms(before):
        yield f"The rules are now: {_terms(after)}."


def _taken_seats(table: Table) -> dict[str, tuple[str, TableSeat]]:
    """By player id, or by a bot's name."""
    return {
        seat.occupant.player_id or seat.occupant.name: (name, seat)
        for name, seat in zip(table_names(table), table.seats, strict=True)
        if name
    }


def _terms(table: Table) -> str:
    return f"{len(table.seats)} seats · {rules_line(table)}"

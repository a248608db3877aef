"""The rows that follow from the score pads' results. These functions block."""

from collections.abc import Collection
from typing import Any, NamedTuple
from zlib import crc32

from sqlalchemy import Connection, Integer, Select, cast, func, select, tuple_

from femhundre.v1.projection_pb2 import PadTallies, Tally
from femhundre_log.pad.state import PadState
from femhundre_log.pad.views import result_of
from femhundre_services.store.archive.database import replace_rows, writing
from femhundre_services.store.archive.schema import PAD_RESULTS, PAD_SEATS
from femhundre_services.store.shared.game_results import Kind

Row = dict[str, object]
_PADS, _SEATS = PAD_RESULTS.c, PAD_SEATS.c


class Rows(NamedTuple):
    results: list[Row]
    seats: list[Row]


def rows_of(pad: PadState | None) -> Rows:
    """A reopened pad keeps a row with no end, so that a late writer cannot bring its result back."""
    if pad is None or not pad.has_had_result:
        return Rows([], [])
    pad_id, result = pad.setup.game_id, result_of(pad, {})
    row: Row = {
        "pad_id": pad_id,
        "version": pad.version,
        "update_time": pad.time,
        "end_time": pad.outcome.end_time if result else None,
        "position": crc32(pad_id.encode()),
        "kind": int(Kind.of(pad.setup, rated=False)),
        "private": pad.setup.private,
        "confirmed": pad.is_confirmed,
        "rounds": len(pad.outcome.rounds),
    }
    seats: list[Row] = [
        {"pad_id": pad_id, "player_id": player_id, "bot_player": pad.setup.seats[seat].bot_player}
        | {"took_part": bool(pad.tournament_id) or player_id in pad.contributors}
        | {
            name: getattr(result.seats[seat], name)
            for name in ("total", "won", "rounds_gone_out", "pile_penalties")
        }
        for player_id, seat in sorted(pad.members.items())
        if result
    ]
    return Rows([row], seats)


def stored_rows(connection: Connection, pad_id: str) -> Rows:
    results, seats = (
        [dict(row) for row in connection.execute(select(table).where(table.c.pad_id == pad_id)).mappings()]
        for table in (PAD_RESULTS, PAD_SEATS)
    )
    return Rows(results, sorted(seats, key=lambda row: row["player_id"]))


def put(connection: Connection, pad_id: str, rows: Rows, *, over_later: bool = False) -> None:
    """The time decides which is later, since a failover can give a version out twice."""
    with writing(connection):
        query = select(_PADS.update_time, _PADS.version).where(_PADS.pad_id == pad_id)
        stored = None if over_later else connection.execute(query).first()
        if stored is None or tuple(stored) < (rows.results[0]["update_time"], rows.results[0]["version"]):
            replace_rows(connection, _PADS.pad_id, [pad_id], rows.results)
            replace_rows(connection, _SEATS.pad_id, [pad_id], rows.seats)


def all_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_PADS.pad_id).union(select(_SEATS.pad_id))))


def all_players(connection: Connection) -> list[str]:
    return list(connection.scalars(select(_SEATS.player_id).distinct()))


def _pads_of(player_id: str) -> Select[Any]:
    return select(_SEATS.pad_id).where(_SEATS.player_id == player_id)


def newest(
    connection: Connection,
    kinds: Collection[Kind],
    since: int,
    below: tuple[int, int],
    count: int,
    player_id: str,
    viewer_id: str | None,
) -> list[tuple[int, int, str]]:
    """Each as its end, position and id. A `viewer_id` gets only the private ones at which they sat."""
    place = (_PADS.end_time, _PADS.position)
    query = select(*place, _PADS.pad_id).where(
        _PADS.kind.in_(list(map(int, kinds))), _PADS.end_time >= since, tuple_(*place) < below
    )
    if player_id:
        query = query.where(_PADS.pad_id.in_(_pads_of(player_id)))
    if viewer_id is not None:
        query = query.where(~_PADS.private | _PADS.pad_id.in_(_pads_of(viewer_id)))
    query = query.order_by(*(column.desc() for column in place)).limit(count)
    return [(time, position, pad_id) for time, position, pad_id in connection.execute(query)]


def statistics(connection: Connection, player_ids: Collection[str]) -> dict[str, PadTallies]:
    """Anyone can put a member on a pad, or a win on their own, so being on one is not enough to count."""
    seats = _SEATS.player_id.in_(player_ids)
    own = _sums(connection, seats, _PADS.confirmed | _SEATS.took_part)
    public = _sums(connection, seats, _PADS.confirmed, ~_PADS.private)
    seated = connection.scalars(select(_SEATS.player_id).where(seats).distinct())
    return {each: PadTallies(own=own.get(each), public=public.get(each)) for each in seated}


def confirmed_sums(connection: Connection, since: int, before: int) -> dict[str, Tally]:
    """For each person, over the confirmed games that ended between two Unix times."""
    span = (_PADS.end_time >= since * 1000, _PADS.end_time < before * 1000)
    return _sums(connection, _PADS.confirmed, ~_SEATS.bot_player, *span)


def _sums(connection: Connection, *wanted: Any) -> dict[str, Tally]:
    sums = {
        "games": func.count(),
        "wins": func.sum(cast(_SEATS.won, Integer)),
        "rounds": func.sum(_PADS.rounds),
        "points": func.sum(_SEATS.total),
        "rounds_gone_out": func.sum(_SEATS.rounds_gone_out),
        "pile_penalties": func.sum(_SEATS.pile_penalties),
    }
    query = select(_SEATS.player_id, *sums.values()).join(PAD_RESULTS, _PADS.pad_id == _SEATS.pad_id)
    found = connection.execute(query.where(*wanted).group_by(_SEATS.player_id))
    return {player_id: Tally(**dict(zip(sums, values, strict=True))) for player_id, *values in found}

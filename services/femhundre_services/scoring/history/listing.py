"""Reads ended games from the archive's index, by kind and time."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import BigInteger, Integer, Select, bindparam, select, tuple_, union_all

from femhundre_services.store.archive.schema import GAMES, RESULTS
from femhundre_services.store.long_log import as_bytes
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.game_results import Kind
from femhundre_services.store.shared.results import ResultLog

_COUNT, _UNTIL = bindparam("count", type_=Integer), bindparam("until", type_=BigInteger)


def place_of(millis: int, position: int = 0) -> str:
    """Digits that sort by time, and then by position in the log of results."""
    return f"{max(millis, 0):015d}{position:012d}"


def split_place(place: str) -> tuple[int, int]:
    return int(place[:15]), int(place[15:])


@cache
def _listing(kinds: tuple[int, ...]) -> Select[int, int, bytes]:
    """Each kind's range of the index gives its own newest, and those are merged."""
    place = tuple_(GAMES.c.end_time, GAMES.c.position)
    below = tuple_(bindparam("time", type_=BigInteger), bindparam("position", type_=BigInteger))
    ranges = [
        select(GAMES.c.end_time, GAMES.c.position)
        # Adding 0 keeps the database from choosing the index of positions.
        .where(
            GAMES.c.kind == kind,
            place < below,
            GAMES.c.end_time >= bindparam("since"),
            GAMES.c.position + 0 <= _UNTIL,
        )
        .order_by(GAMES.c.end_time.desc(), GAMES.c.position.desc())
        .limit(_COUNT)
        .subquery()
        for kind in kinds
    ]
    merged = union_all(*map(select, ranges)).subquery()
    page = (
        select(merged).order_by(merged.c.end_time.desc(), merged.c.position.desc()).limit(_COUNT).subquery()
    )
    return (
        select(page, RESULTS.c.value)
        .outerjoin_from(page, RESULTS, RESULTS.c.position == page.c.position)
        .order_by(page.c.end_time.desc(), page.c.position.desc())
    )


async def newest(
    store: Store, kinds: Collection[Kind], since: int, below: str, count: int
) -> list[tuple[str, bytes]]:
    """Undecoded results from a time on and below a place, each with its own place, the last to end first."""
    if not (until := await ResultLog(store).recorded()):
        return []
    query = _listing(tuple(sorted(map(int, kinds))))
    time, position = split_place(below)
    values = {"time": time, "position": position, "since": since, "until": until, "count": count}
    rows = await store.archive.run(lambda connection: connection.execute(query, values).all())
    return [(place_of(time, position), as_bytes(stored)) for time, position, stored in rows]

"""Reads one player's results."""

from sqlalchemy import BigInteger, Integer, bindparam, select

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.archive.schema import RESULTS, SEATS
from femhundre_services.store.long_log import as_bytes
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.game_results import parse_result, players_of
from femhundre_services.store.shared.results import ResultLog

_HISTORY = (
    select(SEATS.c.position, RESULTS.c.value)
    .join(RESULTS, RESULTS.c.position == SEATS.c.position)
    .where(
        SEATS.c.player_id == bindparam("player_id"), SEATS.c.position <= bindparam("until", type_=BigInteger)
    )
    .order_by(SEATS.c.position.desc())
    .limit(bindparam("count", type_=Integer))
)
_SHORT = 100
"""So many results are read straight from the log, which as a rule needs no archive."""


async def history(
    store: Store, player_id: str, before: int, count: int
) -> list[tuple[int, GameResult | None]]:
    """Their recorded results with their positions, newest first. A `before` of 0 starts at the end."""
    if not (until := await ResultLog(store).recorded()):
        return []
    values = {"player_id": player_id, "until": min(until, before - 1) if before else until, "count": count}
    rows = await store.archive.run(lambda connection: connection.execute(_HISTORY, values).all())
    return [(position, parse_result(as_bytes(stored))) for position, stored in rows]


async def results_between(
    store: Store, player_id: str, after: int, until: int, count: int
) -> list[GameResult]:
    """Their last `count` results between two positions, recorded or not, oldest first."""
    log, found = ResultLog(store), []
    if until - after > _SHORT and (recorded := min(await log.recorded(), until)) > after:
        newest = await history(store, player_id, recorded + 1, count)
        found, after = [result for position, result in reversed(newest) if position > after], recorded
    if after < until:
        found += [r async for _, r in log.entries(after, until) if r and player_id in players_of(r)]
    return list(filter(None, found))[-count:]

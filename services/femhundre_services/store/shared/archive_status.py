"""How the archive is doing, for `status` and the metrics."""

from dataclasses import dataclass

from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.mismatch import has_archive
from femhundre_services.store.shared.results import ResultLog


@dataclass(frozen=True)
class ArchiveStatus:
    place: str
    healthy: bool
    problem: str
    games: int
    backlog: int
    """The ended games that are still in Redis, whether or not their time has come."""
    overdue_seconds: int
    """For how long the next of them has been due."""


async def archive_status(store: Store, after_seconds: float) -> ArchiveStatus:
    archive, results, problem = store.archive, ResultLog(store), ""
    try:
        if has_archive(store) and await archive.is_locked():
            problem = (
                f"Games cannot move to the archive in {archive.place}, because it is locked: "
                "end the transaction that another program has open there"
            )
    except ArchiveUnavailable as error:
        problem = str(error)
    now = clock.seconds()
    overdue = max(int(now - after_seconds - min((await results.waiting(count=1)).values(), default=now)), 0)
    games, backlog = await results.count_moved(), await results.count_waiting()
    return ArchiveStatus(archive.place, not problem, problem, games, backlog, overdue)

"""Moves each ended game to the archive when its time has come. One game replica at a time does the work."""

from time import perf_counter

import structlog

from femhundre_log import LogError
from femhundre_services.game.archiving.archiver import Archiver
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.marks import archive_status
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 1
_MEASURE_SECONDS = 5
# A backlog is worked off at a pace that leaves the event loop to the moves.
_REST_PER_SECOND_OF_WORK = 7
_log = structlog.get_logger()


def archiving_loops(process: Process, archive: Archive) -> list[Loop]:
    store, settings = process.store, process.settings
    archiver = Archiver(store, archive, _report)

    async def move_due_games() -> None:
        began = perf_counter()
        try:
            passed = _is_our_job(process) and await archiver.move_due(settings.archive_after)
        except OperatorError as error:
            raise ArchiveUnavailable(str(error)) from error
        rest = _REST_PER_SECOND_OF_WORK * (perf_counter() - began)
        await sleep_to_tick(min(rest, _POLL_SECONDS) if passed else _POLL_SECONDS)

    async def measure() -> None:
        status = await archive_status(store, archive, settings.archive_after)
        metrics.ARCHIVE_UP.set(status.healthy)
        metrics.ARCHIVED_GAMES.set(status.games)
        metrics.ARCHIVE_BACKLOG.set(status.backlog)
        metrics.ARCHIVE_OVERDUE.set(status.overdue_seconds)
        await sleep_to_tick(_MEASURE_SECONDS)

    return [move_due_games] if settings.metrics_port is None else [move_due_games, measure]


def _is_our_job(process: Process) -> bool:
    """This only saves effort: two replicas that move the same game do no harm."""
    able = [r.replica_id for r in process.replicas.alive if "game" in r.services and r.archive_id]
    return min(able, default=None) == process.replicas.own.replica_id


def _report(game_id: str, error: LogError | None) -> None:
    if error is None:
        _log.debug("game archived", game_id=game_id)
    else:
        _log.error("unreadable game", game_id=game_id, cause=f"it cannot be archived: {error}")

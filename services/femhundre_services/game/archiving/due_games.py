"""Moves each ended game when its time has come. The game replicas share them by partition."""

import asyncio

import structlog

from femhundre_log import LogError
from femhundre_services.runtime.process import Part
from femhundre_services.store import clock
from femhundre_services.store.redis.keys import HEX_ID, partition_of
from femhundre_services.store.replicas import Replica
from femhundre_services.store.shared.archiver import GAMES_AT_ONCE, Archiver
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 1
_RETRY_SECONDS = 3600
# A move costs a replica several times this, so the archiver outruns play and yet leaves it the event loop.
_REST_SECONDS_A_COMMIT = 0.0001
_log = structlog.get_logger()


def can_archive(replica: Replica) -> bool:
    return "game" in replica.services and bool(replica.archive_id)


class DueGames(Part):
    async def keep_moving(self) -> None:
        results, archiver = ResultLog(self.store), Archiver(self.store, _report, _rest)
        while True:
            sharers = max(sum(map(can_archive, self.process.replicas.alive)), 1)
            due = await results.waiting(
                clock.seconds() - self.settings.archive_after, GAMES_AT_ONCE * sharers
            )
            if ours := list(filter(self.is_ours, due))[:GAMES_AT_ONCE]:
                await results.put_off(await archiver.move(ours), clock.seconds() + _RETRY_SECONDS)
            if not ours or len(due) < GAMES_AT_ONCE * sharers:
                await sleep_to_tick(_POLL_SECONDS)

    def is_ours(self, game_id: str) -> bool:
        share = partition_of(game_id, self.store.partitions) if HEX_ID.fullmatch(game_id) else 0
        return self.process.replicas.holds(share, can_archive)


async def _rest(commits: int) -> None:
    await asyncio.sleep(commits * _REST_SECONDS_A_COMMIT)


def _report(game_id: str, error: LogError | None) -> None:
    if error is None:
        _log.debug("game archived", game_id=game_id)
    else:
        _log.error("unreadable game", game_id=game_id, cause=f"it cannot be archived: {error}")

"""Moves each ended game to the archive when its time has come, and keeps the archive in step with Redis."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.game.archiving.due_games import DueGames, can_archive
from femhundre_services.game.archiving.upgrading import move_history_to_archive
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of
from femhundre_services.runtime.background import Loop, stop_tasks
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.archive import erasing as archived
from femhundre_services.store.archive import whole
from femhundre_services.store.archive.binding import record_url
from femhundre_services.store.archive.connection import WRITE_SECONDS
from femhundre_services.store.archive.database import drop_old_pages
from femhundre_services.store.archive.finding import ARCHIVE_KEY
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.shared.archive_status import archive_status
from femhundre_services.store.shared.games import Head, decoded
from femhundre_services.store.shared.mismatch import Mismatch, find_mismatch, games_ahead
from femhundre_services.store.shared.recording import index_again, record_tail_again
from femhundre_services.store.shared.rewritten import announce_rewritten
from femhundre_services.store.shared.scrubbing import erase_record
from femhundre_services.store.ticks import sleep_to_tick

_CHECK_SECONDS = 2
_MEASURE_SECONDS = _OLD_ENTRIES_SECONDS = 5
_SCRUBBED_AT_ONCE = 32
_log = structlog.get_logger()


class Archiving(Feature):
    service = "game"
    stores = (
        *(f"{ARCHIVE_KEY}*", "fh:{p*}:evictions", "fh:{results}:departures"),
        *("archive", "logs", "unlisted", "unrated", "erased_players"),
    )
    backup = "A game is backed up in the same way wherever it lies."
    personal = "Their ended games, which are downloaded in the same way wherever they lie."

    async def upgrade(self) -> None:
        await move_history_to_archive(self.store)
        await record_url(self.store)

    async def start(self) -> Iterable[Loop]:
        if self.store.archive.id:
            with suppress(StoreUnavailable):  # `status` says it later, and the next start tries again.
                await self._catch_up_with_archive()
            # It takes longer the more history there is, and live play need not wait for it.
            checking = asyncio.create_task(self._check_archive())
            self.process.on_stop.push_async_callback(stop_tasks, [checking])
            await asyncio.wait([checking], timeout=_CHECK_SECONDS)
        loops: list[Loop] = [self.process.one(DueGames).keep_moving, self._move_old_entries]
        return loops if self.settings.metrics_port is None else [*loops, self._measure]

    async def _move_old_entries(self) -> None:
        await sleep_to_tick(_OLD_ENTRIES_SECONDS)
        if self.process.replicas.holds(able=can_archive):
            for feature in self.process.features:
                await feature.archive(clock.now() / 1000 - self.settings.archive_after)

    async def _measure(self) -> None:
        status = await archive_status(self.store, self.settings.archive_after)
        metrics.ARCHIVE_UP.set(status.healthy)
        metrics.ARCHIVED_GAMES.set(status.games)
        metrics.ARCHIVE_BACKLOG.set(status.backlog)
        metrics.ARCHIVE_OVERDUE.set(status.overdue_seconds)
        await sleep_to_tick(_MEASURE_SECONDS)

    async def _check_archive(self) -> None:
        """Mend what can be mended of an archive that is older than Redis, and report the rest."""
        with suppress(StoreUnavailable):
            await record_tail_again(self.store)
            await index_again(self.store)
            for problem in replace(await find_mismatch(self.store), ahead=[]).problems:
                _log.error(problem)

    async def _catch_up_with_archive(self) -> None:
        """Keep a Redis that is older than the archive from undoing an erasure or the end of a game."""
        logs, players = self.process.logs, self.process.players
        for problem in Mismatch(ahead=(ahead := await games_ahead(self.store))).problems:
            _log.error(problem)
        for game_id in ahead:
            # A game that is still live in Redis would end in another way, and replace the real one.
            with suppress(LogError):
                if await logs.is_in_redis(game_id) and (known := await logs.read(game_id)):
                    ended = decoded(await logs.archived(game_id))
                    if (rest := ended[len(known) :]) and Head.of(ended[len(known) - 1]) == Head.of(known[-1]):
                        await logs.append(append_of(game_id, rest, fold(known), fold(ended), clock.now()))
        for player_id in await self.store.archive.run(whole.erased_ids) - await players.erased_ids():
            await players.revise(player_id, erase_record)

    async def erase(self, erasing: Erasing) -> bool:
        run, player_ids = partial(self.store.archive.run, seconds=WRITE_SECONDS), erasing.player_ids
        game_ids = await run(partial(archived.mark_erased, player_ids=player_ids))
        found = await run(partial(archived.scrub_records, player_ids=player_ids))
        found |= await run(partial(archived.scrub_results, game_ids=[], player_ids=player_ids))
        for start in range(0, len(game_ids), _SCRUBBED_AT_ONCE):
            for scrub in (archived.scrub_logs, archived.scrub_results):
                some = game_ids[start : start + _SCRUBBED_AT_ONCE]
                found |= await run(partial(scrub, game_ids=some, player_ids=player_ids))
        await announce_rewritten(self.store, game_ids)
        await run(drop_old_pages)
        return found

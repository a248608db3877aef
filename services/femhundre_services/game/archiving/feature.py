"""Moves each ended game to the archive when its time has come, and keeps the archive in step with Redis."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import structlog

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.archive.marks import archive_status
from femhundre_services.store.archive.mismatch import erased_in_archive, find_mismatch
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.opening import ARCHIVE_KEY
from femhundre_services.store.shared.games import Head, decoded
from femhundre_services.store.shared.rewritten import announce_rewritten
from femhundre_services.store.shared.scrubbing import erase_record
from femhundre_services.store.ticks import sleep_to_tick

_MEASURE_SECONDS = 5
_SCRUBBED_AT_ONCE, _WRITE_SECONDS = 32, 20
_log = structlog.get_logger()


class Archiving(Feature):
    service = "game"
    stores = (
        *(ARCHIVE_KEY, "fh:{p*}:feed:archived", "fh:{results}:archived"),
        *("archive", "games", "seats", "logs", "erased_players"),
    )
    backup = "A game is backed up in the same way wherever it lies."
    personal = "Their ended games, which are downloaded in the same way wherever they lie."

    async def start(self) -> Iterable[Loop]:
        if (archive := self.store.archive) is None:
            return []
        from femhundre_services.game.archiving.archiver import DueGames  # SQLAlchemy is slow to import

        async def measure() -> None:
            status = await archive_status(self.store, archive, self.settings.archive_after)
            metrics.ARCHIVE_UP.set(status.healthy)
            metrics.ARCHIVED_GAMES.set(status.games)
            metrics.ARCHIVE_BACKLOG.set(status.backlog)
            metrics.ARCHIVE_OVERDUE.set(status.overdue_seconds)
            await sleep_to_tick(_MEASURE_SECONDS)

        if archive.id:
            with suppress(StoreUnavailable):  # `status` says it later, and the next start tries again.
                await self._catch_up_with_archive()
        moving = DueGames(self.process, archive).keep_following
        return [moving] if self.settings.metrics_port is None else [moving, measure]

    async def _catch_up_with_archive(self) -> None:
        """Keep a Redis that is older than the archive from undoing an erasure or the end of a game."""
        mismatch, logs, players = await find_mismatch(self.store), self.process.logs, self.process.players
        for problem in mismatch.problems:
            _log.error(problem)
        for game_id in mismatch.ahead:
            # A game that is still live in Redis would end in another way, and replace the real one.
            with suppress(LogError):
                if known := await logs.read(game_id):
                    whole = decoded(await logs.archived(game_id))
                    if (rest := whole[len(known) :]) and Head.of(whole[len(known) - 1]) == Head.of(known[-1]):
                        await logs.append(append_of(game_id, rest, fold(known), fold(whole), clock.now()))
        for player_id in await erased_in_archive(self.store) - await players.erased_ids():
            await players.revise(player_id, erase_record)

    async def erase(self, erasing: Erasing) -> bool:
        if self.store.archive is None:
            if await self.store.call("EXISTS", ARCHIVE_KEY):
                raise ArchiveUnavailable("Games have moved to an archive, and this process was given none")
            return False
        from femhundre_services.store.archive import erasing as archive  # SQLAlchemy is slow to import

        run, found = partial(self.store.archive.run, seconds=_WRITE_SECONDS), False
        game_ids = await run(partial(archive.mark_erased, player_ids=erasing.player_ids))
        for start in range(0, len(game_ids), _SCRUBBED_AT_ONCE):
            some = game_ids[start : start + _SCRUBBED_AT_ONCE]
            found |= await run(partial(archive.scrub_logs, game_ids=some, player_ids=erasing.player_ids))
        await announce_rewritten(self.store, game_ids)
        await run(archive.drop_old_pages)
        return found

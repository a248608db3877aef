"""Puts ended games' logs in the archive while their file is still being read. Nothing lists them yet."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from google.protobuf.message import DecodeError

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre_log import LogError
from femhundre_log.files.verifying import SoundGame
from femhundre_services.game.importing.comparing import conflict
from femhundre_services.runtime.backup import Import
from femhundre_services.runtime.process import Part
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.shared.games import decoded
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.scrubbing import scrub_commit
from femhundre_services.store.shared.set_aside import set_aside_ids
from femhundre_services.store.spool import Whereabouts


class Staging(Part):
    async def stage(self, loading: Import, games: Sequence[SoundGame]) -> None:
        """Only a game that is neither new nor the same as the store's has to wait whole in the spool."""
        spool, set_aside = loading.spool, await set_aside_ids(self.store)
        ended: dict[str, SoundGame] = {}
        for game in games:
            if game.game.state.ended and not (
                game.game_id in set_aside or spool.has_ended_game(game.game_id)
            ):
                ended.setdefault(game.game_id, game)
        new = await self.lacked(list(ended))
        known = [game_id for game_id in ended if game_id not in new]
        stored = dict(zip(known, await self.process.logs.packed(known), strict=True))
        for game in games:
            if ended.get(game.game_id) is not game:
                spool.add_game(game, Whereabouts.SPOOLED)
            elif game.game_id in new:
                spool.add_game(game, Whereabouts.STAGED)
            else:
                is_same = _is_same(game, stored[game.game_id])
                spool.add_game(game, Whereabouts.STORED if is_same else Whereabouts.SPOOLED)
        if new:
            await self.put_logs(loading, [ended[game_id] for game_id in new])

    async def lacked(self, game_ids: Sequence[str]) -> set[str]:
        """Those of the games of which the store knows nothing, apart from a log that an import has staged."""
        # A game that leaves Redis has a result by then, so Redis is read first.
        absent = await self.process.logs.not_in_redis(game_ids)
        lacked = set(await ResultLog(self.store).lacking(absent))
        if lacked and await is_bound(self.store):
            lacked -= await self.store.archive.run(
                partial(log_rows.held_logs, game_ids=lacked, or_staged=False)
            )
        return lacked

    async def put_logs(self, loading: Import, games: Sequence[SoundGame]) -> None:
        players = {seat.player_id for each in games for seat in each.game.setup.seats}
        erased = await self.process.players.erased_among(list(players)) | (players & loading.erased)
        logs = {
            each.game_id: [scrub_commit(each.serialised[0], erased), *each.serialised[1:]] for each in games
        }
        await write_archive(self.store, partial(log_rows.put_logs, logs=logs))

    async def drop(self, game_ids: Sequence[str]) -> None:
        """Delete the games' staged logs, unless another import has given them results meanwhile."""
        if await is_bound(self.store) and (lacked := await self.lacked(game_ids)):
            await write_archive(self.store, partial(log_rows.drop_staged, game_ids=lacked))


def _is_same(game: SoundGame, packed: bytes | LogError) -> bool:
    if not isinstance(packed, LogError):
        with suppress(DecodeError, LogError):
            stored = ArchivedLog.FromString(packed).commits[:]
            return stored == game.serialised or not conflict(game.commits(), decoded(stored))
    return False

"""The promise Erasable: finishes the erasures that have begun, on the oldest process that is running.

An erasure begins with one write, the player's last record. Every step after it can be repeated, so after a
crash the work simply starts again.
"""

import asyncio
import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from time import monotonic

import structlog

from femhundre.v1.erasure_pb2 import Erasure
from femhundre_services.accounts.erasure.redis_files import rewrite_redis_files
from femhundre_services.accounts.erasure.typed_names import clear_files_if_due
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.feature import Erasing
from femhundre_services.runtime.process import Part
from femhundre_services.store.errors import ArchiveUnavailable, StoreUnavailable
from femhundre_services.store.replaced import replaced_data
from femhundre_services.store.shared.players import ERASING
from femhundre_services.store.ticks import sleep_to_tick

SETTLE_SECONDS = 1.5
"""By then every replica refuses the player's tokens, and has read their games again."""
_WARNINGS = f"{ERASING}:warnings"
_POLL_SECONDS = 0.5
_FILES_POLL_SECONDS = 60
_LONGEST_REST_SECONDS = 15
_log = structlog.get_logger()


class Eraser(Part):
    async def progress(self, player_id: str) -> Erasure:
        """How far an erased player's erasure has come, and where a name may be left."""
        finished = not await self.store.call("SISMEMBER", ERASING, player_id)
        warnings = json.loads(await self.store.call("HGET", _WARNINGS, player_id) or "[]")
        return Erasure(player_id=player_id, finished=finished, warnings=warnings)

    async def keep_erasing(self) -> None:
        """A replica's loop."""
        await sleep_to_tick(2 * _POLL_SECONDS)
        if self.process.replicas.holds() and await self.store.call("EXISTS", ERASING):
            began = monotonic()
            try:
                for warning in await self.finish_all():
                    _log.warning(warning)
            except StoreUnavailable as error:
                _log.warning("an erasure must wait", cause=str(error))
                await asyncio.sleep(_LONGEST_REST_SECONDS)
            else:
                # Anyone can sign up and be erased, so those who come during a rest share the next run.
                await asyncio.sleep(min((monotonic() - began) / 2, _LONGEST_REST_SECONDS))

    async def keep_clearing_files(self) -> None:
        """A replica's loop. An erasure that is under way goes first."""
        await asyncio.sleep(_FILES_POLL_SECONDS)
        if self.process.replicas.holds() and not await self.store.call("EXISTS", ERASING):
            await clear_files_if_due(self.process)

    async def finished(self, player_id: str) -> Erasure:
        """For an operator: do the work, or wait until the process that is doing it succeeds or warns."""
        replicas = self.process.replicas
        try:
            while not (erasure := await self.progress(player_id)).finished:
                await replicas.check_in()
                if replicas.holds():
                    async with in_background(replicas.keep_checking_in):
                        await self.finish_all()
                elif erasure.warnings:
                    break
                else:
                    await asyncio.sleep(_POLL_SECONDS)
        finally:
            await replicas.check_out()
        return erasure

    async def finish_all(self) -> list[str]:
        """Says where a name may be left, which is also stored with each erasure."""
        if not (player_ids := await self.store.members(ERASING)):
            return []
        try:
            await self._remove_everywhere(player_ids)
            warnings = await rewrite_redis_files(self.store) + [
                f"The data that a restore set aside in {place} may still hold the names: delete it"
                for place in await replaced_data(self.store)
            ]
        except StoreUnavailable as error:
            with suppress(StoreUnavailable):
                await self._warn(player_ids, [str(error)])
            raise
        await self._warn(player_ids, warnings)
        await self.store.call("SREM", ERASING, *player_ids)
        _log.debug("players erased", player_ids=sorted(player_ids))
        return warnings

    async def _remove_everywhere(self, player_ids: Collection[str]) -> None:
        """A call that was under way may store a name behind our back, so the last pass must find none."""
        first = Erasing(player_ids, is_first=True)
        with suppress(ArchiveUnavailable):  # An archive that is down must not keep their games from going on.
            for feature in self.process.features:
                await feature.erase(first)
        while True:
            await asyncio.sleep(SETTLE_SECONDS)
            erasing = Erasing(player_ids, is_first=False)
            if not any([await feature.erase(erasing) for feature in self.process.features]):
                return

    async def _warn(self, player_ids: Collection[str], warnings: Sequence[str]) -> None:
        for player_id in player_ids:
            if warnings:
                await self.store.call("HSET", _WARNINGS, player_id, json.dumps(warnings))
            else:
                await self.store.call("HDEL", _WARNINGS, player_id)

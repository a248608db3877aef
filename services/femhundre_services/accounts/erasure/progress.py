"""Which players are erased, which erasures are unfinished, and who is working on them."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress

from femhundre.v1.erasure_pb2 import Erasure
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.players import ERASED, ERASING
from femhundre_services.store.wakeups import Wakeups

_LEASE = Script(__package__, "lease")
_LEASE_KEY, _WARNINGS, _REWRITTEN = (
    f"fh:{{players}}:erasing:{end}" for end in ("lease", "warnings", "games")
)
_LEASE_MS = 8000
_NOTICES_KEPT, _NOTICE_SECONDS = 100, 600
_POLL_SECONDS = 0.5


class Erasures:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def erased_ids(self) -> set[str]:
        return {player_id.decode() for player_id in await self._store.call("SMEMBERS", ERASED)}

    async def erased_among(self, player_ids: Sequence[str]) -> set[str]:
        found = await self._store.call("SMISMEMBER", ERASED, *player_ids)
        return {player_id for player_id, is_erased in zip(player_ids, found, strict=True) if is_erased}

    async def unfinished_ids(self) -> set[str]:
        return {player_id.decode() for player_id in await self._store.call("SMEMBERS", ERASING)}

    async def are_waiting(self) -> bool:
        return bool(await self._store.call("EXISTS", ERASING))

    async def of(self, player_id: str) -> Erasure:
        """How far an erased player's erasure has come."""
        finished = not await self._store.call("SISMEMBER", ERASING, player_id)
        warnings = json.loads(await self._store.call("HGET", _WARNINGS, player_id) or "[]")
        return Erasure(player_id=player_id, finished=finished, warnings=warnings)

    async def reopen(self, player_ids: Collection[str]) -> None:
        """Have the work done again for players who are erased."""
        await self._store.call("SADD", ERASING, *player_ids)

    async def warn(self, player_ids: Collection[str], warnings: Sequence[str]) -> None:
        for player_id in player_ids:
            if warnings:
                await self._store.call("HSET", _WARNINGS, player_id, json.dumps(warnings))
            else:
                await self._store.call("HDEL", _WARNINGS, player_id)

    async def finish(self, player_ids: Collection[str], warnings: Sequence[str]) -> None:
        await self.warn(player_ids, warnings)
        await self._store.call("SREM", ERASING, *player_ids)

    @asynccontextmanager
    async def lease(self) -> AsyncIterator[bool]:
        """Whether it is our turn. This only saves effort: two who erase at once do no harm."""
        token = secrets.token_hex(8)

        async def hold(milliseconds: int) -> bool:
            return bool(await self._store.run(_LEASE, [_LEASE_KEY], [token, milliseconds], replicated=False))

        async def keep_renewing() -> None:
            while True:
                await asyncio.sleep(_LEASE_MS / 4000)
                with suppress(StoreUnavailable):
                    await hold(_LEASE_MS)

        if not await hold(_LEASE_MS):
            yield False
            return
        renewer = asyncio.create_task(keep_renewing())
        try:
            yield True
        finally:
            renewer.cancel()
            with suppress(StoreUnavailable):
                await hold(0)

    async def announce(self, game_ids: Collection[str]) -> None:
        """Tell every replica to forget what it remembers of these games."""
        if game_ids:
            await self._store.call("XADD", _REWRITTEN, "MAXLEN", _NOTICES_KEPT, "*", "g", " ".join(game_ids))
            await self._store.call("EXPIRE", _REWRITTEN, _NOTICE_SECONDS)


class RewrittenGames:
    """Follows what `Erasures.announce` tells, for a replica that keeps games in memory."""

    def __init__(self, store: Store, forget: Callable[[list[str]], Awaitable[None]]) -> None:
        self._store = store
        self._forget = forget
        self._position = "0-0"

    async def keep_following(self) -> None:
        with Wakeups(self._store, poll_seconds=_POLL_SECONDS).waiter() as waiter:
            async for _ in waiter:
                notices = await self._store.call("XRANGE", _REWRITTEN, f"({self._position}", "+")
                for position, fields in notices:
                    await self._forget(fields[1].decode().split())
                    self._position = position.decode()

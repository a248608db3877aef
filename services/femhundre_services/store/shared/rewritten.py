"""Tells the replicas that keep games in memory which of them an erasure has rewritten."""

from collections.abc import Awaitable, Callable, Collection

from femhundre_services.store.log import Entry, Follower, Log
from femhundre_services.store.redis.connection import Store

_KEY = "fh:{players}:erasing:games"
_NOTICES_KEPT, _NOTICE_SECONDS = 100, 600


async def announce_rewritten(store: Store, game_ids: Collection[str]) -> None:
    if game_ids:
        await store.call("XADD", _KEY, "MAXLEN", _NOTICES_KEPT, "*", "g", " ".join(game_ids))
        await store.call("EXPIRE", _KEY, _NOTICE_SECONDS)


class RewrittenGames(Follower):
    poll_seconds = 0.5

    def __init__(self, store: Store, forget: Callable[[str], Awaitable[None]]) -> None:
        super().__init__(Log(store, _KEY))
        self._forget = forget

    async def handle(self, entries: list[Entry]) -> None:
        for game_id in {game_id for entry in entries for game_id in entry.value.decode().split()}:
            await self._forget(game_id)

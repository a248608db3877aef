"""Finds who plays in a game, for those who follow the activity streams."""

from contextlib import suppress

from cachetools import TTLCache

from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_services.store.shared.games import GameLogs

_CACHED_GAMES = 10_000
_CACHE_SECONDS = 10  # A setup changes only when a name is erased, which must show within a minute.


class Setups:
    def __init__(self, logs: GameLogs) -> None:
        self._logs = logs
        self._cache: TTLCache[str, GameSetup] = TTLCache(_CACHED_GAMES, _CACHE_SECONDS)

    async def get(self, game_id: str) -> GameSetup | None:
        """None for a game that is unknown or damaged. Treat the setup as read-only."""
        if (setup := self._cache.get(game_id)) is None:
            with suppress(LogError, IndexError):
                first = (await self._logs.page(game_id, count=1))[0].events[0]
                setup = self._cache[game_id] = first.game_started.setup
        return setup

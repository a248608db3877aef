"""Limits on an address or a player."""

import sys
from typing import NamedTuple

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.counters import add_to_hourly_count
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.indexes import count_open_games


class HourlyLimit(NamedTuple):
    store: Store
    what: str
    limit: int

    async def spend(self, who: str, amount: int = 1) -> None:
        """Count, or refuse one who has reached the limit, even for an amount of 0."""
        if wait := await add_to_hourly_count(self.store, self.what, who, amount, self.limit):
            message = f"Too many {self.what}: at most {self.limit} an hour"
            raise ApiError(ErrorReason.RATE_LIMITED, message, retry_after=wait)

    async def refund(self, who: str) -> None:
        await add_to_hourly_count(self.store, self.what, who, -1, sys.maxsize)


class OpenGamesLimit(NamedTuple):
    store: Store
    limit: int

    async def refusal(self, player_id: str) -> ApiError | None:
        """Why the player may take no new seat, if so. It is not raised, since a repeat must pass."""
        if await count_open_games(self.store, player_id, self.limit) < self.limit:
            return None
        message = f"Finish or resign a game first: you may have {self.limit} open games at most"
        return ApiError(ErrorReason.TOO_MANY_GAMES, message)

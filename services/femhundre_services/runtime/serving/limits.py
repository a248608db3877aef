"""Limits on an address or a player. They are counted in Redis, so that they hold across replicas."""

import sys
from typing import NamedTuple

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

_SPEND = Script(__package__, "spend")


class HourlyLimit(NamedTuple):
    store: Store
    what: str
    limit: int

    async def spend(self, who: str, amount: int = 1) -> None:
        """Count, or refuse one who has reached the limit, even for an amount of 0."""
        key = f"fh:{{lobby}}:hourly:{self.what.replace(' ', '-')}"
        if wait := await self.store.run(_SPEND, [key], [who, amount, self.limit, 3600], replicated=False):
            message = f"Too many {self.what}: at most {self.limit} an hour"
            raise ApiError(ErrorReason.RATE_LIMITED, message, retry_after=wait / 1000)

    async def refund(self, who: str) -> None:
        await self._replace(limit=sys.maxsize).spend(who, -1)

"""Hourly limits on an address or a player, counted in Redis so that they hold across replicas."""

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.connection import Store
from femhundre_services.store.script import Script

_SPEND = Script(__package__, "spend")
_HOUR = 3600


class HourlyLimit:
    def __init__(self, store: Store, what: str, most: int) -> None:
        self._store = store
        self._key = f"fh:{{lobby}}:{what.replace(' ', '-')}"
        self._what = what
        self._most = most

    async def spend(self, who: str, amount: int = 1) -> None:
        """Count, or refuse one who has reached the limit, even for an amount of 0."""
        wait = await self._store.run(_SPEND, [self._key], [who, amount, self._most, _HOUR], replicated=False)
        if wait:
            message = f"Too many {self._what}: at most {self._most} an hour"
            raise ApiError(ErrorReason.RATE_LIMITED, message, retry_after=wait / 1000)

"""Rate limits within one replica."""

from time import monotonic

from cachetools import LRUCache

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError

_BURST_SECONDS = 10
_CALLERS_REMEMBERED = 50_000


class Allowance:
    """One caller's token bucket, kept as the time at which it would be full again."""

    __slots__ = ("_full_at", "_interval")

    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._full_at = 0.0

    def spend(self, calls: int = 1) -> None:
        now = monotonic()
        owed = max(self._full_at - now, 0)
        if owed >= _BURST_SECONDS:
            wait = owed - _BURST_SECONDS + self._interval
            raise ApiError(ErrorReason.RATE_LIMITED, "Too many calls: slow down", retry_after=wait)
        self._full_at = now + owed + calls * self._interval


class Allowances(LRUCache[str, Allowance]):
    def __init__(self, per_second: float) -> None:
        super().__init__(_CALLERS_REMEMBERED)
        self._per_second = per_second

    def __missing__(self, caller: str) -> Allowance:
        allowance = self[caller] = Allowance(self._per_second)
        return allowance

"""Hourly counts for each address or player, kept in Redis so that they hold across replicas."""

from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

_SPEND = Script(__package__, "spend")


async def add_to_hourly_count(store: Store, what: str, who: str, amount: int, limit: int) -> float:
    """Give 0 or, with nothing added since the count is at its limit, the seconds until it starts afresh."""
    key = f"fh:{{lobby}}:{what.replace(' ', '-')}"
    return float(await store.run(_SPEND, [key], [who, amount, limit, 3600], replicated=False)) / 1000

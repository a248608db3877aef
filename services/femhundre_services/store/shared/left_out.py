"""Which games the last backup had to leave out, so that `status` can say that it is partial."""

from contextlib import suppress

from redis.exceptions import ResponseError

from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.set_aside import set_aside_ids

_KEY = "fh:{meta}:left-out"


async def left_out_ids(store: Store) -> set[str]:
    """Those that have not been set aside or mended since."""
    return await store.members(_KEY) - await set_aside_ids(store)


async def record_left_out(store: Store, game_ids: set[str]) -> None:
    before = await store.members(_KEY)
    with suppress(StoreUnavailable, ResponseError):  # A backup must work where nothing can be written.
        if added := game_ids - before:
            await store.call("SADD", _KEY, *added)
        if gone := before - game_ids:
            await store.call("SREM", _KEY, *gone)


async def record_mended(store: Store, game_id: str) -> None:
    await store.call("SREM", _KEY, game_id)

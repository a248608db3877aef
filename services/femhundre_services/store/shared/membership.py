"""Whether the club is for members only. The store keeps that, so a forgotten setting cannot open it."""

from typing import Literal

from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import INVITATION_USES

Mode = Literal["open", "members"]

ACCESS_KEY = "fh:{meta}:access"


async def is_members_only(store: Store, *, if_unset: bool = False) -> bool:
    if stored := await store.call("GET", ACCESS_KEY):
        return bool(stored != b"open")
    # Stores and backups of format 2 do not say. Only a closed club ever counts an invitation's use.
    return if_unset or bool(await store.call("EXISTS", INVITATION_USES))


async def set_access(store: Store, mode: Mode) -> None:
    if (
        await store.call("GET", ACCESS_KEY) != mode.encode()
    ):  # Reading first lets services start on a full Redis.
        await store.call("SET", ACCESS_KEY, mode)


async def set_access_if_unset(store: Store, mode: Mode) -> None:
    if not await store.call("EXISTS", ACCESS_KEY):
        await store.call("SET", ACCESS_KEY, mode, "NX")

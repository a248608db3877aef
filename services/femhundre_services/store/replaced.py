"""What a restore does to Redis as a whole, and where the data that restores have replaced lies."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from redis.connection import Connection

from femhundre_services.store.archive.finding import URL_KEY
from femhundre_services.store.opening import FORMAT_KEY, RESTORING_KEY, write_format
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.nodes import keys_matching
from femhundre_services.store.transaction import SET_WHEN_FULL

FOLDER_NAME = "replaced"
_PLACES = "fh:{meta}:replaced"
_KEPT = {FORMAT_KEY, URL_KEY, RESTORING_KEY, _PLACES}


async def begin_restore(store: Store, aside: Path) -> None:
    """Until `end_restore`, nothing but a restore can open the store."""
    await store.run(SET_WHEN_FULL, [RESTORING_KEY], [os.fsencode(aside)])


async def end_restore(store: Store) -> None:
    await store.call("DEL", RESTORING_KEY)


async def unfinished_restore(store: Store) -> Path | None:
    """Where a restore that was cut short has set the data aside."""
    aside = await store.call("GET", RESTORING_KEY)
    return Path(os.fsdecode(aside)) if aside else None


async def data_keys(store: Store, kept: set[str]) -> set[str]:
    return await keys_matching(store, "fh:*") - _KEPT - kept


async def dumped_keys(store: Store) -> AsyncIterator[bytes]:
    """Every key, damaged or not, as the commands that `redis-cli --pipe` takes."""
    pack: Callable[..., list[bytes]] = Connection().pack_command  # type: ignore[no-untyped-call]
    for key in await keys_matching(store, "fh:*"):
        if (value := await store.call("DUMP", key)) is not None:
            yield b"".join(pack("RESTORE", key, max(await store.call("PTTL", key), 0), value, "REPLACE"))


async def empty_redis(store: Store, kept: set[str]) -> None:
    """Other programs' keys stay."""
    for key in await data_keys(store, kept):
        # UNLINK would free the memory later, so a full Redis could refuse the next write.
        await store.call("DEL", key)
    await write_format(store)


def beside_archive(store: Store) -> Path | None:
    return store.archive.file.parent / FOLDER_NAME if store.archive.file else None


async def record_place(store: Store, place: Path) -> None:
    """The one beside the archive is found without a record, also after the folder has been moved."""
    if place != beside_archive(store):
        await store.call("SADD", _PLACES, os.fsencode(place))


async def replaced_data(store: Store) -> list[Path]:
    """The places that still hold such data. One on another machine is taken to."""
    places = {Path(os.fsdecode(place)) for place in await store.call("SMEMBERS", _PLACES)}
    if beside := beside_archive(store):
        places.add(beside)
    return sorted(place for place in places if not _is_cleared(place))


def _is_cleared(place: Path) -> bool:
    with suppress(OSError):
        return not any(place.iterdir()) if place.exists() else place.parent.exists()
    return False

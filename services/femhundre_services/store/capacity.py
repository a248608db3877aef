"""How much room is left in Redis's memory, and on those of the store's disks that this process can see."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from redis.exceptions import ResponseError

from femhundre_services.store.disk import used_share, why_unwritable
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

ORIGINAL_FOLDER = "original"
"""In the folder of a Redis that only reads another folder's journal, a link to that folder."""
_WOULD_WRITE = Script(__package__, "would_write")
_MEMORY_WARNING, _DISK_WARNING = 0.8, 0.9
# A full Redis hovers about its limit as its clients' buffers come and go.
_MEMORY_FULL = 0.99
_MEMORY_ADVICE = "raise its maxmemory or add memory, or move ended games out with `femhundre archive`"


@dataclass
class Capacity:
    memory_used: float = 0
    """The fullest primary's share of its maxmemory or, with none, of its machine's memory."""
    disks_used: dict[str, float] = field(default_factory=dict)
    """For "journal" and "archive"."""
    problems: list[str] = field(default_factory=list)
    """Why something cannot be stored now."""
    warnings: list[str] = field(default_factory=list)


async def measure_capacity(store: Store) -> Capacity:
    capacity = Capacity()
    for info in await store.ask_primaries("INFO", "memory"):
        if limit := info.get("maxmemory") or info.get("total_system_memory"):
            used = info["used_memory"] - info.get("mem_not_counted_for_evict", 0)
            capacity.memory_used = max(capacity.memory_used, used / limit)
    refusal = await _refusal_of_writes(store)
    if capacity.memory_used >= _MEMORY_FULL or "maxmemory" in refusal:
        capacity.problems.append(f"Redis is full, and refuses moves: {_MEMORY_ADVICE}")
    elif capacity.memory_used >= _MEMORY_WARNING:
        capacity.warnings.append(f"Redis has used {capacity.memory_used:.0%} of its memory: {_MEMORY_ADVICE}")
    for holds, folder in (await _folders(store)).items():
        with suppress(OSError):  # the folder may be in another container
            used = capacity.disks_used[holds] = await asyncio.to_thread(used_share, folder)
            # Otherwise the trial is not worth its write, and the folder may rightly be Redis's alone.
            is_suspect = bool(refusal) if holds == "journal" else used >= _DISK_WARNING
            if is_suspect and (cause := await asyncio.to_thread(why_unwritable, folder)):
                capacity.problems.append(f"The {holds} cannot be written: {cause}")
            elif used >= _DISK_WARNING:
                capacity.warnings.append(f"The disk that holds {folder} is {used:.0%} full")
    if refusal and not capacity.problems:
        capacity.problems.append(f"Redis refuses moves: {refusal}")
    return capacity


async def _refusal_of_writes(store: Store) -> str:
    try:
        await store.ask_primaries("EVAL", _WOULD_WRITE.source, 0)
    except StoreUnavailable as error:
        if not isinstance(error.__cause__, ResponseError):
            raise  # a lost connection is an outage, which says nothing of capacity
        return str(error)
    return ""


def _original(folder: Path) -> Path:
    link = folder / ORIGINAL_FOLDER
    return link.readlink() if link.is_symlink() else folder


async def _folders(store: Store) -> dict[str, Path]:
    folders = {}
    if store.is_on_this_machine:
        with suppress(ResponseError, KeyError, OSError):  # CONFIG GET may not be allowed
            (config,) = await store.ask_primaries("CONFIG GET", "dir")
            folders["journal"] = _original(Path(config["dir"]))
    if store.archive.file and store.archive.file.parent.exists():
        folders["archive"] = store.archive.file.parent
    return folders

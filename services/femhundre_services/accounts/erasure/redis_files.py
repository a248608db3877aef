"""Has every Redis server write its files anew, since the old ones hold all that was ever stored."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from redis.exceptions import ResponseError

from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.clients import address_of
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.nodes import address_at, node_at, primary_addresses

_COMPOSE_COPIES = Path("/journal-copies")
_POLL_SECONDS = 0.1
_REPLICA_SECONDS = 20
_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


async def rewrite_redis_files(store: Store) -> list[str]:
    """Gives a warning for each server that would not do it. Raises StoreUnavailable if a primary fails to."""
    warnings = []
    await _delete_journal_copies(store)
    for address in await primary_addresses(store):
        async with node_at(store, address) as node:
            replication = await node.call("INFO", "replication")
            warnings += await _rewrite(node, address or address_of(store.url))
        for name, replica in replication.items():
            if name.removeprefix("slave").isdecimal():
                at = address_at(replica["ip"], replica["port"])
                warnings += await _rewrite_replica(store, at, replication["master_repl_offset"])
    return warnings


async def _delete_journal_copies(store: Store) -> None:
    """Mending a journal leaves a copy of it, in the data folder or in a volume that compose shares."""
    folders = [_COMPOSE_COPIES]
    if store.url.startswith("unix:"):
        with suppress(KeyError, ResponseError):
            folders.append(Path((await store.call("CONFIG GET", "dir"))["dir"], "journal-copies"))
    for folder in folders:
        try:
            await asyncio.to_thread(_empty, folder)
        except OSError as error:
            raise StoreUnavailable(f"Cannot delete {error.filename}: {error.strerror}") from error


def _empty(folder: Path) -> None:
    with suppress(FileNotFoundError):
        for copy in folder.iterdir():
            copy.unlink(missing_ok=True)


async def _rewrite_replica(store: Store, address: str, offset: int) -> list[str]:
    """A replica may be out of reach for good, as behind NAT, so that cannot be a reason to try again."""
    try:
        async with node_at(store, address) as node:
            async with asyncio.timeout(_REPLICA_SECONDS):
                while True:
                    if (await node.call("INFO", "replication"))["master_repl_offset"] >= offset:
                        break
                    await asyncio.sleep(_POLL_SECONDS)
            return await _rewrite(node, address)
    except (StoreUnavailable, ResponseError, TimeoutError) as error:
        return [_warning(address, str(error) or "it is behind its primary")]


async def _rewrite(node: Store, address: str) -> list[str]:
    try:
        info = await _once_idle(node)
        if info["aof_enabled"]:
            await _run(node, address, "BGREWRITEAOF", "aof_last_bgrewrite_status")
        if await _may_have_snapshot(node, info):
            await _run(node, address, "BGSAVE", "rdb_last_bgsave_status")
    except ResponseError as error:
        return [_warning(address, str(error))]
    return []


async def _may_have_snapshot(node: Store, info: dict[str, Any]) -> bool:
    """A server that has never made one must not be given one. Replication may make one on either side."""
    if info["rdb_saves"] or info["role"] != "master" or info["connected_slaves"] or not info["aof_enabled"]:
        return True
    try:
        return bool((await node.call("CONFIG GET", "save")).get("save", True))
    except ResponseError:
        return True


async def _run(node: Store, address: str, command: str, status: str) -> None:
    # A rewrite that started before the erasure may still copy the name. Wait for it, then start another.
    before = await _once_idle(node)
    try:
        await node.call(command)
    except ResponseError as error:
        if any(words in str(error) for words in ("in progress", "is active", "Can't")):
            raise StoreUnavailable(f"Redis at {address} cannot run {command} now: {error}") from error
        raise
    after = await _once_idle(node)
    if after[status] != "ok" or after["run_id"] != before["run_id"]:
        raise StoreUnavailable(
            f"{command} failed on Redis at {address}: see its log, and the room on its disk"
        )


async def _once_idle(node: Store) -> dict[str, Any]:
    while True:
        info: dict[str, Any] = await node.call("INFO")
        if not any(map(info.get, _BUSY)):
            return info
        await asyncio.sleep(_POLL_SECONDS)


def _warning(address: str, cause: str) -> str:
    return f"Redis at {address} may still hold the names in its files: run BGREWRITEAOF and BGSAVE ({cause})"

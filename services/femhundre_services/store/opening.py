"""Opens the store, and checks that this program may use what it finds there."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from redis.exceptions import ResponseError

from femhundre_services.store import clock
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.finding import found_archive, is_bound
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError, StoreUnavailable
from femhundre_services.store.redis.clients import address_of, make_client, seeds_of
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.rights import is_about_rights, lacking_rights

FORMAT_VERSION = 3
FORMAT_KEY = "fh:{meta}:format"
RESTORING_KEY = "fh:{meta}:restoring"
_PARTITIONS = 32
_OLDEST_REDIS = (7, 0)
_DAMAGE = (ValueError, KeyError, TypeError, ResponseError)


@asynccontextmanager
async def open_store(
    url: str,
    *,
    archive: str | None = None,
    data: Path | None = None,
    wait_replicas: int = 0,
    timeout: float = 2.0,
    restoring: bool = False,
    partitions: int | None = None,
) -> AsyncIterator[Store]:
    """Connect to a single server or a Cluster. Raises StoreUnavailable while it cannot be reached.

    `archive` is the archive's URL. With none, it is the one that the store knows of, or else a file in the
    data folder. A store that has written to an archive cannot be opened with another.
    Only with `restoring` does it open a store that is half restored, or whose format or archive is damaged.
    `partitions` counts only for a new store.
    """
    partitions = partitions or _PARTITIONS
    async with AsyncExitStack() as stack:

        def connect(seed: str, cluster: bool) -> Store:
            client = make_client(seed, cluster=cluster, timeout=timeout)
            stack.push_async_callback(client.aclose)
            return Store(client, seed, partitions=partitions, wait_replicas=wait_replicas, timeout=timeout)

        seeds = seeds_of(url)
        for number, seed in enumerate(seeds, 1):
            try:
                store = connect(seed, cluster=False)
                if not store.is_cluster and (await store.call("INFO", "cluster")).get("cluster_enabled"):
                    store = connect(seed, cluster=True)
                if len(seeds) > 1 and not store.is_cluster:
                    raise OperatorError(
                        f"Only a Cluster's URL may list hosts, and {address_of(seed)} is in none"
                    )
                await _check_version(store)
                if not restoring:
                    await refuse_if_restoring(store)
                with suppress(*_DAMAGE if restoring else ()):
                    await _read_format(store)
                await clock.adopt(store)
                break
            except StoreUnavailable as error:
                if is_about_rights(error):
                    raise lacking_rights(error) from error
                if number == len(seeds):
                    raise StoreUnavailable(f"Cannot use Redis at {address_of(url)}: {error}") from error
            except (ResponseError, TypeError) as error:
                if is_about_rights(error):
                    raise lacking_rights(error) from error
                raise OperatorError(f"Cannot use Redis at {address_of(url)}: {error}") from error
        url_of_archive = archive or await found_archive(store, address_of(url), data)
        store.archive = Archive(url_of_archive, is_named=bool(archive))
        store.archive.may_migrate = not store.is_older
        stack.callback(store.archive.close)
        if not restoring and await is_bound(store):
            with suppress(ArchiveUnavailable):  # It is checked when it answers.
                await store.archive.open()
        yield store


async def refuse_if_restoring(store: Store) -> None:
    if await store.call("EXISTS", RESTORING_KEY):
        raise OperatorError("A restore of this store is running, or was cut short and must be run again")


async def _check_version(store: Store) -> None:
    for info in await store.ask_primaries("INFO", "server"):
        version = str(info["redis_version"])
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS:
            raise OperatorError(f"Redis {version} is too old: Fem hundre needs Redis 7.0 or later, or Valkey")


def _our_format(store: Store) -> str:
    return json.dumps({"version": FORMAT_VERSION, "partitions": store.partitions})


async def write_format(store: Store) -> None:
    await store.call("SET", FORMAT_KEY, _our_format(store))


async def _read_format(store: Store) -> None:
    ours = _our_format(store)
    # Reading first lets the services start on a Redis that is full.
    stored = await store.call("GET", FORMAT_KEY) or await store.call("SET", FORMAT_KEY, ours, "NX", "GET")
    found = json.loads(stored or ours)
    if found["version"] > FORMAT_VERSION:
        raise OperatorError(
            f"The store has format {found['version']}, and this program knows only up to {FORMAT_VERSION}: "
            "upgrade femhundre"
        )
    store.partitions, store.is_older = found["partitions"], is_older(found)


def is_older(stored_format: Mapping[str, int]) -> bool:
    return stored_format.get("version", FORMAT_VERSION) < FORMAT_VERSION or "migrating" in stored_format


async def durability_problems(store: Store) -> list[str] | None:
    """The ways in which this Redis is set up to lose acknowledged moves. None if it will not say."""
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    in_failover = await _failover_problems(store)
    try:
        configs = await store.ask_primaries("CONFIG GET", *wanted)
    except ResponseError:
        return in_failover or None
    return in_failover + sorted(
        {
            f"{name} is {config.get(name)}, not {value}"
            for config in configs
            for name, value in wanted.items()
            if config.get(name) != value
        }
    )


async def check_durability(store: Store, *, accept_loss: bool) -> list[str] | None:
    """Refuses a Redis that can lose moves. If that is accepted, says how, as `durability_problems` does."""
    if (problems := await durability_problems(store)) and not accept_loss:
        raise OperatorError(
            f"This Redis can lose moves that were acknowledged: {'; '.join(problems)}. "
            "Change that, or accept it with FEMHUNDRE_ACCEPT_DATA_LOSS=true"
        )
    return problems


async def _failover_problems(store: Store) -> list[str]:
    """A Cluster promotes a replica by itself, whether or not that has the last writes."""
    if not store.is_cluster or store.wait_replicas:
        return []
    if not any(info["connected_slaves"] for info in await store.ask_primaries("INFO", "replication")):
        return []
    return ["the Cluster has replicas, and FEMHUNDRE_WAIT_REPLICAS is 0, not 1"]


async def used_memory(store: Store) -> int:
    """In bytes, over all primaries."""
    return sum(info["used_memory"] for info in await store.ask_primaries("INFO", "memory"))

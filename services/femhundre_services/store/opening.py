"""Opens the store, and checks that this program may use what it finds there."""

import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redis.exceptions import ResponseError

from femhundre_services.store.clients import address_of, make_client, seeds_of
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import OperatorError, StoreUnavailable

FORMAT_VERSION = 1
FORMAT_KEY = "fh:{meta}:format"
_PARTITIONS = 32
_OLDEST_REDIS = (7, 0)


@asynccontextmanager
async def open_store(url: str, *, wait_replicas: int = 0, timeout: float = 2.0) -> AsyncIterator[Store]:
    """Connect to a single server or a Cluster. Raises StoreUnavailable while it cannot be reached."""
    async with AsyncExitStack() as stack:

        def connect(seed: str, cluster: bool) -> Store:
            client = make_client(seed, cluster=cluster, timeout=timeout)
            stack.push_async_callback(client.aclose)
            return Store(client, partitions=_PARTITIONS, wait_replicas=wait_replicas, timeout=timeout)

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
                await _read_format(store)
                break
            except StoreUnavailable as error:
                if number == len(seeds):
                    raise StoreUnavailable(f"Cannot use Redis at {address_of(url)}: {error}") from error
            except (ResponseError, TypeError) as error:
                raise OperatorError(f"Cannot use Redis at {address_of(url)}: {error}") from error
        yield store


async def _check_version(store: Store) -> None:
    for info in await store.ask_primaries("INFO", "server"):
        version = str(info["redis_version"])
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_REDIS:
            raise OperatorError(f"Redis {version} is too old: Fem hundre needs Redis 7.0 or later, or Valkey")


async def _read_format(store: Store) -> None:
    ours = json.dumps({"version": FORMAT_VERSION, "partitions": store.partitions})
    # Reading first lets the services start on a Redis that is full.
    stored = await store.call("GET", FORMAT_KEY) or await store.call("SET", FORMAT_KEY, ours, "NX", "GET")
    found = json.loads(stored or ours)
    if found["version"] > FORMAT_VERSION:
        raise OperatorError(
            f"The store has format {found['version']}, and this program knows only up to {FORMAT_VERSION}: "
            "upgrade femhundre"
        )
    store.partitions = found["partitions"]


async def durability_problems(store: Store) -> list[str]:
    """The ways in which this Redis is set up to lose acknowledged moves. Empty if there are none."""
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    try:
        configs = await store.ask_primaries("CONFIG GET", *wanted)
    except ResponseError:
        return ["CONFIG GET is not allowed, so its settings cannot be checked"]
    return sorted(
        {
            f"{name} is {config.get(name)}, not {value}"
            for config in configs
            for name, value in wanted.items()
            if config.get(name) != value
        }
    )

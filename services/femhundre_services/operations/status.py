"""Reads from Redis how the services and the store are doing."""

from dataclasses import dataclass

from femhundre_services.runtime.health import SERVICES
from femhundre_services.runtime.replicas import live_replicas
from femhundre_services.scoring.projector import projection_lag
from femhundre_services.store.connection import Store
from femhundre_services.store.indexes import count_in_partitions
from femhundre_services.store.opening import durability_problems


@dataclass(frozen=True)
class ServiceStatus:
    healthy: bool
    replicas: int


@dataclass(frozen=True)
class StoreStatus:
    durable: bool
    problems: list[str]
    cluster: bool
    memory_bytes: int
    games: int
    live_games: int


@dataclass(frozen=True)
class Status:
    healthy: bool
    services: dict[str, ServiceStatus]
    lag: int
    """The games and results that scoring has yet to read."""
    store: StoreStatus


async def read_status(store: Store) -> Status:
    replicas = await live_replicas(store)
    counts = {name: sum(name in replica.services for replica in replicas) for name in SERVICES}
    problems = await durability_problems(store)
    return Status(
        healthy=all(counts.values()),
        services={name: ServiceStatus(count > 0, count) for name, count in counts.items()},
        lag=await projection_lag(store),
        store=StoreStatus(
            durable=not problems,
            problems=problems,
            cluster=store.is_cluster,
            memory_bytes=sum(info["used_memory"] for info in await store.ask_primaries("INFO", "memory")),
            games=await count_in_partitions(store, "feed"),
            live_games=await count_in_partitions(store, "deadlines"),
        ),
    )

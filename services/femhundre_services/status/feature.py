"""Reads from Redis how the services and the store are doing."""

from dataclasses import dataclass

from femhundre.v1.admin_pb2 import GetStatusRequest, GetStatusResponse, ServiceReplicas
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import SERVICES, rpc
from femhundre_services.store.capacity import Capacity, measure_capacity
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.opening import durability_problems, used_memory
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replaced import replaced_data
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.shared.archive_status import ArchiveStatus, archive_status
from femhundre_services.store.shared.indexes import count_games, count_live_games
from femhundre_services.store.shared.left_out import left_out_ids
from femhundre_services.store.shared.membership import is_members_only
from femhundre_services.store.shared.mismatch import find_mismatch, named_games

_NOTABLE_SKEW_SECONDS = 2


@dataclass(frozen=True)
class ServiceStatus:
    healthy: bool
    replicas: int


@dataclass(frozen=True)
class StoreStatus:
    durable: bool | None
    """None if Redis forbids CONFIG GET, as managed ones do."""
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
    archive: ArchiveStatus
    clock_skew: dict[str, float]
    """By host, how many seconds its clock is ahead of Redis's. Only those that differ notably are listed."""
    capacity: Capacity
    members_only: bool
    damage: list[str]
    """A part of the store that is behind the other, and games that the last backup had to leave out."""
    replaced_data: list[str]
    """The folders in which restores have set data aside."""


async def read_status(process: Process) -> Status:
    store = process.store
    replicas = await live_replicas(store)
    counts = {name: sum(name in replica.services for replica in replicas) for name in SERVICES}
    problems = await durability_problems(store)
    archive = await archive_status(store, process.settings.archive_after)
    capacity = await measure_capacity(store)
    damage = await _damage(store, archive)
    return Status(
        healthy=all(counts.values()) and archive.healthy and not (capacity.problems or damage),
        damage=damage,
        replaced_data=list(map(str, await replaced_data(store))),
        capacity=capacity,
        members_only=await is_members_only(store),
        archive=archive,
        clock_skew={
            replica.host: skew
            for replica in replicas
            if abs(skew := replica.figures.get("clock_skew", 0)) >= _NOTABLE_SKEW_SECONDS
        },
        services={name: ServiceStatus(count > 0, count) for name, count in counts.items()},
        lag=await projection_lag(process),
        store=StoreStatus(
            durable=None if problems is None else not problems,
            problems=problems or [],
            cluster=store.is_cluster,
            memory_bytes=await used_memory(store),
            games=await count_games(store),
            live_games=await count_live_games(store),
        ),
    )


async def _damage(store: Store, archive: ArchiveStatus) -> list[str]:
    problems = []
    if archive.healthy:
        try:
            problems += (await find_mismatch(store)).problems
        except ArchiveUnavailable:
            problems.append("The archive did not say which games it holds")
    if left_out := await left_out_ids(store):
        problems.append(
            f"The last backup is partial: it lacks {named_games(left_out)}. "
            "Import an earlier backup, or use `femhundre set-aside GAME_ID`"
        )
    return problems


def skew_in_words(skew: float) -> str:
    return f"{abs(skew):.0f} s {'ahead of' if skew > 0 else 'behind'} Redis's"


class StatusReport(Feature):
    @rpc(Access.ADMIN)
    async def get_status(self, request: GetStatusRequest, call: Call) -> GetStatusResponse:
        return shown_status(await read_status(self.process))


def shown_status(status: Status) -> GetStatusResponse:
    """The status for an admin. It leaves out the URLs of Redis and the archive."""
    store, archive = status.store, status.archive
    problems = [f"no {name} replica is alive" for name, each in status.services.items() if not each.healthy]
    problems += [*status.damage, *status.capacity.problems, *status.capacity.warnings, *store.problems]
    problems += [f"a replica's clock is {skew_in_words(skew)}" for skew in status.clock_skew.values()]
    if not archive.healthy:
        problems.append("games cannot move: the archive does not answer, or is locked")
    return GetStatusResponse(
        healthy=status.healthy,
        problems=problems,
        services=[
            ServiceReplicas(service=name, replicas=each.replicas) for name, each in status.services.items()
        ],
        lag=status.lag,
        durable=bool(store.durable),
        durability_unchecked=store.durable is None,
        memory_mib=store.memory_bytes / 2**20,
        live_games=store.live_games,
        games=store.games,
        archived_games=archive.games if archive.healthy else None,
        members_only=status.members_only,
    )

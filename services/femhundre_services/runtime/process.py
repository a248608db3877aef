"""What the features in one process share."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from femhundre_services.runtime.serving.admission import Admission
from femhundre_services.runtime.serving.identity import Identities
from femhundre_services.runtime.serving.play_probe import PlayProbe
from femhundre_services.runtime.serving.reads import CostlyReads
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import Replicas, raise_format
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import Players

if TYPE_CHECKING:
    from femhundre_services.runtime.feature import Feature

Shared = TypeVar("Shared")


class Process:
    """A replica of some services or, with none, an operator's command."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        features: Sequence["type[Feature]"],
        services: Sequence[str] = (),
    ) -> None:
        self.settings, self.store, self.services = settings, store, services
        self.players, self.logs = Players(store), GameLogs(store)
        self.replicas = Replicas(store, services)
        self.on_stop = AsyncExitStack()
        self._shared: dict[object, Any] = {}
        self.features = [self.one(feature) for feature in features]

    def one(self, kind: Callable[["Process"], Shared]) -> Shared:
        """This process's only instance of a class, which is made when it is first asked for."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        shared: Shared = self._shared[kind]
        return shared

    def event_logs(self, kind: Callable[[Store], Shared]) -> Shared:
        """This process's only instance of a subclass of `EventLogs`, which holds their cache."""
        if kind not in self._shared:
            self._shared[kind] = kind(self.store)
        shared: Shared = self._shared[kind]
        return shared

    @cached_property
    def admission(self) -> Admission:
        self.on_stop.push_async_callback((probe := PlayProbe(self.store)).close)
        return Admission(self.settings, CostlyReads(probe.is_played))

    @cached_property
    def identities(self) -> Identities:
        return Identities(self.players, self.admission.end_stale_streams)

    async def upgrade_store(self) -> None:
        """Whatever does more than read the logs calls this first."""
        await raise_format(self.store, [feature.upgrade for feature in self.features])


class Part:
    """A piece of a feature that works on the store. Get it with `Process.one`."""

    def __init__(self, process: Process) -> None:
        self.process, self.store, self.settings = process, process.store, process.settings

"""Which replicas are alive. Services never call each other, so each checks in with Redis instead."""

import asyncio
import json
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from femhundre_services.runtime import metrics
from femhundre_services.store.connection import Store
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.script import Script

_CHECK_IN = Script(__package__, "check_in")
_KEY = "fh:{meta}:replicas"
_EVERY_SECONDS = 1.5
_HOLDS_SECONDS = 5


@dataclass
class Replica:
    """One process's report."""

    replica_id: str
    host: str
    services: Sequence[str]
    figures: dict[str, float] = field(default_factory=dict)
    """What its services want others to know, such as `projection_lag`."""


async def live_replicas(store: Store, checking_in: Replica | None = None) -> list[Replica]:
    own = (checking_in.replica_id, json.dumps(asdict(checking_in))) if checking_in else ()
    reports = map(json.loads, await store.run(_CHECK_IN, [_KEY], [_HOLDS_SECONDS, *own], replicated=False))
    # Picking the fields lets a newer release add some during a rolling upgrade.
    return [Replica(r["replica_id"], r["host"], r["services"], r["figures"]) for r in reports]


class Replicas:
    def __init__(self, store: Store, services: Sequence[str]) -> None:
        self._store = store
        self.own = Replica(secrets.token_hex(6), socket.gethostname(), services)
        self.alive: list[Replica] = []
        """As of the last check-in, this one included. Empty while Redis does not answer."""

    async def check_in(self) -> None:
        try:
            self.alive = await live_replicas(self._store, self.own)
        except StoreUnavailable:
            self.alive = []
            raise
        finally:
            metrics.STORE_UP.set(bool(self.alive))

    async def keep_checking_in(self) -> None:
        while True:
            await self.check_in()
            await asyncio.sleep(_EVERY_SECONDS)

    async def check_out(self) -> None:
        with suppress(StoreUnavailable):
            await self._store.call("HDEL", _KEY, self.own.replica_id)

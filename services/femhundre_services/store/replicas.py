"""Which replicas are alive, and which of them does what. Each checks in with Redis, and that is its lease."""

import asyncio
import json
import math
import secrets
import socket
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields

from femhundre_services.store import clock
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.opening import FORMAT_KEY, FORMAT_VERSION, is_older
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.ticks import sleep_to_tick
from femhundre_services.store.transaction import SET_WHEN_FULL

_CHECK_IN = Script(__package__, "check_in")
_KEY = "fh:{meta}:replicas"
_CHECK_IN_SECONDS = 1.5
_EXPIRY_SECONDS = 5


@dataclass
class Replica:
    """One process's report."""

    replica_id: str
    """It sorts the oldest first."""
    host: str
    services: Sequence[str]
    figures: dict[str, float] = field(default_factory=dict)
    """What its services want others to know, such as `projection_lag`."""
    format: int = FORMAT_VERSION
    """The newest store format that it knows."""
    archive_id: str = ""
    """Empty until it has reached its archive."""
    page_url: str = ""
    """The address for links to its page. Only `femhundre up` has one."""


async def live_replicas(store: Store, checking_in: Replica | None = None) -> list[Replica]:
    own = (checking_in.replica_id, json.dumps(asdict(checking_in))) if checking_in else ()
    try:
        reports = await store.run(_CHECK_IN, [_KEY], [_EXPIRY_SECONDS, *own], replicated=False)
    except StoreUnavailable:
        if checking_in:
            raise
        # The script also tidies up, which a Redis on a full disk refuses.
        stored = [entry.split(b" ", 1) for entry in await store.call("HVALS", _KEY)]
        reports = [report for seen, report in stored if abs(clock.seconds() - int(seen)) <= _EXPIRY_SECONDS]
    # A newer program may have added fields, and format 1 does not name itself.
    known = {each.name for each in fields(Replica)}
    found = ({"format": 1} | json.loads(report) for report in reports)
    return [Replica(**{name: report[name] for name in known & report.keys()}) for report in found]


async def raise_format(store: Store, migrations: Sequence[Callable[[], Awaitable[None]]]) -> None:
    """Give the store this program's format, as whatever writes to it must. Older programs then refuse it.

    Two formats never serve side by side, so this fails while a replica of an older one is alive.
    Each migration must be safe to repeat, since after a crash they all run again.
    """
    stored = json.loads(await store.call("GET", FORMAT_KEY) or "{}")
    if is_older(stored):
        if hosts := await serving_hosts(store, below_format=FORMAT_VERSION):
            raise OperatorError(
                f"An older version of femhundre is using this store, on {', '.join(hosts)}: "
                "stop all of its replicas first"
            )
        store.archive.may_migrate, store.archive.id = True, ""
        await store.archive.open()  # If it cannot be reached, the store stays as it was.
        stored |= {"version": FORMAT_VERSION, "migrating": True}
        await store.run(SET_WHEN_FULL, [FORMAT_KEY], [json.dumps(stored)])
        for migrate in migrations:
            await migrate()
        del stored["migrating"]
        await store.run(SET_WHEN_FULL, [FORMAT_KEY], [json.dumps(stored)])
    store.is_older, store.archive.may_migrate = False, True


async def serving_hosts(store: Store, below_format: float = math.inf) -> list[str]:
    """Hosts with a replica that is certainly alive. Where one was killed, it takes seconds to be sure."""

    async def read() -> dict[bytes, str]:
        reports = {entry: json.loads(entry.split(b" ", 1)[1]) for entry in await store.call("HVALS", _KEY)}
        return {entry: r["host"] for entry, r in reports.items() if r.get("format", 1) < below_format}

    # A report's age proves nothing after an outage or a step of the clock. One that is renewed does.
    first, give_up = await read(), time.monotonic() + _EXPIRY_SECONDS
    while (reports := await read()) and time.monotonic() < give_up:
        if hosts := sorted({host for entry, host in reports.items() if entry not in first}):
            return hosts
        await sleep_to_tick(0.5)
    return []


class Replicas:
    def __init__(self, store: Store, services: Sequence[str]) -> None:
        self._store = store
        self.own = Replica(f"{clock.now():012x}{secrets.token_hex(4)}", socket.gethostname(), services)
        self.alive: list[Replica] = []
        """As of the last check-in, this one included. Empty while Redis does not answer."""
        self._checking_in = asyncio.Lock()  # or an older report could overtake a newer one

    def count(self, service: str) -> int:
        return sum(service in replica.services for replica in self.alive)

    def holds(self, share: int = 0, able: Callable[[Replica], object] = lambda replica: True) -> bool:
        """Whether a share of some work is this process's. Share 0 goes to the oldest of those who are able.

        A dead replica's shares pass on when its check-in expires. Two may hold one for a moment, so this
        only saves effort: the work must be safe to do twice.
        """
        return bool(self.shares([share], able))

    def shares(self, shares: Iterable[int], able: Callable[[Replica], object]) -> list[int]:
        """Those that it `holds`."""
        ids = sorted({replica.replica_id for replica in (self.own, *self.alive) if able(replica)})
        return [share for share in shares if ids and ids[share % len(ids)] == self.own.replica_id]

    async def check_in(self) -> None:
        self.own.archive_id = self._store.archive.id
        self.own.figures["clock_skew"] = clock.skew()
        try:
            async with self._checking_in:
                self.alive = await live_replicas(self._store, self.own)
        except StoreUnavailable:
            self.alive = []
            raise

    async def keep_checking_in(self) -> None:
        while True:
            await self.check_in()
            await sleep_to_tick(_CHECK_IN_SECONDS)

    async def check_out(self) -> None:
        with suppress(StoreUnavailable):
            await self._store.call("HDEL", _KEY, self.own.replica_id)

"""The real processes of a run, with the relays, clocks and disks through which faults reach them."""

import asyncio
import json
import sys
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from itertools import chain, cycle

import pytest

from femhundre_services.store.opening import FORMAT_KEY, FORMAT_VERSION
from tests.chaos.network import Network
from tests.chaos.workload import SETTINGS
from tests.support.children import Service, lasting_port
from tests.support.disks import small_disk
from tests.support.postgres import Postgres, postgres_programs
from tests.support.topologies import Cluster, Single
from tests.support.wall_clock import WallClock

# Each replica has a Redis user of its own, by which a relay knows its connections.
_USERS = {
    name: [f"{name}-{number}" for number in range(count)]
    for name, count in (("game", 3), ("scoring", 2), ("lobby", 2))
}
PARTITIONS = 8
"""Fewer than usual, so that a fault of one slot meets live games, and less time goes to polling idle ones."""
_RELAY_HOST = "127.0.0.2"
_NODES_SKEWS = (0, 7, -7, 20, -20, 3)


class Replica(Service):
    """A service with a Redis user and a clock of its own."""

    def __init__(self, name, user, folder, clock, redis, **settings):
        super().__init__(name, folder, gateway=name == "game", **settings)
        self.user, self.clock = user, clock
        if clock:
            clock.governs(self)
        self.use_redis(redis)

    def use_redis(self, url):
        """Takes effect at the next start."""
        self._environment["FEMHUNDRE_REDIS"] = url.replace("//", f"//{self.user}:unchecked@")


class System:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.redis = self.postgres = self.redis_clock = self.disk = None
        self.network, self.services = Network(folder), {}
        self._skews = cycle(_NODES_SKEWS)
        self.url = self.archive = ""
        self._read = Counter()
        self.users = folder / "users.acl"
        users = ["default", *chain(*_USERS.values())]
        self.users.write_text("".join(f"user {user} on nopass ~* &* +@all\n" for user in users))

    @property
    def is_cluster(self):
        return isinstance(self.redis, Cluster)

    @property
    def targets(self):
        return {name: [replica.target for replica in replicas] for name, replicas in self.services.items()}

    @property
    def sockets(self):
        return [replica.gateway_port for replica in self.services["game"]]

    @property
    def every_service(self):
        return [replica for replicas in self.services.values() for replica in replicas]

    def new_log_lines(self):
        """What the services have logged since the last call, so that each phase answers for its own."""
        texts = {service: service.log.read_text()[self._read[service] :] for service in self.every_service}
        self._read.update({service: len(text) for service, text in texts.items()})
        return "".join(texts.values())

    def games_archived(self):
        """By each game replica, so far."""
        return [replica.log.read_text().count('"game archived"') for replica in self.services["game"]]

    def _clock(self, name, seconds=0):
        with _if_possible():
            return WallClock(self.folder, seconds, name)

    async def start_single(self):
        """Redis's journal lies on a small disk."""
        self.redis = self._stack.enter_context(Single(self.folder))
        node = await self.redis.add_node(
            {"aclfile": self.users} | ({"dir": self.disk.path} if self.disk else {})
        )
        if clock := self._clock("redis"):
            self.redis_clock = clock
            clock.governs(node).kill()
            await node.start()
        await self.network.ask("add", node.port, ("127.0.0.1", port := lasting_port()))
        self.url = f"redis://127.0.0.1:{port}"
        if postgres_programs():
            self.postgres = await self._stack.enter_context(Postgres(self.folder)).start()
        self.archive = self.postgres.url() if self.postgres else f"sqlite:///{self.folder}/archive.sqlite"

    async def start_cluster(self):
        """The archive lies on a small disk."""
        self.redis = await self._stack.enter_context(_RelayedCluster(self.folder, self)).start()
        self.list_nodes()
        self.archive = f"sqlite:///{self.disk.path if self.disk else self.folder}/archive.sqlite"

    def list_nodes(self):
        """Name the Cluster's present nodes in the URL, as an operator would after replacing one."""
        self.url = self.redis.url.replace("127.0.0.1", _RELAY_HOST)
        for service in self.every_service:
            service.use_redis(self.url)

    async def admit(self, node):
        """Give a Cluster's node a clock that is some seconds off, and a relay that clients are sent to.

        The nodes reach each other by IP address, so their own traffic bypasses the relays.
        """
        if clock := self._clock(f"redis-{node.port}", next(self._skews)):
            clock.governs(node).kill()
            await node.start()
        await self.network.ask("add", node.port, (_RELAY_HOST, node.port))

    async def start_services(self):
        primary, _ = await self.redis.pair_of(FORMAT_KEY)
        store_format = {"version": FORMAT_VERSION, "partitions": PARTITIONS}
        await primary.ask("SET", FORMAT_KEY, json.dumps(store_format))
        settings = SETTINGS | {"redis": self.url, "wait_replicas": int(self.is_cluster)}
        settings |= {"archive": self.archive, "archive_after": 0, "log_level": "debug"}
        for name, users in _USERS.items():
            self.services[name] = [
                Replica(name, user, self.folder, self._clock(user), **settings) for user in users
            ]
        async with asyncio.TaskGroup() as starting:
            for service in self.every_service:
                self._stack.callback(service.kill)
                starting.create_task(service.start(attempts=5))


class _RelayedCluster(Cluster):
    def __init__(self, folder, system):
        super().__init__(folder)
        self._system = system

    async def add_node(self, config=None):
        announced = {"cluster-announce-hostname": _RELAY_HOST, "cluster-preferred-endpoint-type": "hostname"}
        node = await super().add_node(announced | {"aclfile": self._system.users})
        await self._system.admit(node)
        return node


_reported = set()


@contextmanager
def _if_possible():
    """A helper that would skip a test on this machine leaves its faults out of the run. In CI it fails."""
    try:
        yield
    except pytest.skip.Exception as skipped:
        if skipped.msg not in _reported:
            _reported.add(skipped.msg)
            print(f"Some faults are left out: {skipped.msg}", file=sys.stderr)


@asynccontextmanager
async def started(folder, *, cluster):
    folder.mkdir()
    async with AsyncExitStack() as stack:
        system = System(folder, stack)
        with _if_possible():
            system.disk = stack.enter_context(small_disk(folder / "disk", megabytes=256))
        stack.callback(system.network.kill)
        await system.network.start()
        await (system.start_cluster() if cluster else system.start_single())
        await system.start_services()
        yield system

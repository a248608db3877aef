"""The topologies. Each is started once, and `store`, `host` and the other shared fixtures then use it."""

import asyncio
import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from femhundre_services.store.opening import open_store
from tests.support.topologies import Cluster, Replicated, Single

# name: (kind, which build, password and TLS, wait_replicas)
TOPOLOGIES = {
    "redis7": (Single, "redis7", False, 0),
    "redis8": (Single, "redis8", False, 0),
    "valkey": (Single, "valkey", False, 0),
    "tls-replica-wait": (Replicated, None, True, 1),
    "cluster": (Cluster, None, False, 0),
    "cluster-tls-wait": (Cluster, None, True, 1),
    "cluster-redis7-wait": (Cluster, "redis7", False, 1),
    "cluster-valkey-wait": (Cluster, "valkey", False, 1),
}
_SLOW = ("tls-replica-wait", "cluster", "cluster-redis7-wait", "cluster-valkey-wait")


def pytest_generate_tests(metafunc):
    if "topology" in metafunc.fixturenames:
        # A module may set ONLY to a word that its topologies have in their names.
        names = [name for name in TOPOLOGIES if getattr(metafunc.module, "ONLY", "") in name]
        marked = [pytest.param(name, marks=[pytest.mark.slow] if name in _SLOW else []) for name in names]
        metafunc.parametrize("topology", marked, indirect=True)


def _program(build):
    if build is None:
        return None
    if not (folder := os.environ.get("FEMHUNDRE_TEST_SERVERS")):
        pytest.skip(f"set FEMHUNDRE_TEST_SERVERS to a folder that holds {build}/bin/redis-server")
    return str(Path(folder, build, "bin", "redis-server"))


@pytest.fixture(scope="package")
def started(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def start(name):
            kind, build, secure, wait_replicas = TOPOLOGIES[name]
            servers = stack.enter_context(
                kind(tmp_path_factory.mktemp("redis"), _program(build), secure=secure)
            )
            servers.node_timeout = 30_000  # no failover that a test has not asked for
            servers.wait_replicas = wait_replicas
            servers.loses_writes = kind is Cluster and not wait_replicas
            return asyncio.run(servers.start())

        yield start


@pytest.fixture
def topology(request, started):
    return started(request.param)


@pytest.fixture
async def redis_url(topology):
    await topology.empty()
    return topology.url


@pytest.fixture
async def store(redis_url, topology):
    async with open_store(redis_url, wait_replicas=topology.wait_replicas, timeout=10) as store:
        yield store


@pytest.fixture
def topology_settings(topology):
    return {
        "wait_replicas": topology.wait_replicas,
        "accept_data_loss": topology.loses_writes,
        "redis_timeout": 10,
    }


@pytest.fixture
def settings(settings, topology_settings):
    return lambda **overrides: settings(**topology_settings | overrides)

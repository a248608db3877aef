"""Fixtures for every test: a real Redis, and the real services on loopback."""

import os
import shutil
from contextlib import AsyncExitStack

import pytest
from redis import Redis

from femhundre_client import Client
from femhundre_services.operations.hosting import hosting
from femhundre_services.operations.local_redis import local_redis
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.opening import open_store


def pytest_addoption(parser):
    parser.addoption(
        "--redis-image", help="run on this Docker image through testcontainers, such as redis:8.2-alpine"
    )


def pytest_configure(config):
    # A developer's own settings must not point the tests at their real store.
    for name in list(os.environ):
        if name.startswith("FEMHUNDRE_") and not name.startswith("FEMHUNDRE_TEST_"):
            del os.environ[name]
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")


@pytest.fixture(scope="session")
def redis_server(request, tmp_path_factory):
    if image := request.config.getoption("--redis-image"):
        from testcontainers.community.redis import RedisContainer

        with RedisContainer(image).with_command("--appendonly yes --appendfsync always") as container:
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}"
    else:
        with local_redis(tmp_path_factory.mktemp("data")) as url:
            yield url


@pytest.fixture
def redis_url(redis_server):
    """The URL of an empty Redis."""
    with Redis.from_url(redis_server) as redis:
        redis.flushall()
    return redis_server


@pytest.fixture
async def store(redis_url):
    async with open_store(redis_url, timeout=10) as store:
        yield store


@pytest.fixture
def settings(redis_url):
    """Makes Settings for tests: a free port, and bots that do not pause. Arguments override."""

    def make(**overrides):
        usual = {"redis": redis_url, "port": 0, "web_port": 0, "bot_pause": 0, "shortest_turn_seconds": 1}
        return Settings(**usual | overrides)

    return make


@pytest.fixture
async def host(settings):
    """`await host("game", "lobby", heartbeat=1)` starts a replica (by default of all three) for the test."""
    async with AsyncExitStack() as stack:

        async def start(*names, **overrides):
            services = hosting(settings(**overrides), names or ("game", "scoring", "lobby"))
            return await stack.enter_async_context(services)

        yield start


@pytest.fixture
async def stack(host):
    """All three services on one port, at `stack.target`."""
    return await host()


@pytest.fixture
async def server(stack):
    """A Python client of `stack`, with nobody signed in."""
    async with Client(stack.target) as client:
        yield client


@pytest.fixture
async def chromium():
    from playwright.async_api import async_playwright

    from tests.browser.site import HOSTNAME, missing

    program = os.environ.get("FEMHUNDRE_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        missing("no chromium on PATH: install it, or name it in FEMHUNDRE_TEST_CHROMIUM")
    flags = [f"--host-resolver-rules=MAP {HOSTNAME} 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server"]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=[*flags, "--disable-gpu"])

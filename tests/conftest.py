"""Fixtures for every test: a real Redis, and the real services on loopback."""

import asyncio
import gc
import os
import secrets
import shutil
import sys
from contextlib import AsyncExitStack, suppress
from functools import cache

import grpc
import pytest
import structlog
import typer.testing
from redis import Redis
from typer.testing import CliRunner

from femhundre.v1.setup_pb2 import Occupant
from femhundre_client import Client
from femhundre_services.cli.main import app
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.games import GameLogs
from tests.support.callers import Caller
from tests.support.children import Service
from tests.support.features import undeclared
from tests.support.games import GameBuilder, add_player
from tests.support.tables import Table
from tests.support.topologies import Single

pytest.register_assert_rewrite("tests.formats.answers")


def pytest_addoption(parser):
    parser.addoption(
        "--redis-image", help="run on this Docker image through testcontainers, such as redis:8.2-alpine"
    )


def pytest_configure():
    # A developer's own settings must not point the tests at their real store.
    for name in list(os.environ):
        if name.startswith("FEMHUNDRE_") and not name.startswith("FEMHUNDRE_TEST_"):
            del os.environ[name]
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # Many tests start the program, which takes twice as long if it compiles its source each time.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # CliRunner would build every command's parser anew for each call, which takes longer than most commands.
    typer.testing._get_command = cache(typer.testing._get_command)
    # As in the server. With Python's thresholds, a tenth of the tests' time goes to looking for garbage.
    gc.set_threshold(50_000, 2, 2)
    # structlog's default draws each traceback with its local variables, which blocks the event loop.
    *processors, _ = structlog.get_config()["processors"]
    renderer = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    # A command that runs in this process swaps sys.stdout, and must not get the servers' lines as its output.
    logger = structlog.PrintLoggerFactory(sys.__stderr__)
    structlog.configure(processors=[*processors, renderer], logger_factory=logger)


def pytest_collection_finish():
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def own_data_folder(homes, monkeypatch):
    """A store that is given no archive makes one in the user's data folder, so each test has its own."""
    monkeypatch.setenv("XDG_DATA_HOME", str(homes / secrets.token_hex(8)))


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
    """The URL of an empty Redis. The test fails if it leaves a key of ours that no feature has declared."""
    with Redis.from_url(redis_server) as redis:
        redis.flushall()
    yield redis_server
    with Redis.from_url(redis_server) as redis:
        unknown = undeclared(key.decode(errors="replace") for key in redis.keys("fh:*"))
    assert not unknown, "add these keys to their feature's `stores`"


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
async def serve(redis_url, tmp_path):
    """`await serve("game", heartbeat=1)` starts `femhundre serve` as a process, to kill or freeze."""
    services = []

    async def start(name, **settings):
        services.append(service := Service(name, tmp_path, **{"redis": redis_url} | settings))
        return await service.start()

    yield start
    for service in services:
        service.kill()


@pytest.fixture
async def own_redis(tmp_path):
    """A Redis that the test may kill and freeze."""
    with Single(tmp_path) as redis:
        yield await redis.start()


@pytest.fixture
async def connect():
    """`await connect(replica)` gives a Caller with no token, on a new connection to `replica.target`."""
    async with AsyncExitStack() as stack:

        async def to(replica, *options):
            options = [("grpc.use_local_subchannel_pool", 1), *options]
            return Caller(await stack.enter_async_context(grpc.aio.insecure_channel(replica.target, options)))

        yield to


@pytest.fixture
def replica(host, connect):
    """`await replica(heartbeat=1)` starts a game service, or the named services, and gives a Caller to it."""

    async def start(*names, **settings):
        return await connect(await host(*names or ["game"], **settings))

    return start


@pytest.fixture
def deal(store):
    """`await deal(3, moves=10)` stores a game between new players, and gives its Table.

    The players have the first seats. With `moves=None` it is played to its end. Other keywords are
    GameSetup's fields. `then` takes the GameBuilder further, as in `then=lambda game: game.resign(1)`.
    """

    async def make(players=2, bots=(), seed=0, moves=0, then=lambda game: game, **setup):
        people = [await add_player(store, f"Player {n}") for n in range(players)]
        seats = [occupant for occupant, _ in people] + [Occupant(name="Bot", bot=level) for level in bots]
        game = then(GameBuilder(seats, seed, **setup).play(moves))
        await game.store(store)
        return Table(game.id, [token for _, token in people], GameLogs(store))

    return make


@pytest.fixture
def femhundre(redis_url):
    """Runs a command on the test's Redis. Its one line of failure, if any, is the answer's `failure`."""

    async def run(*arguments, input=None, status=0, redis=redis_url):
        words, env = list(map(str, arguments)), {"FEMHUNDRE_REDIS": redis}
        result = await asyncio.to_thread(CliRunner().invoke, app, words, input=input, env=env)
        if not isinstance(result.exception, OperatorError | SystemExit | None):
            raise result.exception
        result.failure = str(result.exception) if isinstance(result.exception, OperatorError) else None
        assert result.exit_code == status, (result.failure, result.output)
        return result

    return run


@pytest.fixture
async def chromium(monkeypatch):
    from playwright.async_api import Error, Locator, async_playwright

    from tests.browser.site import CHROMIUM_FLAGS, missing

    program = os.environ.get("FEMHUNDRE_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        missing("no chromium on PATH: install it, or name it in FEMHUNDRE_TEST_CHROMIUM")

    async def deliberate_tap(locator, tap=Locator.tap, **options):
        """A test taps faster than a person, so the page could take it for the second half of a double tap.

        Typing makes the page forget the last tap.
        """
        with suppress(Error):  # A page that is being replaced has no last tap.
            await locator.page.evaluate("dispatchEvent(new Event('beforeinput'))")
        await tap(locator, **options)

    monkeypatch.setattr(Locator, "tap", deliberate_tap)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)

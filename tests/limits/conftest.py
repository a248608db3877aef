import pytest

from tests.game.conftest import connect, deal, replica  # noqa: F401 - fixtures
from tests.support.children import Service
from tests.support.topologies import Single


@pytest.fixture
async def serve(redis_url, tmp_path):
    """`await serve("game", heartbeat=1)` starts `femhundre serve` as a process of its own."""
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

from contextlib import AsyncExitStack

import grpc
import pytest

from tests.lobby.users import User
from tests.support.children import Service


@pytest.fixture
async def visit():
    """Gives a caller with no token at an address."""
    async with AsyncExitStack() as stack:

        async def connect(target):
            return User(await stack.enter_async_context(grpc.aio.insecure_channel(target)))

        yield connect


@pytest.fixture
def lobbies(host, visit):
    """Starts two lobby replicas and, unless told not to, a game service. Gives a visitor to each lobby."""

    async def start(*, game=True, **settings):
        if game:
            await host("game", **settings)
        return [await visit((await host("lobby", **settings)).target) for _ in range(2)]

    return start


@pytest.fixture
async def pair(lobbies):
    return await lobbies()


@pytest.fixture
async def ase(pair):
    return await pair[0].sign_up("Åse")


@pytest.fixture
async def bjorn(pair):
    return await pair[1].sign_up("Bjørn")


@pytest.fixture
async def kari(pair):
    return await pair[0].sign_up("Kari")


@pytest.fixture
async def mortal(redis_url, visit, tmp_path):
    """A lobby in a process of its own, and a visitor to it."""
    lobby = Service("lobby", tmp_path, redis=redis_url, ticket_lease=1)
    try:
        await lobby.start()
        yield lobby, await visit(lobby.target)
    finally:
        lobby.kill()

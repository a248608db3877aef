import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack, suppress

import grpc
import pytest

from tests.lobby.users import User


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
async def mortal(redis_url, visit):
    """A lobby in a process of its own, and a visitor to it."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "femhundre_services", "serve", "lobby", "--port", "0"),
        env=os.environ | {"FEMHUNDRE_REDIS": redis_url, "FEMHUNDRE_TICKET_LEASE": "1"},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        while b'"ready"' not in (line := await process.stdout.readline()):
            assert line, "the lobby did not start"
        yield process, await visit(f"127.0.0.1:{json.loads(line)['port']}")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()

from contextlib import AsyncExitStack

import grpc
import pytest

from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.setup_pb2 import Occupant
from femhundre_services.store.games import GameLogs
from tests.game.tables import Table
from tests.support.games import add_player, played, setup_of, store_game


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stack:

        async def to(hosted, *options):
            channel = grpc.aio.insecure_channel(
                hosted.target, [("grpc.use_local_subchannel_pool", 1), *options]
            )
            return GameServiceStub(await stack.enter_async_context(channel))

        yield to


@pytest.fixture
def replica(host, connect):
    """Starts a game service, and gives a stub for it."""

    async def start(**settings):
        return await connect(await host("game", **settings))

    return start


@pytest.fixture
async def stub(replica):
    return await replica()


@pytest.fixture
def deal(store):
    """Stores a game, with the players in the first seats, played for a number of moves (None: all)."""

    async def make(players=2, bots=(), seed=0, moves=0, **setup):
        people = [await add_player(store, f"Player {n}") for n in range(players)]
        seats = [occupant for occupant, _ in people] + [Occupant(name="Bot", bot=level) for level in bots]
        game = await store_game(store, played(setup_of(seats, **setup), seed, moves))
        return Table(game.setup.game_id, [token for _, token in people], GameLogs(store))

    return make

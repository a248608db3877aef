import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from tests.lobby.conftest import ase, bjorn, kari, lobbies, mortal, pair  # noqa: F401
from tests.support import operating
from tests.support.games import add_player


@pytest.fixture
async def visitor(stack, connect):
    return await connect(stack)


@pytest.fixture
def new_admin(visitor, store):
    async def make(name):
        player, token = await add_player(store, name)
        await operating.set_role(store, player.player_id, ROLE_ADMIN)
        return type(visitor)(visitor.channel, token, player.player_id)

    return make


@pytest.fixture
async def admin(new_admin):
    return await new_admin("Åse")

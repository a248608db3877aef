import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from tests.browser.conftest import site, visit  # noqa: F401
from tests.support import operating
from tests.support.games import add_player


@pytest.fixture
async def admin(store, stack, connect):
    """A Caller who is an admin."""
    occupant, token = await add_player(store, "Admin")
    await operating.set_role(store, occupant.player_id, ROLE_ADMIN)
    return (await connect(stack)).with_token(token)


@pytest.fixture
async def people(store):
    return [(await add_player(store, name))[0] for name in ("Kari", "Ola", "Åse")]

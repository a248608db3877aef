import pytest


@pytest.fixture
async def visitor(stack, connect):
    return await connect(stack)


@pytest.fixture
async def organiser(visitor):
    return await visitor.sign_up("Organiser")


@pytest.fixture
def sign_up(visitor):
    async def players(count):
        return [await visitor.sign_up(f"Player {number}") for number in range(1, count + 1)]

    return players

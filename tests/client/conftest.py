import pytest

from femhundre_client import Client, Patience
from tests.client.relay import relaying


@pytest.fixture
async def relay(stack):
    async with relaying(stack.target) as relay:
        yield relay


@pytest.fixture
def retries():
    return []


@pytest.fixture
async def relayed(relay, retries):
    """A client that reaches the server through `relay`, and notes what it retries in `retries`."""
    async with Client(relay.address, patience=Patience(attempt=1), on_retry=retries.append) as client:
        yield client

import asyncio

import pytest

from femhundre_services.runtime import projector


@pytest.fixture(autouse=True)
def short_polls(monkeypatch):
    monkeypatch.setattr(projector, "_POLL_SECONDS", 0.05)


@pytest.fixture
async def scoring(replica):
    return await replica("scoring")


@pytest.fixture
async def stalled(replica, monkeypatch):
    """A replica that answers calls, and whose consumers never run."""
    with monkeypatch.context() as patch:
        patch.setattr(projector.Projector, "keep_projecting", lambda *_: asyncio.Event().wait())
        return await replica("scoring")

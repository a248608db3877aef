import grpc
import pytest

from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub
from femhundre_services.scoring import projector


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(projector, "_REST_SECONDS", 0.05)


@pytest.fixture
async def connect():
    """Makes a bare gRPC stub for a replica, so that no client's retries hide anything."""
    channels = []

    def stub(replica):
        channels.append(grpc.aio.insecure_channel(replica.target))
        return ScoringServiceStub(channels[-1])

    yield stub
    for channel in channels:
        await channel.close()


@pytest.fixture
async def scoring(host, connect):
    return connect(await host("scoring"))


@pytest.fixture
async def stalled(host, connect, monkeypatch):
    """A replica that answers calls, and whose consumers never run."""
    with monkeypatch.context() as patch:
        patch.setattr(projector.Projector, "loops", lambda _: [])
        return connect(await host("scoring"))

import pytest

from femhundre_services.lobby.notifications.notices import Notices
from femhundre_services.store import clock
from femhundre_services.store.shared.activity import ActivityLog
from tests.support.games import FollowedGame, add_player
from tests.support.push_service import push_service
from tests.support.waiting import eventually


@pytest.fixture
async def service():
    async with push_service() as service:
        yield service


@pytest.fixture
def brisk(service):
    """Settings for a lobby that polls often, and can send nowhere but to `service`."""
    return {"heartbeat": 0.6, "push_services": service.origin}


@pytest.fixture
async def lobby(replica, brisk):
    return await replica("lobby", **brisk)


class Pair:
    """Åse and Bjørn, and games between them in which Åse plays first."""

    def __init__(self, store, players):
        self.store, self.seats, self.tokens = store, *zip(*players, strict=True)

    def at(self, caller):
        return [caller.with_token(token) for token in self.tokens]

    async def start(self, ago=0, **setup):
        games = (FollowedGame(list(self.seats), seed, **setup) for seed in range(100))
        game = next(game for game in games if game.game.state.turn == 0).begun_ago(ago)
        await game.store(self.store)
        return game

    async def end_turn(self, game):
        seat = game.game.state.turn
        await game.play(until=lambda game: game.state.turn != seat).store(self.store)


@pytest.fixture
async def two(store):
    return Pair(store, [await add_player(store, name) for name in ("Åse", "Bjørn")])


@pytest.fixture
def settled(store):
    """`await settled()` waits until all that has happened in the games is told, or found to be no news."""

    async def is_settled():
        checkpoint = (await store.call("GET", "fh:{push}:checkpoint") or b"").decode()
        if checkpoint and not checkpoint.endswith(f" {await ActivityLog(store).newest()}"):
            return False
        return all(each.due > clock.now() + 30_000 for each in await Notices(store).all())

    return lambda: eventually(is_settled)

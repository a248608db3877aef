"""The setting wait_replicas."""

import pytest

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_client import Client, FemhundreError, Patience
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import Append, GameLogs, Head
from tests.support.games import add_player, played, setup_of, store_game

ONLY = "wait"


async def test_no_answer_comes_before_the_replica_has_the_move_not_even_to_a_retry(topology, store, host):
    players = [await add_player(store) for _ in range(2)]
    game = await store_game(store, played(setup_of([player for player, _ in players]), moves=0))
    logs, game_id = GameLogs(store), game.setup.game_id
    _, replica = await topology.pair_of(stream_key(game_id, store.partitions))
    target, token = (await host("game", redis_timeout=1)).target, players[game.state.turn][1]
    async with Client(target, token=token, patience=Patience(overall=0, attempt=20)) as hasty:
        replica.freeze()
        try:
            for _ in range(3):  # the first commits, and the others are known as repeats
                with pytest.raises(FemhundreError) as refused:
                    await hasty.game(game_id).move("draw", request_id="once")
                assert refused.value.reason == ErrorReason.STORE_UNAVAILABLE
        finally:
            replica.thaw()
    assert len(commits := await logs.read(game_id)) == 2
    async with Client(target, token=token) as patient:
        answer = await patient.game(game_id).move("draw", request_id="once")
    assert answer.update.cursor.marker == commits[1].marker
    assert await logs.read(game_id) == commits


async def test_creating_a_game_and_reading_its_end_wait_for_the_replica(topology, store):
    """The lobby forgets a match once its game exists, and a game's end gives away the seed and a result."""
    commits = played(setup := setup_of(rules={"target": 50}))
    _, replica = await topology.pair_of(stream_key(setup.game_id, store.partitions))
    async with open_store(topology.url, wait_replicas=1, timeout=1) as hasty:
        logs = GameLogs(hasty)
        replica.freeze()
        try:
            for attempt in (
                lambda: logs.append(Append(setup.game_id, Head(), commits)),
                lambda: logs.exists(setup.game_id),
                lambda: logs.read(setup.game_id),
                lambda: logs.read_joined(setup.game_id, Head()),
                lambda: logs.read_joined(setup.game_id, Head.of(commits[-1])),
                lambda: logs.follow(setup.game_id, Head(commits[-2].version, commits[-2].marker)),
            ):
                with pytest.raises(StoreUnavailable, match="0 of 1 replicas"):
                    await attempt()
        finally:
            replica.thaw()
    assert await GameLogs(store).read(setup.game_id) == commits

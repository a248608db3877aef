"""With wait_replicas, scoring shows no ending before the replicas have it."""

import asyncio

import pytest

from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.opening import open_store
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.redis.keys import stream_key
from femhundre_services.store.shared.games import GameLogs
from tests.scoring.club import game, scoreboard
from tests.support.callers import refusal
from tests.support.games import store_game

ONLY = "replica-wait"


async def test_no_reader_shows_an_ending_that_the_replica_lacks(topology, store, host, connect):
    ending, other = (f"{number:032}" for number in range(2))  # both in partition 0
    commits = game(game_id=ending)
    going = await store_game(store, commits[:-1])
    await store_game(store, game(game_id=other)[:1])
    _, replica = await topology.pair_of(stream_key(ending, store.partitions))
    async with (
        open_store(topology.url, timeout=10) as unconfirmed,
        open_store(topology.url, wait_replicas=1, timeout=1) as hasty,
    ):
        scoring = await connect(await host("scoring", redis_timeout=1))
        watch = scoring.WatchScoreboard(game_id=ending)
        assert not (await watch.read()).scoreboard.ended
        replica.freeze()
        try:
            await store_game(unconfirmed, commits[-1:], going)
            *refusals, unaffected = await asyncio.gather(
                refusal(watch.read()), refusal(scoreboard(scoring, ending)), scoreboard(scoring, other)
            )
            assert refusals == ["STORE_UNAVAILABLE"] * 2
            assert unaffected.setup.game_id == other
            async with Sheets(GameLogs(hasty), 0).draft() as draft:
                with pytest.raises(StoreUnavailable, match="0 of 1 replicas"):
                    await Consumer(draft, pytest.fail).catch_up()
        finally:
            replica.thaw()
    assert (await scoreboard(await connect(await host("scoring")), ending)).ended

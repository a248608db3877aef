"""Turn clocks never wait for bots, and one player's bots do not hold up another's."""

import asyncio

import psutil
import pytest

from femhundre.v1.event_pb2 import MAKER_BOT
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP, Occupant
from femhundre_log.table.schedule import is_servers_turn
from femhundre_services.store import clock
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import due_game_ids
from tests.support.games import GameBuilder, add_player
from tests.support.tables import until_event
from tests.support.waiting import eventually


@pytest.mark.slow
async def test_990_games_against_sharp_stop_nobody_elses_clock_or_bot(store, deal, serve, connect):
    logs, (greedy, _), (kari, _) = GameLogs(store), await add_player(store), await add_player(store)

    async def against_sharp(player, count):
        seats = [player, *[Occupant(name="Bot", bot=BOT_LEVEL_SHARP)] * 7]
        games = [GameBuilder(seats).play(until=is_servers_turn) for _ in range(count)]
        await asyncio.gather(*(game.store(store) for game in games))
        return [game.id for game in games]

    async def have_moved(game_ids):
        return sum([(await logs.read(game_id))[-1].maker == MAKER_BOT for game_id in game_ids])

    replica = await serve("game", bot_pause=0)
    flood = await against_sharp(greedy, 990)
    worker = await eventually(
        lambda: next((p for p in psutil.Process(replica.process.pid).children() if p.nice() >= 10), None)
    )
    worker.suspend()  # as on a core that is too busy for it
    try:
        timed = await deal(turn_seconds=1)
        async with asyncio.timeout(30):
            await until_event(timed.watch(await connect(replica)), "discarded")
        karis = await against_sharp(kari, 1)

        async def is_queued():
            return karis[0] not in [game async for game in due_game_ids(store, clock.now() + 2000)]

        await eventually(is_queued)
        before = await have_moved(flood)
    finally:
        worker.resume()
    await eventually(lambda: have_moved(karis))
    replica.kill()
    assert await have_moved(flood) - before < 100

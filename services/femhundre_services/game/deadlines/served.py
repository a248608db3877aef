"""For how long the service has been up, so that a slow turn gets back just the time that outages took.

A quick turn begins anew after any outage. A slow one would then never end on a server that restarts nightly.
"""

import asyncio
from collections.abc import Callable

from femhundre_log.table import commands
from femhundre_log.table.game import Game
from femhundre_log.table.schedule import millis
from femhundre_log.table.slow import DAY_SECONDS
from femhundre_services.game.deadlines import clock
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.transaction import Transaction

SERVED_KEY = "fh:{meta}:served"
"""The latest unbroken periods of service. A member is a period's start, and its score is the end."""
_PERIODS_KEPT = 1000
_NOTE_SECONDS = 60
_SLACK = 15 * 60 * 1000
"""A turn that has lost less than this, and none of it near its end, gets nothing back."""


async def keep_noting(store: Store, serving_since: Callable[[], int]) -> None:
    await asyncio.sleep(_NOTE_SECONDS)
    await note_period(store, serving_since(), clock.now())


async def note_period(store: Store, start: int, end: int) -> None:
    writing = Transaction(store, SERVED_KEY)
    writing.write("ZADD", SERVED_KEY, end, start)
    writing.write("ZREMRANGEBYRANK", SERVED_KEY, 0, -_PERIODS_KEPT - 1)
    await writing.commit()


async def _served_after(store: Store, began: int, serving_since: int) -> int:
    stored = await store.call("ZRANGE", SERVED_KEY, began, "+inf", "BYSCORE", "WITHSCORES")
    periods = [(int(start), int(end)) for start, end in zip(stored[::2], stored[1::2], strict=True)]
    served, counted_until, now = 0, began, clock.now()
    for start, end in sorted([*periods, (serving_since, now)]):  # Those of several replicas may overlap.
        served += max(min(end, now) - max(start, counted_until), 0)
        counted_until = max(counted_until, end)
    return served


async def command_at_slow_deadline(
    store: Store, game: Game, serving_since: int
) -> commands.TimeOut | commands.ExtendTurn:
    """An outage at the deadline gives at least a day, since the player cannot know when it ends.

    That happens once in a turn, or a restart at the same hour each night would extend it for ever.
    """
    assert game.deadline is not None
    ahead = clock.ahead(game)
    began = max(millis(game.turn_time) - ahead, game.imported)
    owed = 1000 * game.setup.turn_seconds - await _served_after(store, began, serving_since)
    if owed > -_SLACK and serving_since > millis(game.deadline) - ahead - _SLACK:
        owed = max(owed, 1000 * DAY_SECONDS)
    return commands.ExtendTurn(by=owed) if owed > _SLACK else commands.TimeOut()

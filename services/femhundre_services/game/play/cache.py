"""The games that this replica has in memory, and how it learns that others have changed them."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from weakref import WeakSet, WeakValueDictionary

from femhundre_services.game.play.live import GameContext, LiveGame
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_of
from femhundre_services.store.shared.games import Head, appended
from femhundre_services.store.wakeups import News

_POLL_SECONDS = 5
_LOOKS_AT_ONCE, _SECONDS_BETWEEN_LOOKS = 50, 0.05


class GameCache:
    """Holds the most recently used games, and any that a stream or a call is using."""

    def __init__(self, context: GameContext, store: Store) -> None:
        self._context = context
        self._all: WeakValueDictionary[str, LiveGame] = WeakValueDictionary()
        self._kept: OrderedDict[str, LiveGame] = OrderedDict()
        self._watched: list[WeakSet[LiveGame]] = [WeakSet() for _ in range(store.partitions)]
        self._is_watched = [asyncio.Event() for _ in range(store.partitions)]
        self._next_look = 0.0
        self.loops: list[Loop] = [partial(self._follow, p) for p in range(store.partitions)]

    def __getitem__(self, game_id: str) -> LiveGame:
        if live := self._kept.get(game_id):
            self._kept.move_to_end(game_id)
            return live
        if (live := self._all.get(checked_id(game_id, "game_id"))) is None:
            live = self._all[game_id] = LiveGame(game_id, self._context, self._keep, self._note_watched)
        return live

    def _keep(self, live: LiveGame) -> None:
        """Called once a game has loaded, so that made-up ids push no real game out."""
        self._kept[live.game_id] = live
        if len(self._kept) > self._context.settings.cached_games:
            self._kept.popitem(last=False)

    def forget(self, game_id: str) -> None:
        self._kept.pop(game_id, None)

    async def read_again(self, game_id: str) -> None:
        if live := self._all.get(game_id):
            await live.read_again()

    def _note_watched(self, live: LiveGame) -> None:
        partition = partition_of(live.game_id, len(self._watched))
        self._watched[partition].add(live)
        self._is_watched[partition].set()

    async def _follow(self, partition: int) -> None:
        """Listen to a partition only while one of its games is watched here."""
        while await self._is_watched[partition].wait():
            heads: dict[str, Head] = {}
            with self._context.logs.wakeups[partition].waiter() as waiter:
                await anext(waiter)  # the watcher has just read the game, and subscribing wakes us again
                async for news in waiter:
                    self._announce(news)
                    if not news.poll:
                        continue
                    if not (heads := self._poll(partition, {} if news.gap else heads)):
                        break
            self._is_watched[partition].clear()

    def _poll(self, partition: int, last_heads: dict[str, Head]) -> dict[str, Head]:
        """Look at the watched games that stand still, and give the heads of all that are watched."""
        watched = [live for live in self._watched[partition] if live.watchers]
        # A game that has moved since the last poll was in step with the store when it did.
        self._look_at([live for live in watched if last_heads.get(live.game_id, live.head) == live.head])
        return {live.game_id: live.head for live in watched}

    def _announce(self, news: News) -> None:
        for game_id, version in appended(news):
            if live := self._all.get(game_id):
                live.note_announced(version)

    def _look_at(self, games: Sequence[LiveGame]) -> None:
        """Spread out in time, so that thousands of looks do not hold up moves."""
        loop = asyncio.get_running_loop()
        for first in range(0, len(games), _LOOKS_AT_ONCE):
            at, burst = max(self._next_look, loop.time()), games[first : first + _LOOKS_AT_ONCE]
            self._next_look = at + _SECONDS_BETWEEN_LOOKS * len(burst) / _LOOKS_AT_ONCE
            for live in burst:
                loop.call_at(at, live.refresh)

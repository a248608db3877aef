"""The games that this replica has in memory, and how it learns that others have changed them."""

import asyncio
from collections import OrderedDict
from weakref import WeakValueDictionary

from femhundre_services.game.live import LiveGame, Surroundings
from femhundre_services.runtime.fields import checked_game_id
from femhundre_services.store.games import Head

_POLL_SECONDS = 5
_POLL_BURST = 50


class GameCache:
    """Holds the most recently used games, and any that a stream or a call is using."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._all: WeakValueDictionary[str, LiveGame] = WeakValueDictionary()
        self._kept: OrderedDict[str, LiveGame] = OrderedDict()

    def __getitem__(self, game_id: str) -> LiveGame:
        if live := self._kept.get(game_id):
            self._kept.move_to_end(game_id)
            return live
        if (live := self._all.get(checked_game_id(game_id))) is None:
            live = self._all[game_id] = LiveGame(game_id, self._surroundings, self._keep)
        return live

    def _keep(self, live: LiveGame) -> None:
        """Called once a game has loaded, so that made-up ids push no real game out."""
        self._kept[live.game_id] = live
        if len(self._kept) > self._surroundings.settings.cached_games:
            self._kept.popitem(last=False)

    def forget(self, game_id: str) -> None:
        self._kept.pop(game_id, None)

    async def follow_wakeups(self) -> None:
        async for appended in self._surroundings.logs.wakeups():
            if not appended:
                await _look_at([live for live in self._all.values() if live.watchers], 0)
            for game_id, version in appended:
                if live := self._all.get(game_id):
                    live.hear_of(version)

    async def poll(self) -> None:
        """Wake-ups can be lost, and a restore sends none."""
        heads: dict[str, Head] = {}
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            watched = [live for live in self._all.values() if live.watchers]
            # A game that has moved since the last look was in step with the store when it did.
            await _look_at(
                [live for live in watched if heads.get(live.game_id, live.head) == live.head], 0.05
            )
            heads = {live.game_id: live.head for live in watched}


async def _look_at(games: list[LiveGame], pause: float) -> None:
    for count, live in enumerate(games, 1):
        live.look_for_news()
        if count % _POLL_BURST == 0:
            await asyncio.sleep(pause)

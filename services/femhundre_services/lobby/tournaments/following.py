"""Keeps up with a tournament once on each replica, however many watch it, and knows who is there."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from weakref import WeakValueDictionary

import structlog
from cachetools import LRUCache

from femhundre_services.lobby.tournaments.drawing import Silence, field_of
from femhundre_services.lobby.tournaments.logs import TournamentLog, TournamentLogs
from femhundre_services.lobby.tournaments.views import Snapshot
from femhundre_services.runtime.process import Part, Process
from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.presence import Presence, Roster
from femhundre_services.store.redis.batching import Batcher

_KEPT, _SECONDS_NAMES_KEPT = 64, 5
_LEAST_PAUSE, _PAUSE_PER_LISTENER = 0.02, 0.001
MANY_LISTENERS, _LONGEST_HOLD = 100, 10_000
PATIENCE = 30
"""Times `away_after`, so half an hour. The phones in a room are mostly locked between heats."""
_log = structlog.get_logger()


class Following(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.logs = process.event_logs(TournamentLogs)
        self.presence = Presence(self.store, "tournaments", self.settings.away_after, patience=PATIENCE)
        self._in_use: WeakValueDictionary[str, Followed] = WeakValueDictionary()
        self._recent: LRUCache[str, Followed] = LRUCache(_KEPT)

    def of(self, tournament_id: str) -> "Followed":
        followed = self._in_use.get(tournament_id) or Followed(self, tournament_id)
        self._in_use[tournament_id] = self._recent[tournament_id] = followed
        return followed

    def forget_names(self) -> None:
        for followed in self._in_use.values():
            followed.names_expire = 0

    async def silence(self, log: TournamentLog, *, fresh: bool = False) -> Silence:
        cup = log.state
        if not (cup.heats_to_come and cup.numbers):
            return Silence()
        roster = Roster(log.id, list(cup.numbers), cup.created / 1000)
        last_seen = await self.presence.last_seen(roster, fresh=fresh)
        return Silence(last_seen, clock.now() - round(1000 * PATIENCE * self.settings.away_after))


class Followed:
    def __init__(self, following: Following, tournament_id: str) -> None:
        self._following, self._id = following, tournament_id
        self._reads = Batcher(self._read)
        self._listeners: set[Callable[[], None]] = set()
        self._task: asyncio.Task[None] | None = None
        self._names: dict[str, str] = {}
        self.names_expire = 0.0
        self.latest: Snapshot | None = None
        """It stays the same object until something changes. None if there is no such tournament."""

    async def current(self) -> Snapshot | None:
        return await self._reads.submit(None)

    @contextmanager
    def listening(self, player_id: str, on_change: Callable[[], None]) -> Iterator[None]:
        """Keeps `latest` up to date. The player counts as being there meanwhile."""
        self._task = self._task or asyncio.create_task(self._keep_up())
        self._listeners.add(on_change)
        try:
            with self._following.presence.stream(self._id, player_id, lambda: None):
                yield
        finally:
            self._listeners.remove(on_change)
            if not self._listeners:
                self._task.cancel()
                self._task = None

    async def _keep_up(self) -> None:
        following, told = self._following, None
        with (
            following.logs.wakeups.waiter(self._id) as waiter,
            following.presence.stream(self._id, "", waiter.wake),
        ):
            async for _ in waiter:
                try:
                    with suppress(StoreUnavailable):  # The next poll reads again.
                        await self.current()
                except Exception:
                    _log.exception("fault", loop="tournament")
                if self.latest is not told and not self._is_held_back():
                    told = self.latest
                    for listener in list(self._listeners):
                        listener()
                    # A large field changes often and has many watchers, so its changes are sent together.
                    await asyncio.sleep(_LEAST_PAUSE + _PAUSE_PER_LISTENER * len(self._listeners))

    def _is_held_back(self) -> bool:
        """While a heat's games are being made, telling many listeners of each step would delay them."""
        if len(self._listeners) <= MANY_LISTENERS or not (self.latest and self.latest.log.state.heats):
            return False
        heat = self.latest.log.state.heats[-1]
        return clock.now() < heat.started + _LONGEST_HOLD and not all(table.is_open for table in heat.tables)

    async def _read(self, asked: list[None]) -> list[Snapshot | None]:
        if log := await self._following.logs.read(self._id):
            field = set(field_of(log.state, await self._following.silence(log)))
            if (snapshot := Snapshot(log, await self._names_in(log), field)) != self.latest:
                self.latest = snapshot
        else:
            self.latest = None
        return [self.latest] * len(asked)

    async def _names_in(self, log: TournamentLog) -> dict[str, str]:
        if monotonic() >= self.names_expire:
            self._names, self.names_expire = {}, monotonic() + _SECONDS_NAMES_KEPT
        if lacking := list({log.state.organiser, *log.state.numbers} - self._names.keys()):
            found = await self._following.process.players.names(lacking)
            self._names = self._names | dict(zip(lacking, found, strict=True))
        return self._names

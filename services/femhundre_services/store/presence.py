"""Who is there, in a game or at a table: both are called a room here.

Calls and open streams are noted in memory. A few times in each `away_after`, a replica writes its notes on a
room to Redis and reads everyone else's, for many rooms at once. It also does so when a player's time runs
out, and when a wake-up says that someone has arrived.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.wakeups import Wakeups

_PRESENCE = Script(__package__, "presence")
_RENEWALS = 6
_LONGEST_TICK = 0.5
_LONGEST_WAIT = 1.0


class Roster(NamedTuple):
    """The players who belong in a room."""

    room_id: str
    players: Sequence[str]
    opened: float
    """In Unix time. A player who has never been seen is counted as silent since then."""


@dataclass(slots=True, eq=False)
class Room:
    """What this replica knows of a room. Times are by `monotonic`."""

    roster: Roster
    away: frozenset[str] = frozenset()
    streams: list[tuple[str, Callable[[], None]]] = field(default_factory=list)
    """Each open stream's player (empty for a spectator), and what to call when `away` changes."""
    calls: dict[str, float] = field(default_factory=dict)
    """The last call of each player, until it has been written."""
    away_at: dict[str, float] = field(default_factory=dict)
    due: float = 0
    """When the room must next be exchanged with Redis. Until then `away` holds."""
    is_wanted: bool = True
    """Whether anything has happened since the last exchange began."""


class Presence:
    def __init__(self, store: Store, kind: str, away_after: float) -> None:
        self._store = store
        self._keys = [f"fh:{{presence}}:{kind}", f"fh:{{presence}}:{kind}:period"]
        self._channel = f"fh:presence:{kind}"
        self._away_after = away_after
        self._renew_after = away_after / _RENEWALS
        self._rooms: dict[str, Room] = {}
        self._exchanges = Batcher(self._exchange)
        self._last_exchange = -away_after

    def _room(self, room_id: str) -> Room:
        if (room := self._rooms.get(room_id)) is None:
            room = self._rooms[room_id] = Room(Roster(room_id, (), 0))
        return room

    def note_call(self, room_id: str, player_id: str) -> None:
        """Makes no call to Redis."""
        room, now = self._room(room_id), monotonic()
        room.calls[player_id] = now
        if room.away_at.get(player_id, 0) < now + 2 * self._renew_after:
            _make_due(room)

    @contextmanager
    def stream(self, room_id: str, player_id: str, on_change: Callable[[], None]) -> Iterator[Room]:
        """The player is there for as long as the block lasts. Call `away` to say who belongs in the room."""
        room, stream = self._room(room_id), (player_id, on_change)
        room.streams.append(stream)
        if player_id:
            _make_due(room)
        try:
            yield room
        finally:
            room.streams.remove(stream)
            if player_id:
                room.calls[player_id] = monotonic()

    async def away(self, roster: Roster, *, fresh: bool = False) -> frozenset[str]:
        """Those who are away: nobody, if Redis does not say. With `fresh`, Redis is asked in any case."""
        room = self._room(roster.room_id)
        if room.roster != roster:
            room.roster = roster
            _make_due(room)
        if fresh:
            _make_due(room)
            await self._exchanges.submit(room)
        else:
            await self.flush(roster.room_id)
        return room.away

    async def flush(self, room_id: str) -> None:
        """Exchange the room now if that is due. A failure is left for the loop to report and retry."""
        if (room := self._room(room_id)).due <= monotonic():
            _make_due(room)
            try:
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._exchanges.submit(room)
            except (StoreUnavailable, TimeoutError):
                _set_away(room, frozenset())

    async def keep_exchanging(self) -> None:
        """The loop that every replica runs, even with no players: a pause in it counts as an outage."""
        tick = min(self._renew_after / 2, _LONGEST_TICK)
        with Wakeups(self._store, self._channel, poll_seconds=tick).waiter() as waiter:
            async for news in waiter:
                for room_id in self._rooms if news.gap else news.names:
                    if (room := self._rooms.get(room_id)) and room.away:
                        _make_due(room)
                if news.poll:
                    await self._exchange_due()

    async def _exchange_due(self) -> None:
        now, exchanges = monotonic(), []
        for room in [room for room in self._rooms.values() if room.due <= now]:
            if room.streams or room.calls or room.is_wanted:
                exchanges.append(self._exchanges.submit(room))
            else:
                del self._rooms[room.roster.room_id]
        if exchanges:
            await asyncio.gather(*exchanges)
        elif now - self._last_exchange > self._renew_after / 3:
            await self._exchange([])

    async def _exchange(self, rooms: list[Room]) -> list[None]:
        began, away_ms = monotonic(), round(self._away_after * 1000)
        arguments: list[Argument] = [self._channel, away_ms]
        sent = []
        for room in dict.fromkeys(rooms):
            room.is_wanted = False
            seen: dict[str, Argument] = dict.fromkeys(room.roster.players, "")
            seen |= {player: round((called - began) * 1000) for player, called in room.calls.items()}
            seen |= {player: round(self._renew_after * 1000) for player, _ in room.streams if player}
            for player, offset in seen.items():
                arguments += (f"{room.roster.room_id}:{player}", offset)
            sent.append((room, seen))
        period, *rest = await self._store.run(_PRESENCE, self._keys, arguments, replicated=False)
        self._last_exchange, silences = began, iter(rest)
        for room, seen in sent:
            # A room may have opened in the future, if the clock has been set back since.
            longest = min(period, abs(clock.seconds() - room.roster.opened) * 1000)
            room.away_at = {
                player: began + (away_ms - min(next(silences), longest)) / 1000 for player in seen
            }
            room.calls = {player: called for player, called in room.calls.items() if called > began}
            coming = [moment for moment in room.away_at.values() if moment > began]
            room.due = 0 if room.is_wanted else min([began + self._renew_after, *coming])
            away = (player for player, moment in room.away_at.items() if moment <= began)
            _set_away(room, frozenset(player for player in away if player not in room.calls))
        return [None] * len(rooms)


def _make_due(room: Room) -> None:
    room.due, room.is_wanted = 0, True


def _set_away(room: Room, away: frozenset[str]) -> None:
    if away != room.away:
        room.away = away
        for _, on_change in room.streams:
            on_change()

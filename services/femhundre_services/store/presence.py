"""Who is there, in a game or at a table: both are called a venue.

Calls and open streams are noted in memory. A few times in each `away_after`, a replica writes its notes on a
venue to Redis and reads everyone else's, for many venues at once. It also does so when a player's time runs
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
    """The players who belong in a venue."""

    venue_id: str
    players: Sequence[str]
    opened: float
    """In Unix time. A player who has never been seen is counted as silent since then."""


@dataclass(slots=True, eq=False)
class Venue:
    """What this replica knows of a venue. Times are by `monotonic`."""

    roster: Roster
    away: frozenset[str] = frozenset()
    streams: list[tuple[str, Callable[[], None]]] = field(default_factory=list)
    """Each open stream's player (empty for a spectator), and what to call when `away` changes."""
    calls: dict[str, float] = field(default_factory=dict)
    """The last call of each player, until it has been written."""
    away_at: dict[str, float] = field(default_factory=dict)
    due: float = 0
    """When the venue must next be exchanged with Redis. Until then `away` holds."""
    is_dirty: bool = True
    """Whether anything has happened since the last exchange began."""


class Presence:
    def __init__(self, store: Store, kind: str, away_after: float, *, patience: int = 1) -> None:
        """With `patience`, a player is away only after so many times as long. Exchanges are as frequent."""
        self._store = store
        self._keys = [f"fh:{{presence}}:{kind}", f"fh:{{presence}}:{kind}:period"]
        self._channel = f"fh:presence:{kind}"
        self._away_after = patience * away_after
        self._renew_after = away_after / _RENEWALS
        self._venues: dict[str, Venue] = {}
        self._exchanges = Batcher(self._exchange)
        self._last_exchange = -away_after

    def _venue(self, venue_id: str) -> Venue:
        if (venue := self._venues.get(venue_id)) is None:
            venue = self._venues[venue_id] = Venue(Roster(venue_id, (), 0))
        return venue

    def note_call(self, venue_id: str, player_id: str) -> None:
        """Makes no call to Redis."""
        venue, now = self._venue(venue_id), monotonic()
        venue.calls[player_id] = now
        if venue.away_at.get(player_id, 0) < now + 2 * self._renew_after:
            _make_due(venue)

    @contextmanager
    def stream(self, venue_id: str, player_id: str, on_change: Callable[[], None]) -> Iterator[Venue]:
        """The player is there for as long as the block lasts. Call `away` to say who belongs in the venue."""
        venue, stream = self._venue(venue_id), (player_id, on_change)
        venue.streams.append(stream)
        if player_id:
            _make_due(venue)
        try:
            yield venue
        finally:
            venue.streams.remove(stream)
            if player_id:
                venue.calls[player_id] = monotonic()

    async def away(self, roster: Roster, *, fresh: bool = False) -> frozenset[str]:
        """Those who are away: nobody, if Redis does not say. With `fresh`, Redis is asked in any case."""
        venue = self._venue(roster.venue_id)
        if venue.roster != roster:
            venue.roster = roster
            _make_due(venue)
        if fresh:
            _make_due(venue)
            await self._exchanges.submit(venue)
        else:
            await self.flush(roster.venue_id)
        return venue.away

    async def last_seen(self, roster: Roster, *, fresh: bool = False) -> dict[str, int]:
        """In Unix milliseconds, and 0 for those who are away. An open stream's time may lie ahead."""
        away, venue = await self.away(roster, fresh=fresh), self._venue(roster.venue_id)
        epoch = clock.seconds() - monotonic()
        seen = {player: moment - self._away_after for player, moment in venue.away_at.items()} | venue.calls
        return {player: 0 if player in away else round(1000 * (epoch + at)) for player, at in seen.items()}

    async def flush(self, venue_id: str) -> None:
        """Exchange the venue now if that is due. A failure is left for the loop to report and retry."""
        if (venue := self._venue(venue_id)).due <= monotonic():
            _make_due(venue)
            try:
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._exchanges.submit(venue)
            except (StoreUnavailable, TimeoutError):
                _set_away(venue, frozenset())

    async def keep_exchanging(self) -> None:
        """The loop that every replica runs, even with no players: a pause in it counts as an outage."""
        tick = min(self._renew_after / 2, _LONGEST_TICK)
        with Wakeups(self._store, self._channel, poll_seconds=tick).waiter() as waiter:
            async for news in waiter:
                for venue_id in self._venues if news.gap else news.names:
                    if (venue := self._venues.get(venue_id)) and venue.away:
                        _make_due(venue)
                if news.poll:
                    await self._exchange_due()

    async def _exchange_due(self) -> None:
        now, exchanges = monotonic(), []
        for venue in [venue for venue in self._venues.values() if venue.due <= now]:
            if venue.streams or venue.calls or venue.is_dirty:
                exchanges.append(self._exchanges.submit(venue))
            else:
                del self._venues[venue.roster.venue_id]
        if exchanges:
            await asyncio.gather(*exchanges)
        elif now - self._last_exchange > self._renew_after / 3:
            await self._exchange([])

    async def _exchange(self, venues: list[Venue]) -> list[None]:
        began, away_ms = monotonic(), round(self._away_after * 1000)
        arguments: list[Argument] = [self._channel, away_ms]
        sent = []
        for venue in dict.fromkeys(venues):
            venue.is_dirty = False
            seen: dict[str, Argument] = dict.fromkeys(venue.roster.players, "")
            seen |= {player: round((called - began) * 1000) for player, called in venue.calls.items()}
            seen |= {player: round(self._renew_after * 1000) for player, _ in venue.streams if player}
            for player, offset in seen.items():
                arguments += (f"{venue.roster.venue_id}:{player}", offset)
            sent.append((venue, seen))
        period, *rest = await self._store.run(_PRESENCE, self._keys, arguments, replicated=False)
        self._last_exchange, silences = began, iter(rest)
        for venue, seen in sent:
            # A venue may have opened in the future, if the clock has been set back since.
            longest = min(period, abs(clock.seconds() - venue.roster.opened) * 1000)
            venue.away_at = {
                player: began + (away_ms - min(next(silences), longest)) / 1000 for player in seen
            }
            venue.calls = {player: called for player, called in venue.calls.items() if called > began}
            coming = [moment for moment in venue.away_at.values() if moment > began]
            venue.due = 0 if venue.is_dirty else min([began + self._renew_after, *coming])
            away = (player for player, moment in venue.away_at.items() if moment <= began)
            _set_away(venue, frozenset(player for player in away if player not in venue.calls))
        return [None] * len(venues)


def _make_due(venue: Venue) -> None:
    venue.due, venue.is_dirty = 0, True


def _set_away(venue: Venue, away: frozenset[str]) -> None:
    if away != venue.away:
        venue.away = away
        for _, on_change in venue.streams:
            on_change()

"""Does what a tournament's log calls for: games and pads, their results, and heats that start by themselves.

Each step follows from the log and can be repeated, so any replica may finish what another began.
"""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from cachetools import LRUCache, TTLCache

from femhundre.v1.tournament_pb2 import EndTournamentRequest
from femhundre_services.lobby.tournaments import decider, drawing
from femhundre_services.lobby.tournaments.decider import Seat, Sighting
from femhundre_services.lobby.tournaments.following import Following
from femhundre_services.lobby.tournaments.games import TableGames
from femhundre_services.lobby.tournaments.logs import TournamentLog, TournamentLogs
from femhundre_services.lobby.tournaments.pads import TablePads
from femhundre_services.lobby.tournaments.state import Draw, Placed
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable

_POLL, _LONGEST_WAIT = 500, 60_000
_SECONDS_BETWEEN_PAD_READS = 2
FORGOTTEN_AFTER = 90 * 24 * 3600 * 1000
"""A tournament in which nothing has happened for so long is ended."""


class Runner(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._logs = process.event_logs(TournamentLogs)
        self._drawing = asyncio.Lock()
        self._draws: LRUCache[object, asyncio.Task[Draw]] = LRUCache(100)
        self._pads_read: TTLCache[str, bool] = TTLCache(10_000, _SECONDS_BETWEEN_PAD_READS)

    async def act(self, log: TournamentLog) -> int | None:
        """Gives the time at which to act again. After a change that happens at once."""
        cup, now = log.state, clock.now()
        is_polling = any(not table.played for _, _, table in cup.tables())
        await self.tend_tables(log)
        # An ended pad says when it is corrected, so not every poll need read it.
        if not (is_polling and log.id in self._pads_read):
            self._pads_read[log.id] = True
            try:
                await self.tend_pads(log, (each for each in cup.tables() if each.table.played))
            except ArchiveUnavailable:  # An earlier heat's pad must not hold up the next heat.
                is_polling = True
        if cup.is_playing or not cup.heats_to_come:
            return now + _POLL if is_polling else None
        start, forgotten = cup.next_start, max(cup.changed, cup.next_start) + FORGOTTEN_AFTER
        if now >= forgotten:
            await self._do(log, EndTournamentRequest())
        elif start and (now >= start or (cup.heats and not cup.draw)):
            with suppress(ApiError):  # Too few are there, or the organiser was quicker.
                await self._do(log, await self.seating(log, start=now >= start))
        again = start if start > now else now + min(_POLL + (now - start) // 10, _LONGEST_WAIT)
        return now + _POLL if is_polling else again if start else forgotten

    async def tend_tables(self, log: TournamentLog) -> None:
        """Those whose games and pads have yet to end."""
        live = [each for each in log.state.tables() if not each.table.played]
        games = [each for each in live if not each.table.real_cards]
        await self.record(log, await self.process.one(TableGames).tend(log, games))
        await self.tend_pads(log, live)

    async def tend_pads(self, log: TournamentLog, tables: Iterable[Placed]) -> None:
        tending = (self.process.one(TablePads).tend(log, each) for each in tables if each.table.real_cards)
        await self.record(log, await asyncio.gather(*tending))

    async def record(self, log: TournamentLog, sightings: Sequence[Sighting]) -> None:
        if decider.record(log.state, sightings):
            await self._logs.change(log.id, lambda cup: decider.record(cup, sightings) if cup else ())

    async def seating(self, log: TournamentLog, *, start: bool, afresh: bool = False) -> Seat:
        """The command that seats the next heat. Raises ApiError if none can be seated now."""
        cup, silence = log.state, await self.process.one(Following).silence(log, fresh=True)
        decider.check_seatable(cup, field := drawing.field_of(cup, silence))
        if afresh or cup.draw is None or not drawing.holds(cup, field):
            draw = await self._new_draw(log, field)
        else:
            draw = cup.draw
        # Guests have no limits of their own, so their tables count against the organiser's.
        if start and (pads := sum(not any(cup.entrant(n).player_id for n in t.seats) for t in draw.tables)):
            limit = HourlyLimit(self.store, "new score pads", self.settings.games_per_player)
            await limit.spend(cup.organiser, pads)
        return Seat(len(cup.heats) + 1, draw, silence, afresh, secrets.token_hex(16) if start else "")

    async def _new_draw(self, log: TournamentLog, field: list[int]) -> Draw:
        """On a busy machine a draw may outlast its call. It goes on, and the retry gets it."""

        async def compute() -> Draw:
            async with self._drawing:  # Each thread takes time from the event loop.
                return await asyncio.to_thread(drawing.new_draw, log.state, field, secrets.token_hex(8))

        if (task := self._draws.get(key := (log.id, log.version, tuple(field)))) is None:
            task = self._draws[key] = asyncio.create_task(compute())
        draw = await asyncio.shield(task)
        self._draws.pop(key, None)
        return draw

    async def _do(self, log: TournamentLog, command: decider.Command) -> None:
        """Unless the organiser has changed the settings that called for it."""
        decide = partial(decider.decide, by="", command=command)
        await self._logs.change(
            log.id, lambda cup: decide(cup) if cup and cup.settings == log.state.settings else ()
        )

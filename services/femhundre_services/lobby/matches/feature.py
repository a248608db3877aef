"""Follows each match until its game exists or cannot be created, and then lets its players know.

All that it needs is in Redis, and each step can be repeated, so any replica may finish what another began.
"""

import asyncio
from collections.abc import Collection, Iterable
from functools import partial

import structlog

from femhundre.v1.lobby_records_pb2 import TICKET_STATE_SEATED as SEATED
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre.v1.table_pb2 import TABLE_STATE_STARTING as STARTING
from femhundre_log import LogError
from femhundre_log.files.erased import erase_seats, erased_in
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.process import Process
from femhundre_services.store.rewriting import rewrite_stream
from femhundre_services.store.shared.games import Head
from femhundre_services.store.shared.matches import (
    MATCHES_KEY,
    SETTLED,
    MatchFollower,
    delete_match,
    pending_matches,
)
from femhundre_services.store.shared.scrubbing import scrubbed

_log = structlog.get_logger()


def _scrub_match(stored: bytes, player_ids: Collection[str]) -> bytes:
    def erase(match: Match) -> None:
        erase_seats(match.setup, player_ids)
        if erased_in(match.setup):
            match.practice_seed = ""  # the player wrote it

    return scrubbed(Match, stored, player_ids, erase)


class Matches(Feature):
    service = "lobby"
    stores = (f"{MATCHES_KEY}*",)
    backup = "A match is deleted as soon as its game exists."
    personal = "Their seat in a game that is being created. A download has it as their table or ticket."

    async def start(self) -> Iterable[Loop]:
        return [Handover(self.process).keep_following]

    async def erase(self, erasing: Erasing) -> bool:
        return await rewrite_stream(self.store, MATCHES_KEY, erasing.player_ids, _scrub_match, always=True)


class Handover(MatchFollower):
    service, listens_for = "lobby", SETTLED

    def __init__(self, process: Process) -> None:
        super().__init__(process.store, process.replicas)
        self._store, self._logs = process.store, process.logs
        self._tables, self._tickets = process.one(TableRecords), process.one(Tickets)

    async def handle_match(self, position: str, match: Match | None) -> None:
        if match is None:
            await self._release_stranded_players()
        elif await self._logs.is_in_redis(match.setup.game_id):  # A pending match's game is never archived.
            created = await self._is_created(match.setup.game_id)
            seats = match.setup.seats if match.setup.origin == ORIGIN_MATCH else ()
            await self._report(match.setup.game_id, created, [s.player_id for s in seats if s.player_id])
        else:
            return
        await delete_match(self._store, position)

    async def _is_created(self, game_id: str) -> bool:
        try:
            commits = await self._logs.page(game_id, count=1)
        except LogError as error:
            _log.error("a match's game key is damaged", game_id=game_id, cause=str(error))
            return False
        if commits:
            await self._logs.wait_for_replicas(game_id, Head.of(commits[0]))
        return bool(commits)

    async def _report(self, game_id: str, created: bool, queued_players: list[str]) -> None:
        """Store the outcome in the players' tickets or, if none came from the queue, in the game's table."""
        finish_match = partial(ticket_rules.finish_match, game_id=game_id, created=created)
        await asyncio.gather(*(self._tickets.change(player_id, finish_match) for player_id in queued_players))
        for table_id in () if queued_players else await self._tables.look_up(f"game:{game_id}"):
            await self._tables.revise(
                table_id, partial(seating.finish_start, game_id=game_id, created=created)
            )

    async def _release_stranded_players(self) -> None:
        """An entry with no match names no players, so look for all whose match is not in the log."""
        waiting = [(t.game_id, [t.player.player_id]) async for t in self._tickets.scan() if t.state == SEATED]
        waiting += [(r.table.game_id, []) async for r in self._tables.scan() if r.table.state == STARTING]
        # Read last, since a match is stored in the same step as the records that wait for it.
        pending = {match.setup.game_id async for _, match in pending_matches(self._store)}
        for game_id, queued_players in waiting:
            if game_id not in pending:
                _log.error("a match was dropped", game_id=game_id)
                await self._report(game_id, await self._is_created(game_id), queued_players)

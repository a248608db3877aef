"""Follows each match until its game exists or cannot be created, and then lets its players know.

All that it needs is in Redis, and each step can be repeated, so any replica may finish what another began.
"""

import asyncio
from functools import partial
from itertools import starmap

import structlog

from femhundre.v1.lobby_records_pb2 import TICKET_STATE_SEATED as SEATED
from femhundre.v1.log_pb2 import Match
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre.v1.table_pb2 import TABLE_STATE_STARTING as STARTING
from femhundre_log import LogError
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.store.redis.keys import FEED_CHANNEL
from femhundre_services.store.shared.games import GameLogs, Head
from femhundre_services.store.shared.matches import MATCH_CHANNELS, delete_match, match_pages
from femhundre_services.store.wakeups import Wakeups

_log = structlog.get_logger()


class Handover:
    def __init__(self, logs: GameLogs, tables: Tables, tickets: Tickets) -> None:
        self._store, self._logs, self._tables, self._tickets = tables.store, logs, tables, tickets

    async def keep_following(self) -> None:
        # A new game enters the feed, so that channel tells when one has been created.
        with Wakeups(self._store, FEED_CHANNEL, *MATCH_CHANNELS, poll_seconds=1).waiter() as waiter:
            async for _ in waiter:
                outcomes = []
                async for page in match_pages(self._store):
                    # One game whose partition is away must not hold up the others.
                    outcomes += await asyncio.gather(*starmap(self._follow, page), return_exceptions=True)
                if error := next(filter(None, outcomes), None):
                    raise error

    async def _follow(self, entry_id: str, match: Match | None) -> None:
        if match is None:
            await self._release_stranded_players()
        elif (created := await self._is_created(match.setup.game_id)) is None:
            return
        else:
            seats = match.setup.seats if match.setup.origin == ORIGIN_MATCH else ()
            await self._report(match.setup.game_id, created, [s.player_id for s in seats if s.player_id])
        await delete_match(self._store, entry_id)

    async def _is_created(self, game_id: str) -> bool | None:
        """None until the game exists, and False if it never will."""
        try:
            commits = await self._logs.page(game_id, count=1)
        except LogError as error:
            _log.error("a match's game key is damaged", game_id=game_id, cause=str(error))
            return False
        if commits:
            await self._logs.wait_for_replicas(game_id, Head.of(commits[0]))
        return bool(commits) or None

    async def _report(self, game_id: str, created: bool, queued_players: list[str]) -> None:
        """Store the outcome in the players' tickets or, if none came from the queue, in the game's table."""
        finish_match = partial(ticket_rules.finish_match, game_id=game_id, created=created)
        finish_start = partial(seating.finish_start, game_id=game_id, created=created)
        await asyncio.gather(*(self._tickets.change(player_id, finish_match) for player_id in queued_players))
        for table_id in () if queued_players else await self._tables.ids_starting(game_id):
            await self._tables.change(table_id, finish_start)

    async def _release_stranded_players(self) -> None:
        """An entry with no match names no players, so look for all whose match is not in the stream."""
        waiting = [(t.game_id, [t.player.player_id]) async for t in self._tickets.scan() if t.state == SEATED]
        waiting += [(r.table.game_id, []) async for r in self._tables.scan() if r.table.state == STARTING]
        # Read last, since a match is stored in the same step as the records that wait for it.
        pending = {m.setup.game_id async for page in match_pages(self._store) for _, m in page if m}
        for game_id, queued_players in waiting:
            if game_id not in pending:
                _log.error("a match was dropped", game_id=game_id)
                await self._report(game_id, bool(await self._is_created(game_id)), queued_players)

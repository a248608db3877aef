"""Puts the lobby together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from inspect import getmembers, ismethod
from types import SimpleNamespace

from femhundre_services.lobby.handover import Handover
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.lobby.matchmaker import Matchmaker
from femhundre_services.lobby.players import PlayerCalls
from femhundre_services.lobby.queue import Queue
from femhundre_services.lobby.queue_calls import QueueCalls
from femhundre_services.lobby.table_calls import TableCalls
from femhundre_services.lobby.tables import Tables
from femhundre_services.lobby.watches import Watches
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.process import Process
from femhundre_services.store.games import GameLogs


@asynccontextmanager
async def running(process: Process) -> AsyncIterator[SimpleNamespace]:
    """Run the lobby's loops, and yield an object with a method for each call of LobbyService."""
    store, settings = process.store, process.settings
    logs, tables, queue = GameLogs(store), Tables(store, settings), Queue(store, settings)
    table_watches, ticket_watches = Watches(tables.records), Watches(queue.records)
    matchmaker = Matchmaker(queue, settings)
    handover = Handover(store, logs, tables, queue, block_ms=max(int(settings.redis_timeout * 250), 1))
    new_games = HourlyLimit(store, "new games", settings.games_per_player)
    parts = (
        PlayerCalls(process),
        TableCalls(process, tables, table_watches, logs, new_games),
        QueueCalls(queue, matchmaker, ticket_watches, new_games),
    )
    calls = {name: call for part in parts for name, call in getmembers(part, ismethod) if name[0] != "_"}
    async with in_background(
        *table_watches.loops,
        *ticket_watches.loops,
        *matchmaker.loops,
        tables.keep_expiring,
        queue.keep_expiring,
        handover.keep_announcing,
    ):
        yield SimpleNamespace(**calls)

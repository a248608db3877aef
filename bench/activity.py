"""What the activity stream adds to a move, and how soon an inbox hears of a turn."""

import asyncio
from contextlib import AsyncExitStack
from statistics import median
from time import perf_counter
from typing import Any

import grpc

from bench.figures import Figure, Samples
from bench.load import load_on
from bench.servers import servers
from bench.table import Table
from femhundre.v1.inbox_pb2 import NOTICE_KIND_YOUR_TURN, WatchInboxRequest
from femhundre.v1.lobby_pb2_grpc import LobbyServiceStub
from femhundre.v1.scoring_pb2 import WatchScoreboardRequest
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub
from femhundre_services.store.shared.activity import ActivityLog

_MOVES = 1000
_PAIRS_A_TURN = 10


async def cost(turns: int) -> list[Figure]:
    """The difference is far less than the machine's swings, so the two take many short turns."""
    samples = Samples()
    for _ in range(turns):
        async with AsyncExitStack() as stack:
            names = {"with": "game", "without": "game without activity"}
            loads = {}
            for name, game in names.items():
                started = await stack.enter_async_context(servers(game, "scoring"))
                loads[name] = await stack.enter_async_context(load_on(started))
                await loads[name].flat_out(2 * _MOVES)
            costs = dict.fromkeys(loads, 0.0)
            for pair in range(_PAIRS_A_TURN):
                for name in sorted(loads, reverse=bool(pair % 2)):
                    costs[name] += (await loads[name].flat_out(_MOVES)).total / _PAIRS_A_TURN
            for name, load in loads.items():
                if bool((await ActivityLog(load.servers.store).read(None, 1)).entries) != (name == "with"):
                    raise RuntimeError(f"the load {name} activity is not what its name says")
        for name, microseconds in costs.items():
            samples.add(name, microseconds)
    return [samples.ratio("move_vs_no_activity", "with", "without", "µs")]


async def lags(turns: int) -> list[Figure]:
    """Under the standard load, from the moment a move is sent until another replica's watcher has heard."""
    scores: list[float] = []
    notices: list[float] = []
    async with (
        servers("game", "scoring", "lobby") as started,
        load_on(started) as load,
        grpc.aio.insecure_channel(started.targets["scoring"]) as to_scoring,
        grpc.aio.insecure_channel(started.targets["lobby"]) as to_lobby,
    ):
        scoring, lobby = ScoringServiceStub(to_scoring), LobbyServiceStub(to_lobby)
        watches = [_watch_scores(scoring, table, scores) for table in load.tables]
        for table in load.tables:
            for headers in table.headers:
                await (inbox := lobby.WatchInbox(WatchInboxRequest(), metadata=headers)).read()  # type: ignore[attr-defined]
                watches.append(_watch_inbox(inbox, table, notices))
        tasks = list(map(asyncio.create_task, watches))
        await load.flat_out(3000 * turns)
        for task in tasks:
            task.cancel()
    return [_lag("scoreboard_lag_ms", scores, "rounds"), _lag("inbox_lag_ms", notices, "turns")]


async def _watch_scores(stub: ScoringServiceStub, table: Table, lags: list[float]) -> None:
    async for message in stub.WatchScoreboard(WatchScoreboardRequest(game_id=table.game_id)):  # type: ignore[attr-defined]
        if rounds := len(message.scoreboard.rounds):
            lags.append(1000 * (perf_counter() - table.last_sent_in_round[rounds]))


async def _watch_inbox(inbox: Any, table: Table, lags: list[float]) -> None:
    while message := await inbox.read():
        for notice in message.notices:
            # A game's first turn follows no move.
            if notice.kind == NOTICE_KIND_YOUR_TURN and (sent := table.sent_for(notice.version)):
                lags.append(1000 * (perf_counter() - sent))


def _lag(key: str, lags: list[float], unit: str) -> Figure:
    return Figure(key, median(lags), f"median of {len(lags)} {unit}; the longest {max(lags):.0f} ms")

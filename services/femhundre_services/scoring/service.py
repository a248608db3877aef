"""ScoringService: translates calls into reads of the projections."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from time import monotonic

from femhundre.v1 import scoring_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.fields import checked_game_id, checked_page_size
from femhundre_services.runtime.process import Process
from femhundre_services.scoring.milestones import Milestones
from femhundre_services.scoring.projector import Projector
from femhundre_services.scoring.scoreboards import Scoreboards, version_not_reached
from femhundre_services.scoring.standings import read_history, read_leaderboard
from femhundre_services.scoring.tally import players_of, stats_of
from femhundre_services.store.players import PlayerLog
from femhundre_services.store.ratings import read_tallies

_VERSION_WAIT_SECONDS = 3.0
_PAGE_TOKEN = re.compile(r"[1-9][0-9]{0,11}")


@asynccontextmanager
async def running(process: Process) -> AsyncIterator["ScoringService"]:
    milestones = Milestones(process.store)
    async with in_background(*Projector(process).loops(), *milestones.loops()):
        yield ScoringService(process, milestones)


def _page_start(page_token: str) -> int:
    if page_token and not _PAGE_TOKEN.fullmatch(page_token):
        raise invalid("page_token is not one that this call gave out")
    return int(page_token or 0)


def _scores_of(board: api.Scoreboard) -> tuple[object, ...]:
    """All that a watcher is told of. The version alone moves with every turn."""
    return board.rounds[:], board.resigned[:], board.ended


class ScoringService:
    def __init__(self, process: Process, milestones: Milestones) -> None:
        self._store = process.store
        self._settings = process.settings
        self._milestones = milestones
        self._scoreboards = Scoreboards(process.store)
        self._players = PlayerLog(process.store)

    async def get_scoreboard(
        self, request: api.GetScoreboardRequest, call: Call
    ) -> api.GetScoreboardResponse:
        patience = call.seconds_to_answer(2 * _VERSION_WAIT_SECONDS) / 2
        board = await self._scoreboards.awaiting(
            checked_game_id(request.game_id), request.min_version, patience
        )
        if board.version < request.min_version:
            raise version_not_reached(board)
        return api.GetScoreboardResponse(scoreboard=board)

    async def watch_scoreboard(self, request: api.WatchScoreboardRequest, call: Call) -> None:
        game_id, heartbeat = checked_game_id(request.game_id), self._settings.heartbeat
        async with self._milestones.watching(game_id) as changed:
            sent, next_heartbeat = None, monotonic() + heartbeat
            while True:
                changed.clear()
                # Reading at each heartbeat too makes up for a lost wake-up.
                board = await self._scoreboards.awaiting(
                    game_id, request.min_version, next_heartbeat - monotonic()
                )
                is_news = board.version >= request.min_version and _scores_of(board) != sent
                if is_news or monotonic() >= next_heartbeat:
                    await call.send(api.WatchScoreboardResponse(scoreboard=board if is_news else None))
                    next_heartbeat = monotonic() + heartbeat
                if board.ended:
                    return
                if board.version >= request.min_version:
                    sent = _scores_of(board)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(next_heartbeat - monotonic() + 0.002):
                            await changed.wait()

    async def list_leaderboard(
        self, request: api.ListLeaderboardRequest, call: Call
    ) -> api.ListLeaderboardResponse:
        start, size = _page_start(request.page_token), checked_page_size(request.page_size, self._settings)
        standings = await read_leaderboard(self._store, start, size + 1)
        page = standings[:size]
        for standing, player in zip(
            page, await self._players.by_ids([s.player_id for s in page]), strict=True
        ):
            standing.name = player.name if player else ""
        more = len(standings) > size
        return api.ListLeaderboardResponse(standings=page, next_page_token=str(start + size) if more else "")

    async def get_player_stats(
        self, request: api.GetPlayerStatsRequest, call: Call
    ) -> api.GetPlayerStatsResponse:
        player = await self._player(request.player_id, call)
        (tally,) = await read_tallies(self._store, [player.player_id])
        return api.GetPlayerStatsResponse(stats=stats_of(player.player_id, player.name, tally))

    async def list_player_games(
        self, request: api.ListPlayerGamesRequest, call: Call
    ) -> api.ListPlayerGamesResponse:
        before, size = _page_start(request.page_token), checked_page_size(request.page_size, self._settings)
        player = await self._player(request.player_id, call)
        results = await read_history(self._store, player.player_id, before, size + 1)
        games = [result for _, result in results[:size]]
        for game in games:
            if game.setup.private and not (call.caller and call.caller.player_id in players_of(game)):
                game.setup.game_id = ""
        more = len(results) > size
        return api.ListPlayerGamesResponse(
            games=games, next_page_token=str(results[size - 1][0]) if more else ""
        )

    async def _player(self, player_id: str, call: Call) -> PlayerRecord:
        (player,) = await self._players.by_ids([player_id or call.player.player_id])
        if player is None:
            raise ApiError(ErrorReason.PLAYER_NOT_FOUND, "No player has that id")
        return player

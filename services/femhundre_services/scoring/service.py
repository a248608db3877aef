"""ScoringService: translates calls into reads of the projections."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from femhundre.v1 import feed_pb2, season_pb2
from femhundre.v1 import scoring_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.projector import Projector
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import Handler, Rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.scoring.feed.logs import PacedFeedLogs
from femhundre_services.scoring.feed.reading import Feed
from femhundre_services.scoring.history.feature import GameLists
from femhundre_services.scoring.ratings.counting import stats_of
from femhundre_services.scoring.ratings.tallies import PublicTallies, Tallies
from femhundre_services.scoring.seasons.calls import SeasonCalls
from femhundre_services.scoring.sheets.scoreboards import Scoreboards, version_not_reached
from femhundre_services.store.shared.players import PlayerLog

_VERSION_WAIT_SECONDS = 3.0
_PAGE_POSITION = r"[1-9][0-9]{0,11}"


@asynccontextmanager
async def running(process: Process) -> AsyncIterator[list[Handler]]:
    scoring, seasons = ScoringService(process), SeasonCalls(process.store, process.settings)
    async with in_background(*Projector(process).loops(), *scoring.lists.loops):
        yield [
            Rpc(api.GetScoreboardRequest, api.GetScoreboardResponse, Access.SPECTATOR).unary(
                scoring.get_scoreboard
            ),
            Rpc(api.WatchScoreboardRequest, api.WatchScoreboardResponse, Access.SPECTATOR).stream(
                scoring.watch_scoreboard
            ),
            Rpc(api.ListLeaderboardRequest, api.ListLeaderboardResponse, Access.SPECTATOR).unary(
                scoring.list_leaderboard
            ),
            Rpc(api.GetPlayerStatsRequest, api.GetPlayerStatsResponse, Access.SPECTATOR).unary(
                scoring.get_player_stats
            ),
            Rpc(api.ListPlayerGamesRequest, api.ListPlayerGamesResponse, Access.SPECTATOR).unary(
                scoring.list_player_games
            ),
            Rpc(feed_pb2.ListGamesRequest, feed_pb2.ListGamesResponse, Access.SPECTATOR).unary(
                scoring.lists.list_games
            ),
            Rpc(feed_pb2.WatchFeedRequest, feed_pb2.WatchFeedResponse, Access.SPECTATOR).stream(
                scoring.watch_feed
            ),
            Rpc(season_pb2.ListSeasonsRequest, season_pb2.ListSeasonsResponse, Access.SPECTATOR).unary(
                seasons.list_seasons
            ),
            Rpc(
                season_pb2.ListSeasonStandingsRequest,
                season_pb2.ListSeasonStandingsResponse,
                Access.SPECTATOR,
            ).unary(seasons.list_standings),
            Rpc(season_pb2.DownloadSeasonRequest, season_pb2.DownloadSeasonResponse, Access.SPECTATOR).unary(
                seasons.download
            ),
        ]


class ScoringService:
    def __init__(self, process: Process) -> None:
        self._settings = process.settings
        self._tallies = Tallies(process.store)
        self._public_tallies = PublicTallies(process.store)
        self._scoreboards = Scoreboards(process.store, process.settings.heartbeat)
        self._players = PlayerLog(process.store)
        self._feed = Feed(process.store, PacedFeedLogs(process.store), process.settings.heartbeat)
        self.lists = GameLists(process.store, process.settings, self._scoreboards)

    async def get_scoreboard(
        self, request: api.GetScoreboardRequest, call: Call
    ) -> api.GetScoreboardResponse:
        patience = call.seconds_to_answer(2 * _VERSION_WAIT_SECONDS) / 2
        board = await self._scoreboards.awaiting(
            checked_id(request.game_id, "game_id"), request.min_version, patience
        )
        if board.version < request.min_version:
            raise version_not_reached(board)
        return api.GetScoreboardResponse(scoreboard=board)

    async def watch_scoreboard(
        self, request: api.WatchScoreboardRequest, call: Call[api.WatchScoreboardResponse]
    ) -> None:
        boards = self._scoreboards.watch(checked_id(request.game_id, "game_id"), request.min_version)
        async with aclosing(boards):
            async for board in boards:
                await call.send(api.WatchScoreboardResponse(scoreboard=board))

    async def list_leaderboard(
        self, request: api.ListLeaderboardRequest, call: Call
    ) -> api.ListLeaderboardResponse:
        page = Page(request, self._settings, _PAGE_POSITION)
        start = int(page.after or 0)
        standings = await self._tallies.leaderboard(start, page.size + 1)
        shown = standings[: page.size]
        players = await self._players.by_ids([standing.player_id for standing in shown])
        for standing, player in zip(shown, players, strict=True):
            standing.name = player.name if player else ""
            if player and player.account.bot_player:
                standing.bot_player = True
        token = page.token_after(start + page.size) if len(standings) > page.size else ""
        return api.ListLeaderboardResponse(standings=shown, next_page_token=token)

    async def get_player_stats(
        self, request: api.GetPlayerStatsRequest, call: Call
    ) -> api.GetPlayerStatsResponse:
        player = await self._player(request.player_id, call)
        (tally,) = await self._tallies.read([player.player_id])
        if not may_learn_of_all(call, player.player_id):
            rating, (tally,) = tally.rating, await self._public_tallies.read([player.player_id])
            tally.rating.CopyFrom(rating)  # No private game is rated.
        stats = stats_of(player.player_id, player.name, tally)
        stats.rank = await self._tallies.rank(player.player_id)
        return api.GetPlayerStatsResponse(stats=stats)

    async def list_player_games(
        self, request: api.ListPlayerGamesRequest, call: Call
    ) -> api.ListPlayerGamesResponse:
        player = await self._player(request.player_id, call)
        page = Page(request, self._settings, _PAGE_POSITION, player.player_id)
        games, last = await self.lists.history(player.player_id, page, call)
        return api.ListPlayerGamesResponse(games=games, next_page_token=last and page.token_after(last))

    async def watch_feed(
        self, request: feed_pb2.WatchFeedRequest, call: Call[feed_pb2.WatchFeedResponse]
    ) -> None:
        messages = self._feed.watch(
            request.after, logs=request.logs, shows=lambda r: may_learn_of(call, r.setup)
        )
        async with aclosing(messages):
            async for message in messages:
                await call.send(message)

    async def _player(self, player_id: str, call: Call) -> PlayerRecord:
        (player,) = await self._players.by_ids([player_id or call.player.player_id])
        if player is None:
            raise ApiError(ErrorReason.PLAYER_NOT_FOUND, "No player has that id")
        return player

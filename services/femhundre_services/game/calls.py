"""GameService: its handlers, and the loops that run beside them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.review_pb2 import ReviewGameRequest, ReviewGameResponse
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP
from femhundre.v1.talk_pb2 import SayRequest, SayResponse
from femhundre_engine import Refusal
from femhundre_log import LogError
from femhundre_log.files.writing import game_lines
from femhundre_log.table import commands
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_log.table.refusals import refused_move
from femhundre_log.wire.codec import encode_move
from femhundre_log.wire.public import view_of
from femhundre_services.accounts.erasure.progress import RewrittenGames
from femhundre_services.game.bots.thinking import Thinker
from femhundre_services.game.deadlines.acting import Deadlines
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.cache import GameCache
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.creation import create_matched_games
from femhundre_services.game.play.live import GameContext, LiveGame
from femhundre_services.game.play.moves import make_moves
from femhundre_services.game.play.receipts import receipt_of
from femhundre_services.game.play.seats import change_hands, seat_of, viewer_of
from femhundre_services.game.play.stream import answer_moves
from femhundre_services.game.review.feature import Reviewer
from femhundre_services.game.talk import feature as talking
from femhundre_services.game.talk.remarks import Talk
from femhundre_services.game.watch import past as history
from femhundre_services.game.watch.presence_and_talk import Company, acting_host
from femhundre_services.game.watch.watcher import Watcher
from femhundre_services.runtime.background import Loop, in_background, visit_every
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import Handler, Rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.presence import Presence
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import count_live_games, open_game_ids
from femhundre_services.store.shared.set_aside import lately_set_aside
from femhundre_services.store.ticks import sleep_to_tick

LINGER_SECONDS = 0.002
_LINES_PER_MESSAGE = 200
_FIRST_MESSAGE_SECONDS = 30


class GameService:
    def __init__(
        self, process: Process, logs: GameLogs, games: GameCache, thinker: Thinker, deadlines: Deadlines
    ) -> None:
        self._process = process
        self._settings = process.settings
        self._logs = logs
        self._games = games
        self._thinker = thinker
        self._watchers: set[Watcher] = set()
        self.presence = Presence(process.store, "games", self._settings.away_after)
        self.talk = Talk(process.store, self._settings.remarks_per_player)
        self.reviewer = Reviewer(process.store, logs, thinker)
        self._company = Company(self.presence, self.talk, deadlines.served_since)

    def handlers(self) -> list[Handler]:
        return [
            Rpc(api.MakeMovesRequest, api.MakeMovesResponse, Access.PLAYER).unary(self.make_moves),
            Rpc(api.PlayRequest, api.PlayResponse, Access.PLAYER).two_way(self.play),
            Rpc(api.WatchGameRequest, api.WatchGameResponse, Access.SPECTATOR).stream(self.watch_game),
            Rpc(api.GetViewRequest, api.GetViewResponse, Access.SPECTATOR).unary(self.get_view),
            Rpc(api.ListEventsRequest, api.ListEventsResponse, Access.SPECTATOR).unary(self.list_events),
            Rpc(api.DownloadLogRequest, api.DownloadLogResponse, Access.SPECTATOR).stream(self.download_log),
            Rpc(ReviewGameRequest, ReviewGameResponse, Access.SPECTATOR).stream(self.review_game),
            Rpc(api.ListOpenGamesRequest, api.ListOpenGamesResponse, Access.PLAYER).unary(
                self.list_open_games
            ),
            Rpc(api.GetHintRequest, api.GetHintResponse, Access.PLAYER).unary(self.get_hint),
            Rpc(api.ResignRequest, api.ResignResponse, Access.PLAYER).unary(self.resign),
            Rpc(api.ClaimWinRequest, api.ClaimWinResponse, Access.PLAYER).unary(self.claim_win),
            Rpc(api.ReturnToSeatRequest, api.ReturnToSeatResponse, Access.PLAYER).unary(self.return_to_seat),
            Rpc(api.HandSeatToBotRequest, api.HandSeatToBotResponse, Access.PLAYER).unary(
                self.hand_seat_to_bot
            ),
            Rpc(SayRequest, SayResponse, Access.PLAYER).unary(self.say),
        ]

    async def _game_and_seat(self, game_id: str, call: Call) -> tuple[LiveGame, int]:
        live = self._games[game_id]
        seat = seat_of(await live.known(), call)
        self.presence.note_call(game_id, call.player.player_id)
        return live, seat

    async def _current(self, game_id: str, call: Call) -> Game:
        """The game, for a call that a spectator may make too."""
        game = await self._games[game_id].current()
        if viewer_of(game, call) is not None:
            self.presence.note_call(game_id, call.player.player_id)
        return game

    async def make_moves(self, request: api.MakeMovesRequest, call: Call) -> bytes:
        live, seat = await self._game_and_seat(request.game_id, call)
        step = await make_moves(live, seat, request, self._settings)
        response = step.message_for(seat)
        if request.include_view:
            game = await history.game_at(self._logs, step.game, step.head.version, call)
            response += api.MakeMovesResponse(view=view_of(game, seat)).SerializeToString()
        return response

    async def play(self, call: Call[api.PlayResponse]) -> None:
        try:
            first = await asyncio.wait_for(call.receive(api.PlayRequest), _FIRST_MESSAGE_SECONDS)
        except TimeoutError:
            first = None
        if first is None or not first.HasField("watch"):
            raise invalid("watch", FIELD_REQUIRED, "A Play stream must begin with `watch`")
        async with asyncio.timeout(call.seconds_to_answer(10)):
            live, seat = await self._game_and_seat(first.watch.game_id, call)
        watcher = Watcher(live, self._logs, None if first.watch.spectate else seat, call)
        watcher.expects_moves = True
        reader = asyncio.create_task(answer_moves(live, seat, watcher, call, self._process))
        try:
            await self._run_watcher(watcher, first.watch, await live.known(), call)
        finally:
            reader.cancel()

    async def watch_game(self, request: api.WatchGameRequest, call: Call[api.WatchGameResponse]) -> None:
        live = self._games[request.game_id]
        async with asyncio.timeout(call.seconds_to_answer(10)):
            game = await live.known()
        await self._run_watcher(
            Watcher(live, self._logs, viewer_of(game, call, request.spectate), call), request, game, call
        )

    async def _run_watcher(
        self, watcher: Watcher, request: api.WatchGameRequest, game: Game, call: Call
    ) -> None:
        seat, viewer = viewer_of(game, call), viewer_of(game, call, request.spectate)
        live = self._games[game.setup.game_id]
        self._watchers.add(watcher)
        try:
            async with self._company.on_stream(live, game, seat, viewer, watcher.send_aside) as watcher.aside:
                # A task of its own is faster: otherwise each message resumes every coroutine above this one.
                await asyncio.create_task(watcher.run(request, game))
        finally:
            self._watchers.remove(watcher)
            watcher.aside = bytes  # It refers back to the watcher, and a cycle would wait for the collector.

    async def send_heartbeats(self) -> None:
        await visit_every(self._settings.heartbeat / 2, self._watchers, Watcher.tick)

    async def get_view(self, request: api.GetViewRequest, call: Call) -> api.GetViewResponse:
        game = await self._current(request.game_id, call)
        response = api.GetViewResponse(
            view=await history.get_view(self._logs, game, request, call),
            remarks=self._company.remarks(request.game_id, viewer_of(game, call, request.spectate)),
        )
        presence = self._company.presence(game, await self._company.away_seats(game))
        if presence.away_seats or presence.replaceable_seats:
            response.presence.CopyFrom(presence)
            if not request.HasField("version"):
                response.view.host_seat = acting_host(game, presence.away_seats)
        return response

    async def list_events(self, request: api.ListEventsRequest, call: Call) -> api.ListEventsResponse:
        page = Page(request, self._settings, history.PAGE_POSITION, request.game_id)
        game = await self._current(request.game_id, call)
        return await history.list_events(self._logs, game, request, call, page)

    async def download_log(
        self, request: api.DownloadLogRequest, call: Call[api.DownloadLogResponse]
    ) -> None:
        if not (await self._games[request.game_id].current()).state.ended:
            raise history.game_not_over()
        call.allowance.spend(200)  # writing a game out costs about as much as that many calls
        lines = iter(game_lines(await self._logs.read(request.game_id)))
        while piece := "".join(islice(lines, _LINES_PER_MESSAGE)):
            await call.send(api.DownloadLogResponse(text=piece))

    async def review_game(self, request: ReviewGameRequest, call: Call[ReviewGameResponse]) -> None:
        await self.reviewer.answer(await self._games[request.game_id].current(), request, call)

    async def list_open_games(
        self, request: api.ListOpenGamesRequest, call: Call
    ) -> api.ListOpenGamesResponse:
        player_id = call.player.player_id
        page = Page(request, self._settings, GAME_ID.pattern, player_id)
        game_ids = await open_game_ids(self._process.store, player_id, page.after, page.size + 1)
        response = api.ListOpenGamesResponse()
        if not request.page_token:
            response.set_aside_game_ids.extend(await lately_set_aside(self._process.store, player_id))
        if len(game_ids) > page.size:
            response.next_page_token = page.token_after(game_ids[-2])
        loads = (self._games[game_id].current() for game_id in game_ids[: page.size])
        for game in await asyncio.gather(*loads, return_exceptions=True):
            if isinstance(game, ApiError | LogError):
                continue  # one lost or damaged game must not hide the others
            if isinstance(game, BaseException):
                raise game
            seat, state = seat_of(game, call), game.state
            response.games.add(
                setup=game.setup,
                seat=seat,
                control=game.control(seat),
                turn=state.turn,
                round=state.round,
                totals=state.totals,
                update_time=game.time,
            )
        return response

    async def get_hint(self, request: api.GetHintRequest, call: Call) -> api.GetHintResponse:
        live, seat = await self._game_and_seat(request.game_id, call)
        game = await live.current()
        if game.setup.rated:
            raise ApiError(ErrorReason.GAME_IS_RATED, "A rated game gives no hints")
        if game.state.ended or game.state.turn != seat:
            refused = refused_move(Refusal.GAME_OVER if game.state.ended else Refusal.NOT_YOUR_TURN)
            raise ApiError(refused.reason, refused.message)
        call.allowance.spend(10)  # thinking costs about as much as ten ordinary calls
        move = await self._thinker.move(game, BOT_LEVEL_SHARP, call.player.player_id)
        return api.GetHintResponse(move=encode_move(move), version=game.version)

    async def _act(
        self,
        game_id: str,
        request_id: str,
        call: Call,
        body: str,
        decide: Callable[[Game, int], Change | None],
    ) -> bytes:
        """Append what `decide` makes of the game and the caller's seat."""
        live, seat = await self._game_and_seat(game_id, call)
        step = await live.change(lambda game: decide(game, seat), receipt_of(seat, request_id, body))
        return step.message_for(seat) if step else b""

    async def resign(self, request: api.ResignRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return decided(game, commands.Resign(seat), self._settings)

        return await self._act(request.game_id, request.request_id, call, "resign", decide)

    async def claim_win(self, request: api.ClaimWinRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return decided(game, commands.ClaimWin(seat), self._settings)

        return await self._act(request.game_id, request.request_id, call, "claim", decide)

    async def return_to_seat(self, request: api.ReturnToSeatRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return change_hands(
                game, request, seat, lambda: decided(game, commands.Return(seat), self._settings)
            )

        return await self._act(request.game_id, request.request_id, call, "return", decide)

    async def hand_seat_to_bot(self, request: api.HandSeatToBotRequest, call: Call) -> bytes:
        (live, own), target = await self._game_and_seat(request.game_id, call), request.seat
        away = await self._company.away_seats(await live.current(), fresh=True) if own != target else []

        def decide(game: Game, seat: int) -> Change | None:
            hand_over = partial(self._company.hand_over, game, seat, target, away, self._settings)
            return change_hands(game, request, target, hand_over)

        return await self._act(request.game_id, request.request_id, call, f"hand over {target}", decide)

    async def say(self, request: SayRequest, call: Call) -> SayResponse:
        live, seat = await self._game_and_seat(request.game_id, call)
        return SayResponse(remark=await talking.say(self.talk, request, (await live.known()).setup, seat))


@asynccontextmanager
async def running(process: Process) -> AsyncIterator[list[Handler]]:
    store, settings = process.store, process.settings
    logs, uptime = GameLogs(store, linger=LINGER_SECONDS), Uptime()
    context = GameContext(logs, settings, uptime, lambda game_id, due: deadlines.act_at(game_id, due))
    games, thinker = GameCache(context, store), Thinker(logs, settings.bot_workers)
    deadlines: Deadlines = Deadlines(process, logs, games, thinker, uptime)
    service = GameService(process, logs, games, thinker, deadlines)

    async def measure_live_games() -> None:
        metrics.LIVE_GAMES.set(await count_live_games(store))
        await sleep_to_tick(5)

    async def forget_names(game_ids: list[str]) -> None:
        for game_id in game_ids:
            service.talk.forget(game_id)
            await games.read_again(game_id)

    loops: list[Loop] = [partial(deadlines.poll, *group) for group in enumerate(store.slot_groups())]
    if store.archive:
        from femhundre_services.game.archiving.feature import archiving_loops  # SQLAlchemy is slow to import

        loops += archiving_loops(process, store.archive)
    try:
        async with in_background(
            *loops,
            partial(create_matched_games, store, context),
            *games.loops,
            deadlines.watch_for_steps,
            service.send_heartbeats,
            service.presence.keep_exchanging,
            service.talk.keep_listening,
            RewrittenGames(store, forget_names).keep_following,
            *([] if settings.metrics_port is None else [measure_live_games]),
        ):
            yield service.handlers()
    finally:
        await deadlines.close()
        await service.reviewer.close()
        thinker.close()

"""GameService: each RPC finds the game and the caller's seat, and hands the work on."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP
from femhundre_engine import Refusal
from femhundre_log import Game, LogError, view_of
from femhundre_log.codec import encode_move
from femhundre_log.writing import game_lines
from femhundre_services.game import changes, history
from femhundre_services.game.cache import GameCache
from femhundre_services.game.creation import create_matched_games
from femhundre_services.game.deadlines import Deadlines
from femhundre_services.game.live import LiveGame, Surroundings
from femhundre_services.game.moves import make_moves
from femhundre_services.game.play import answer_moves
from femhundre_services.game.receipts import receipt_of
from femhundre_services.game.refusals import refusal_error
from femhundre_services.game.seats import seat_of, viewer_of
from femhundre_services.game.thinking import Thinker
from femhundre_services.game.uptime import Uptime
from femhundre_services.game.watch import Watcher
from femhundre_services.runtime import metrics
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.fields import checked_page_size
from femhundre_services.runtime.process import Process
from femhundre_services.store.games import GameLogs
from femhundre_services.store.indexes import count_in_partitions, open_game_ids
from femhundre_services.store.keys import GAME_ID

LINGER_SECONDS = 0.002
_LINES_IN_A_PIECE = 200
_FIRST_MESSAGE_SECONDS = 30


class GameService:
    def __init__(self, process: Process, logs: GameLogs, games: GameCache, thinker: Thinker) -> None:
        self._process = process
        self._settings = process.settings
        self._logs = logs
        self._games = games
        self._thinker = thinker
        self._watchers: set[Watcher] = set()

    async def _seated(self, game_id: str, call: Call) -> tuple[LiveGame, int]:
        _ = call.player
        live = self._games[game_id]
        return live, seat_of(await live.known(), call)

    async def make_moves(self, request: api.MakeMovesRequest, call: Call) -> bytes:
        live, seat = await self._seated(request.game_id, call)
        step = await make_moves(live, seat, request, self._settings)
        response = step.message_for(seat)
        if request.include_view:
            game = await history.game_at(self._logs, step.game, step.head.version, call)
            response += api.MakeMovesResponse(view=view_of(game, seat)).SerializeToString()
        return response

    async def play(self, call: Call) -> None:
        _ = call.player
        try:
            first = await asyncio.wait_for(call.receive(api.PlayRequest), _FIRST_MESSAGE_SECONDS)
        except TimeoutError:
            first = None
        if first is None or not first.HasField("watch"):
            raise invalid("A Play stream must begin with `watch`")
        async with asyncio.timeout(call.seconds_to_answer(10)):
            live, seat = await self._seated(first.watch.game_id, call)
        watcher = Watcher(live, self._logs, None if first.watch.spectate else seat, call)
        watcher.expects_moves = True
        reader = asyncio.create_task(answer_moves(live, seat, watcher, call, self._process))
        try:
            await self._run(watcher, first.watch, await live.known())
        finally:
            reader.cancel()

    async def watch_game(self, request: api.WatchGameRequest, call: Call) -> None:
        live = self._games[request.game_id]
        async with asyncio.timeout(call.seconds_to_answer(10)):
            game = await live.known()
        await self._run(
            Watcher(live, self._logs, viewer_of(game, call, request.spectate), call), request, game
        )

    async def _run(self, watcher: Watcher, request: api.WatchGameRequest, game: Game) -> None:
        self._watchers.add(watcher)
        try:
            # In a task of its own, or each message would resume all the coroutines that led here, twice.
            await asyncio.create_task(watcher.run(request, game))
        finally:
            self._watchers.remove(watcher)

    async def send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(self._settings.heartbeat / 2)
            for watcher in self._watchers:
                watcher.tick()

    async def get_view(self, request: api.GetViewRequest, call: Call) -> api.GetViewResponse:
        game = await self._games[request.game_id].current()
        return api.GetViewResponse(view=await history.get_view(self._logs, game, request, call))

    async def list_events(self, request: api.ListEventsRequest, call: Call) -> api.ListEventsResponse:
        page_size = checked_page_size(request.page_size, self._settings)
        game = await self._games[request.game_id].current()
        return await history.list_events(self._logs, game, request, call, page_size)

    async def download_log(self, request: api.DownloadLogRequest, call: Call) -> None:
        if not (await self._games[request.game_id].current()).state.ended:
            raise history.game_not_over()
        call.allowance.spend(200)  # writing a game out costs about as much as that many calls
        lines = iter(game_lines(await self._logs.read(request.game_id)))
        while piece := "".join(islice(lines, _LINES_IN_A_PIECE)):
            await call.send(api.DownloadLogResponse(text=piece))

    async def list_open_games(
        self, request: api.ListOpenGamesRequest, call: Call
    ) -> api.ListOpenGamesResponse:
        player_id, page_size = call.player.player_id, checked_page_size(request.page_size, self._settings)
        if request.page_token and not GAME_ID.fullmatch(request.page_token):
            raise invalid("page_token is not one that this call gave")
        game_ids = await open_game_ids(self._process.store, player_id, request.page_token, page_size + 1)
        response = api.ListOpenGamesResponse(
            next_page_token=game_ids[-2] if len(game_ids) > page_size else ""
        )
        loads = (self._games[game_id].current() for game_id in game_ids[:page_size])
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
        live, seat = await self._seated(request.game_id, call)
        game = await live.current()
        if game.setup.rated:
            raise ApiError(ErrorReason.GAME_IS_RATED, "A rated game gives no hints")
        if game.state.ended or game.state.turn != seat:
            raise refusal_error(Refusal.GAME_OVER if game.state.ended else Refusal.NOT_YOUR_TURN)
        call.allowance.spend(10)  # thinking costs about as much as ten ordinary calls
        move = await self._thinker.move(game, BOT_LEVEL_SHARP)
        return api.GetHintResponse(move=encode_move(move), version=game.version)

    async def _change_seat(
        self,
        request: api.ResignRequest | api.ReturnToSeatRequest | api.HandSeatToBotRequest,
        call: Call,
        body: str,
        decide: Callable[[Game, int], changes.Change | None],
    ) -> bytes:
        live, seat = await self._seated(request.game_id, call)
        step = await live.change(lambda game: decide(game, seat), receipt_of(seat, request.request_id, body))
        return step.message_for(seat) if step else b""

    async def resign(self, request: api.ResignRequest, call: Call) -> bytes:
        return await self._change_seat(request, call, "resign", changes.resign)

    async def return_to_seat(self, request: api.ReturnToSeatRequest, call: Call) -> bytes:
        return await self._change_seat(request, call, "return", changes.return_to_seat)

    async def hand_seat_to_bot(self, request: api.HandSeatToBotRequest, call: Call) -> bytes:
        decide = partial(changes.hand_seat_to_bot, seat=request.seat)
        return await self._change_seat(request, call, f"hand over {request.seat}", decide)


@asynccontextmanager
async def running(process: Process) -> AsyncIterator[GameService]:
    store, settings = process.store, process.settings
    logs, uptime = GameLogs(store, linger=LINGER_SECONDS), Uptime()
    surroundings = Surroundings(logs, settings, uptime, lambda game_id, due: deadlines.act_at(game_id, due))
    games, thinker = GameCache(surroundings), Thinker(logs, settings.bot_workers)
    deadlines: Deadlines = Deadlines(process, logs, games, thinker, uptime)
    service = GameService(process, logs, games, thinker)

    async def count_live_games() -> None:
        metrics.LIVE_GAMES.set(await count_in_partitions(store, "deadlines"))
        await asyncio.sleep(5)

    loops = [partial(deadlines.poll, *group) for group in enumerate(store.slot_groups())]
    try:
        async with in_background(
            *loops,
            partial(create_matched_games, store, surroundings),
            games.follow_wakeups,
            games.poll,
            service.send_heartbeats,
            *([] if settings.metrics_port is None else [count_live_games]),
        ):
            yield service
    finally:
        await deadlines.close()
        thinker.close()

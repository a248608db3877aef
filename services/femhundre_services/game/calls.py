"""The calls that play and watch a game."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import islice

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import FIELD_REQUIRED
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP
from femhundre_log import LogError
from femhundre_log.files.writing import game_lines
from femhundre_log.table import commands
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_log.table.slow import is_slow
from femhundre_log.wire.codec import encode_move
from femhundre_log.wire.public import view_of
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import LiveGame
from femhundre_services.game.play.moves import make_moves
from femhundre_services.game.play.pieces import log_in_pieces
from femhundre_services.game.play.receipts import receipt_of
from femhundre_services.game.play.seats import change_hands, seat_of, viewer_of
from femhundre_services.game.play.stream import answer_moves
from femhundre_services.game.replica import GameReplica
from femhundre_services.game.talk.kept import KeptTalk
from femhundre_services.game.talk.remarks import Remarks
from femhundre_services.game.watch import past
from femhundre_services.game.watch.presence_and_talk import PresenceAndTalk, acting_host
from femhundre_services.game.watch.watcher import Watcher
from femhundre_services.runtime.background import visit_every
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.reads import giving_way
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.indexes import open_game_ids
from femhundre_services.store.shared.set_aside import lately_set_aside

_LINES_PER_MESSAGE = 200
_FIRST_MESSAGE_SECONDS = 30


class GameCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        replica = process.one(GameReplica)
        self._logs, self._games, self._thinker = replica.logs, replica.games, replica.thinker
        self._presence = replica.presence
        self._presence_and_talk = PresenceAndTalk(
            replica.presence, process.one(Remarks), process.one(KeptTalk), replica.deadlines.served_since
        )
        self._watchers: set[Watcher] = set()

    async def game_and_seat(self, game_id: str, call: Call) -> tuple[LiveGame, int]:
        live = self._games[game_id]
        seat = seat_of(live.game or await live.load_for(call), call)
        self._presence.note_call(game_id, call.player.player_id)
        return live, seat

    async def _current(self, game_id: str, call: Call) -> Game:
        """The game, for a call that a spectator may make too."""
        game = await self._games[game_id].current_for(call)
        if viewer_of(game, call) is not None:
            self._presence.note_call(game_id, call.player.player_id)
        return game

    @rpc(Access.PLAYER)
    async def make_moves(self, request: api.MakeMovesRequest, call: Call) -> bytes:
        live, seat = await self.game_and_seat(request.game_id, call)
        step = await make_moves(live, seat, request, self.settings)
        response = step.message_for(seat)
        if request.include_view:
            game = await past.game_at(self._logs, step.game, step.head.version, call)
            response += api.MakeMovesResponse(view=view_of(game, seat)).SerializeToString()
        return response

    @rpc(Access.PLAYER)
    async def play(self, call: Call[api.PlayResponse]) -> None:
        try:
            first = await asyncio.wait_for(call.receive(api.PlayRequest), _FIRST_MESSAGE_SECONDS)
        except TimeoutError:
            first = None
        if first is None or not first.HasField("watch"):
            raise invalid("watch", FIELD_REQUIRED, "A Play stream must begin with `watch`")
        async with asyncio.timeout(call.seconds_to_answer(10)):
            live, seat = await self.game_and_seat(first.watch.game_id, call)
        watcher = Watcher(live, self._logs, None if first.watch.spectate else seat, call)
        watcher.expects_moves = True
        reader = asyncio.create_task(answer_moves(live, seat, watcher, call, self.process))
        try:
            await self._run_watcher(watcher, first.watch, await live.known(), call)
        finally:
            reader.cancel()

    @rpc(Access.READER)
    async def watch_game(self, request: api.WatchGameRequest, call: Call[api.WatchGameResponse]) -> None:
        live = self._games[request.game_id]
        async with asyncio.timeout(call.seconds_to_answer(10)):
            game = await live.load_for(call)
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
            async with self._presence_and_talk.on_stream(
                live, game, seat, viewer, watcher.send_side_updates
            ) as watcher.side_updates:
                # A task of its own is faster: otherwise each message resumes every coroutine above this one.
                await asyncio.create_task(watcher.run(request, game))
        finally:
            self._watchers.remove(watcher)
            watcher.side_updates = (
                bytes  # It refers back to the watcher, and a cycle would wait for the collector.
            )

    async def send_heartbeats(self) -> None:
        await visit_every(self.settings.heartbeat / 2, self._watchers, Watcher.tick)

    @rpc(Access.READER)
    async def get_view(self, request: api.GetViewRequest, call: Call) -> api.GetViewResponse:
        game = await self._current(request.game_id, call)
        response = api.GetViewResponse(
            view=await past.get_view(self._logs, game, request, call),
            remarks=await self._presence_and_talk.remarks(game, viewer_of(game, call, request.spectate)),
        )
        presence = self._presence_and_talk.presence(game, await self._presence_and_talk.away_seats(game))
        if presence.away_seats or presence.replaceable_seats:
            response.presence.CopyFrom(presence)
            if not request.HasField("version"):
                response.view.host_seat = acting_host(game, presence.away_seats)
        return response

    @rpc(Access.READER)
    async def list_events(self, request: api.ListEventsRequest, call: Call) -> api.ListEventsResponse:
        page = Page(request, call, past.PAGE_POSITION, request.game_id)
        game = await self._current(request.game_id, call)
        return await past.list_events(self._logs, game, request, call, page)

    @rpc(Access.READER, costly=True)
    async def download_log(
        self, request: api.DownloadLogRequest, call: Call[api.DownloadLogResponse]
    ) -> None:
        if not (await self._games[request.game_id].current_for(call)).state.ended:
            raise past.game_not_over()
        commits = [commit async for piece in log_in_pieces(self._logs, request.game_id) for commit in piece]
        lines = game_lines(commits)
        while piece := "".join([line async for line in giving_way(islice(lines, _LINES_PER_MESSAGE))]):
            await call.send(api.DownloadLogResponse(text=piece))

    @rpc(Access.PLAYER, costly=True)
    async def list_open_games(
        self, request: api.ListOpenGamesRequest, call: Call
    ) -> api.ListOpenGamesResponse:
        player_id = call.player.player_id
        page = Page(request, call, HEX_ID.pattern, player_id)
        game_ids = await open_game_ids(self.store, player_id, page.after, page.size + 1)
        game_ids, token = page.cut(game_ids, str)
        response = api.ListOpenGamesResponse(next_page_token=token)
        if not request.page_token:
            response.set_aside_game_ids.extend(await lately_set_aside(self.store, player_id))
        loads = (self._games[game_id].current() for game_id in game_ids)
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
                deadline=game.deadline if is_slow(game.setup) else None,
            )
        return response

    @rpc(Access.PLAYER)
    async def get_hint(self, request: api.GetHintRequest, call: Call) -> api.GetHintResponse:
        live, seat = await self.game_and_seat(request.game_id, call)
        game = await live.current()
        use_hint = partial(decided, command=commands.UseHint(seat), settings=self.settings)
        must_record = use_hint(game) is not None
        call.allowance.spend(10)  # thinking costs about as much as ten ordinary calls
        move = await self._thinker.move(game, BOT_LEVEL_SHARP, call.player.player_id)
        version = game.version
        # Recorded only now, so that a hint which could not be given is not held against the player.
        if must_record and (step := await live.change(use_hint)) and step.after.version == version:
            version = step.head.version
        return api.GetHintResponse(move=encode_move(move), version=version)

    async def _act(
        self,
        game_id: str,
        request_id: str,
        call: Call,
        body: str,
        decide: Callable[[Game, int], Change | None],
    ) -> bytes:
        """Append what `decide` makes of the game and the caller's seat."""
        live, seat = await self.game_and_seat(game_id, call)
        step = await live.change(lambda game: decide(game, seat), receipt_of(seat, request_id, body))
        return step.message_for(seat) if step else b""

    @rpc(Access.PLAYER)
    async def resign(self, request: api.ResignRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return decided(game, commands.Resign(seat), self.settings)

        return await self._act(request.game_id, request.request_id, call, "resign", decide)

    @rpc(Access.PLAYER)
    async def claim_win(self, request: api.ClaimWinRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return decided(game, commands.ClaimWin(seat), self.settings)

        return await self._act(request.game_id, request.request_id, call, "claim", decide)

    @rpc(Access.PLAYER)
    async def return_to_seat(self, request: api.ReturnToSeatRequest, call: Call) -> bytes:
        def decide(game: Game, seat: int) -> Change | None:
            return change_hands(
                game, request, seat, lambda: decided(game, commands.Return(seat), self.settings)
            )

        return await self._act(request.game_id, request.request_id, call, "return", decide)

    @rpc(Access.PLAYER)
    async def hand_seat_to_bot(self, request: api.HandSeatToBotRequest, call: Call) -> bytes:
        (live, own), target = await self.game_and_seat(request.game_id, call), request.seat
        away = (
            await self._presence_and_talk.away_seats(await live.current(), fresh=True)
            if own != target
            else []
        )

        def decide(game: Game, seat: int) -> Change | None:
            hand_over = partial(self._presence_and_talk.hand_over, game, seat, target, away, self.settings)
            return change_hands(game, request, target, hand_over)

        return await self._act(request.game_id, request.request_id, call, f"hand over {target}", decide)

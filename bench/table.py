"""One table of the load: four players, each with a token and a stream, who follow the events."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from time import perf_counter
from typing import Any

import femhundre_engine as engine
from bench.games import SEATS, new_game, new_player
from bench.servers import Servers
from femhundre.v1 import game_pb2 as api
from femhundre.v1.game_pb2_grpc import GameServiceStub
from femhundre.v1.view_pb2 import Update
from femhundre_log.wire.codec import decode_event, encode_move


class Table:
    """Plays game after game as `steady` would."""

    def __init__(self, servers: Servers, stubs: Sequence[GameServiceStub]) -> None:
        self._servers = servers
        self._stubs = stubs
        self._streams: list[Any] = []
        self._readers: list[asyncio.Task[None]] = []
        self._updates: list[Any] = [None] * SEATS
        self._unseen = 0
        self._request_ids = count()
        self.state: Any = None
        self.game_id = ""
        self.last_sent_in_round: dict[int, float] = {}
        self._sent: list[tuple[int, float]] = []

    async def open(self) -> None:
        players = [await new_player(self._servers.store) for _ in range(SEATS)]
        self._seats = [occupant for occupant, _ in players]
        self.headers = [(("authorization", f"Bearer {token}"),) for _, token in players]
        await self._begin_game()

    async def _begin_game(self) -> None:
        self.close()
        self.game_id = await new_game(self._servers.store, self._seats)
        self._streams, self.state, self._sent = [], None, []
        for seat, (stub, headers) in enumerate(zip(self._stubs, self.headers, strict=True)):
            self._streams.append(stream := stub.Play(metadata=headers))
            await stream.write(api.PlayRequest(watch=api.WatchGameRequest(game_id=self.game_id)))
            while (message := await stream.read()).HasField("update"):
                self._updates[seat] = message.update
        self._readers = [asyncio.create_task(self._read(seat)) for seat in range(SEATS)]
        self._follow(0)

    def close(self) -> None:
        for running in (*self._readers, *self._streams):
            running.cancel()

    async def _read(self, seat: int) -> None:
        stream = self._streams[seat]
        try:
            while message := await stream.read():
                if message.HasField("update"):
                    self._updates[seat] = message.update
                    self._unseen -= 1
                    if not self._unseen:
                        self._seen.set_result(None)
                elif not message.HasField("heartbeat"):
                    raise RuntimeError(f"a move was not accepted: {message}")
        except Exception as error:
            self._seen.set_exception(error)

    async def prepare(self) -> tuple[int, api.MakeMovesRequest]:
        """The seat to move, and its request."""
        number = next(self._request_ids)
        if self.state.ended:
            await self._begin_game()
        seat = self.state.turn
        move = engine.BOTS["steady"](engine.view(self.state, seat), ())
        return seat, api.MakeMovesRequest(
            game_id=self.game_id, moves=[encode_move(move)], request_id=f"{number:032}"
        )

    async def move(self, seat: int, request: api.MakeMovesRequest) -> None:
        """Returns once all four have received the move."""
        self._unseen, self._seen = SEATS, asyncio.get_running_loop().create_future()
        self.last_sent_in_round[self.state.round] = perf_counter()
        self._sent.append((self._updates[seat].cursor.version, perf_counter()))
        await self._streams[seat].write(api.PlayRequest(moves=request))
        await self._seen
        self._follow(seat)

    def sent_for(self, version: int) -> float | None:
        """When the move was sent that brought the game to this version."""
        return next((time for before, time in reversed(self._sent) if before < version), None)

    def _follow(self, mover: int) -> None:
        """Fold the update into one state for the table, pieced together from what each seat was sent."""
        updates: list[Update] = self._updates
        for index, stored in enumerate(updates[mover].events):
            event = decode_event(stored)
            if isinstance(event, engine.RoundDealt):
                hands = tuple(
                    tuple(u.events[index].round_dealt.hands[s].cards) for s, u in enumerate(updates)
                )
                event = replace(event, hands=hands, stock=("?",) * event.stock_count)
            elif isinstance(event, engine.StockRefilled):
                event = replace(event, stock=("?",) * event.count)
            if event is not None:
                self.state = engine.evolve(self.state, event)

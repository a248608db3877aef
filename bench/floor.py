"""The floor: a bare grpc.aio server that appends each move and pushes it to the table's four streams.

It has no rules, tokens, limits, metrics or scoring. It does have our event loop, server options and
batching. The tuned floor also has our process's tuning, so a ratio to that shows only what our code adds.
"""

import asyncio
import json
import sys
from collections import defaultdict
from typing import Any

import grpc
import uvloop
from redis.asyncio import Redis

from femhundre.v1 import game_pb2 as api
from femhundre_services.game.replica import LINGER_SECONDS
from femhundre_services.runtime.serving.server import server_options
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.tuning import tune_process
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.script import Script

_APPEND = Script("bench", "floor")
Context = grpc.aio.ServicerContext[Any, bytes]


class Floor:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._appends = Batcher(self._append, linger=LINGER_SECONDS)
        self._streams: dict[str, list[asyncio.Queue[bytes]]] = defaultdict(list)

    async def _append(self, batch: list[tuple[str, bytes]]) -> list[None]:
        keys, entries = zip(*batch, strict=True)
        await self._redis.execute_command("EVALSHA", _APPEND.sha, len(keys), *keys, *entries)  # type: ignore[no-untyped-call]
        return [None] * len(batch)

    async def _move(self, game_id: str, request: api.MakeMovesRequest) -> bytes:
        response = api.PlayResponse()
        response.update.events.add().discarded.card = request.moves[0].discard.card
        update = response.SerializeToString()
        await self._appends.submit((game_id, update))
        for stream in self._streams[game_id]:
            stream.put_nowait(update)
        return update

    async def make_moves(self, request: api.MakeMovesRequest, context: Context) -> bytes:
        return await self._move(request.game_id, request)

    async def watch_game(self, request: api.WatchGameRequest, context: Context) -> None:
        stream: asyncio.Queue[bytes] = asyncio.Queue()
        self._streams[request.game_id].append(stream)
        await context.write(api.PlayResponse(caught_up=api.Position()).SerializeToString())
        while True:
            await context.write(await stream.get())

    async def play(self, _: object, context: Context) -> None:
        watch = (await context.read()).watch

        async def read() -> None:
            while (request := await context.read()) is not grpc.aio.EOF:
                await self._move(watch.game_id, request.moves)

        reader = asyncio.create_task(read())
        try:
            await self.watch_game(watch, context)
        finally:
            reader.cancel()


async def serve(url: str, tuned: bool) -> None:
    redis = Redis.from_url(url, protocol=2)
    await redis.script_load(_APPEND.source)
    floor = Floor(redis)
    handlers: dict[str, Any] = {
        "MakeMoves": grpc.unary_unary_rpc_method_handler(floor.make_moves, api.MakeMovesRequest.FromString),
        "WatchGame": grpc.unary_stream_rpc_method_handler(floor.watch_game, api.WatchGameRequest.FromString),
        "Play": grpc.stream_stream_rpc_method_handler(floor.play, api.PlayRequest.FromString),
    }
    service = grpc.method_handlers_generic_handler("femhundre.v1.GameService", handlers)
    server = grpc.aio.server(handlers=[service], options=server_options(Settings()))
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    if tuned:
        tune_process()
    print(json.dumps({"event": "ready", "port": port}), file=sys.stderr, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(serve(sys.argv[1], tuned=sys.argv[2] == "tuned floor"))

"""Watching and moving on one two-way stream."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeAlias

import grpc
from grpc import StatusCode

from femhundre.v1.game_pb2 import Answer, MakeMovesRequest, PlayRequest, PlayResponse, WatchGameRequest
from femhundre.v1.view_pb2 import Cursor

from .errors import FemhundreError
from .fields import AnyMove, moves_request
from .link import Link, Metadata
from .news import News, follow_game

PlayCall: TypeAlias = grpc.aio.StreamStreamCall[PlayRequest, PlayResponse]


@dataclass(slots=True)
class _Line:
    """One opening of the stream. A None in either queue means that it has ended."""

    outbox: asyncio.Queue[PlayRequest | None] = field(default_factory=asyncio.Queue)
    answers: asyncio.Queue[Answer | None] = field(default_factory=asyncio.Queue)
    call: PlayCall = field(init=False)
    ready: bool = False

    async def requests(self) -> AsyncIterator[PlayRequest]:
        while (request := await self.outbox.get()) is not None:
            yield request

    def stop_sending(self) -> None:
        self.ready = False
        self.outbox.put_nowait(None)

    def end(self, _: object) -> None:
        self.stop_sending()
        self.answers.put_nowait(None)


class Seat:
    """An open Play stream, from `async with game.play()`. Iterate over it for the news."""

    def __init__(self, link: Link, watch: WatchGameRequest) -> None:
        self._link = link
        self._watch = watch
        self._line = _Line()
        self._news: asyncio.Queue[News | None] = asyncio.Queue()
        self._moving = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._reader = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._reader.cancel()
        await asyncio.gather(self._reader, return_exceptions=True)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> News:
        news = await self._news.get()
        if news is None:
            self._news.put_nowait(None)
            if not self._reader.cancelled():
                await self._reader
            raise StopAsyncIteration
        return news

    async def move(
        self, *moves: AnyMove, expected_version: Cursor | int | None = None, request_id: str | None = None
    ) -> int:
        """As `Game.move`, but gives only the version after the moves: their update comes as news."""
        request = moves_request(self._watch.game_id, moves, expected_version, request_id)
        async with self._moving:
            return await self._link.persist(partial(self._attempt, request), request.game_id)

    async def _attempt(self, request: MakeMovesRequest, metadata: Metadata, timeout: float) -> int:
        line = self._line
        if not line.ready:
            # Both ways share the request id, so a move need not wait for the stream to come back.
            response = await self._link.server.game.MakeMoves(request, metadata=metadata, timeout=timeout)
            return response.update.cursor.version
        line.outbox.put_nowait(PlayRequest(moves=request))
        try:
            async with asyncio.timeout(timeout):
                answer = await line.answers.get()
        except BaseException:
            # The replica may be frozen, and a late answer must not be taken for the next move's.
            line.ready = False
            line.call.cancel()
            raise
        if answer is None:
            raise FemhundreError(StatusCode.UNAVAILABLE, "the stream broke before the move was answered")
        if answer.HasField("refusal"):
            raise FemhundreError._from_refusal(answer.refusal)
        return answer.version

    def _open(self, metadata: Metadata) -> PlayCall:
        line = self._line = _Line()
        line.outbox.put_nowait(PlayRequest(watch=self._watch))
        line.call = self._link.server.game.Play(line.requests(), metadata=metadata)
        line.call.add_done_callback(line.end)
        return line.call

    def _hear(self, message: PlayResponse) -> None:
        if message.HasField("answer"):
            self._line.answers.put_nowait(message.answer)
        if message.view.HasField("ended"):
            self._line.stop_sending()
        elif message.HasField("caught_up"):
            self._line.ready = not self._line.call.done()

    async def _read(self) -> None:
        try:
            async with aclosing(follow_game(self._link, self._watch, self._open, self._hear)) as stream:
                async for news in stream:
                    self._news.put_nowait(news)
        finally:
            self._news.put_nowait(None)

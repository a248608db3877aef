"""A game's stream as one unbroken sequence, whatever happens to the connection."""

import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import TypeVar

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import PlayResponse, WatchGameRequest, WatchGameResponse
from femhundre.v1.view_pb2 import Update, View

from .errors import FemhundreError
from .link import Link, Metadata, Stream

Message = TypeVar("Message", WatchGameResponse, PlayResponse)


@dataclass(frozen=True, slots=True)
class News:
    """One step of a watched game."""

    update: Update | None = None
    """The next commit. Each comes once and in order."""
    view: View | None = None
    """The table now. None while the watch is catching up."""
    caught_up: bool = False
    """All that had happened has now been delivered. It comes again after each reconnection."""
    history_changed: bool = False
    """The server's log no longer holds what was delivered. Forget it all: the game follows from its start."""
    clock_offset: float = 0.0
    """Seconds to add to this machine's time to get the server's, by which deadlines are set."""


async def follow_game(
    link: Link,
    watch: WatchGameRequest,
    open_stream: Callable[[Metadata], Stream[Message]],
    on_message: Callable[[Message], None] | None = None,
) -> AsyncGenerator[News, None]:
    """Keeps `watch.after` at the last update, so that `open_stream` resumes by sending `watch` again."""
    offset = 0.0
    while True:
        try:
            async with aclosing(link.follow(open_stream, game_id=watch.game_id)) as messages:
                async for message in messages:
                    kind = message.WhichOneof("kind")
                    update = message.update if kind == "update" else None
                    view = message.view if message.HasField("view") else None
                    if update is not None:
                        watch.after.CopyFrom(update.cursor)
                    elif kind is not None:
                        position = message.caught_up if kind == "caught_up" else message.heartbeat
                        offset = position.time.ToMilliseconds() / 1000 - time.time()
                    if on_message:
                        on_message(message)
                    if view is not None or kind in ("update", "caught_up"):
                        yield News(update, view, caught_up=kind == "caught_up", clock_offset=offset)
            return
        except FemhundreError as error:
            if error.reason != ErrorReason.HISTORY_CHANGED:
                raise
        watch.ClearField("after")
        yield News(history_changed=True, clock_offset=offset)

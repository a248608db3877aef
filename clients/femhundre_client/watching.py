"""Watches a game, resuming from the last cursor whenever the stream breaks."""

import math
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from copy import copy
from dataclasses import dataclass
from typing import TypeVar

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import PlayResponse, WatchGameRequest, WatchGameResponse
from femhundre.v1.talk_pb2 import Remark
from femhundre.v1.view_pb2 import Update, View
from femhundre_log.wire.changes import apply_changes

from .connection import Caller, Metadata, Stream
from .errors import FemhundreError

Message = TypeVar("Message", WatchGameResponse, PlayResponse)

_REMARKS_REMEMBERED = 100


@dataclass(frozen=True, slots=True)
class News:
    """One step of a watched game."""

    update: Update | None = None
    """The next commit. Each comes once and in order."""
    view: View | None = None
    """The table now. None while the watch is catching up, and with the record of the viewer's own hint."""
    caught_up: bool = False
    """The watch has reached the game's latest event. This is reported again after each reconnection."""
    history_changed: bool = False
    """The server has lost updates that it sent. Drop your state: the watch restarts from the first event."""
    clock_offset: float = 0.0
    """Seconds to add to this machine's time to get the server's, by which deadlines are set."""
    away_seats: tuple[int, ...] = ()
    """The seats whose players are away now."""
    remarks: tuple[Remark, ...] = ()
    """Table talk that has not been reported before."""
    replaceable_seats: tuple[int, ...] = ()
    """The seats that any other player may pass to `hand_seat_to_bot` now."""


def _view_after(message: Message, table: View) -> View | None:
    """Keeps `table` up to date. What it returns is the caller's own, to keep or to change."""
    if message.HasField("view"):
        table.CopyFrom(message.view)
        return message.view
    if message.HasField("changes"):
        apply_changes(table, message.update, message.changes)
        return copy(table)
    return None


def _origin_after(message: Message, kind: str, origin: float) -> float:
    """The game's time when the monotonic clock was 0. Unlike the wall clock, that cannot be set."""
    told: float = getattr(message, kind).time.ToMilliseconds() / 1000 - time.monotonic()
    # An update may be old, so it can only put the time forward. But a step of the server's clock
    # moves the deadline.
    if kind != "update" or any(event.HasField("deadline_moved") for event in message.update.events):
        return told
    return max(origin, told)


async def follow_game(
    caller: Caller,
    watch: WatchGameRequest,
    open_stream: Callable[[Metadata], Stream[Message]],
    on_message: Callable[[Message], None] | None = None,
    *,
    company: bool = False,
) -> AsyncGenerator[News, None]:
    """Keeps `watch.after` at the last update, so that `open_stream` resumes by sending `watch` again."""
    watch.prefer_changes = True
    offset, table = 0.0, View()
    origin = -math.inf
    away: tuple[int, ...] = ()
    replaceable: tuple[int, ...] = ()
    remarks: tuple[Remark, ...] = ()
    heard: deque[str] = deque(maxlen=_REMARKS_REMEMBERED)
    while True:
        try:
            async with aclosing(caller.follow(open_stream, game_id=watch.game_id)) as messages:
                async for message in messages:
                    kind = message.WhichOneof("kind")
                    update = message.update if kind == "update" else None
                    view = _view_after(message, table)
                    if update is not None:
                        watch.after.CopyFrom(update.cursor)
                    if kind is not None:
                        origin = _origin_after(message, kind, origin)
                        offset = origin + time.monotonic() - time.time()
                    if on_message:
                        on_message(message)
                    presence_before = away, replaceable
                    said: list[Remark] = [new for new in message.remarks if new.remark_id not in heard]
                    heard.extend(remark.remark_id for remark in said)
                    remarks = (*remarks, *said)[-_REMARKS_REMEMBERED:]
                    if kind == "caught_up" or message.HasField("presence"):
                        away = tuple(message.presence.away_seats)
                        replaceable = tuple(message.presence.replaceable_seats)
                    has_company_news = company and (said or (away, replaceable) != presence_before)
                    if view is not None or kind in ("update", "caught_up") or has_company_news:
                        yield News(
                            update, view, kind == "caught_up", False, offset, away, remarks, replaceable
                        )
                        remarks = ()
            return
        except FemhundreError as error:
            if error.reason != ErrorReason.HISTORY_CHANGED:
                raise
        watch.ClearField("after")
        yield News(history_changed=True, clock_offset=offset)

"""Adds games' logs to the feed's entries."""

from collections.abc import Sequence

from google.protobuf.message import DecodeError

from femhundre.v1.feed_pb2 import FeedEntry
from femhundre_log import LogError
from femhundre_services.runtime.process import Process
from femhundre_services.store.shared.games import GameSetAside

SET_ASIDE = "The game's stored log was damaged, and has been set aside"
# gRPC's clients refuse a message over 4 MiB by default, so one would stop them at that game for good.
_LARGEST_LOG = 4_000_000
_BATCH, _BATCH_DURING_PLAY = 16, 2


def _attach(entry: FeedEntry, log: bytes | LogError) -> None:
    """A stored log parses as FeedEntry's field `commits`, so no commit is handled one by one."""
    if isinstance(log, GameSetAside):
        entry.error = SET_ASIDE
        return
    try:
        if isinstance(log, LogError):
            raise log
        entry.MergeFromString(log)
    except (DecodeError, LogError):
        entry.ClearField("commits")
        entry.error = "The game's stored log is damaged"
    if not (entry.error or entry.commits):
        entry.error = "The game's stored log is missing"


class FeedLogs:
    def __init__(self, process: Process) -> None:
        self._process = process

    @property
    def batch_size(self) -> int:
        is_played = self._process.services and self._process.admission.reads.is_played()
        return _BATCH_DURING_PLAY if is_played else _BATCH

    async def attach(self, entries: Sequence[FeedEntry]) -> None:
        """Give each entry its commits, or an error. An operator's command takes a log of any length."""
        logs = await self._process.logs.packed([entry.game_id for entry in entries])
        for entry, log in zip(entries, logs, strict=True):
            if self._process.services and isinstance(log, bytes) and len(log) > _LARGEST_LOG:
                entry.error = "The game's log is too long for one message: read it with ListEvents"
            else:
                _attach(entry, log)

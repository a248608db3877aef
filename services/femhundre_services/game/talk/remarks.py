"""Table talk. Remarks pass through Redis's pub/sub only, and each game replica keeps the latest in memory.

So they never reach a disk, and a replica that was not listening at the time does not have them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from femhundre.v1.talk_pb2 import Remark
from femhundre_services.runtime.process import Process
from femhundre_services.store import clock
from femhundre_services.store.redis.script import Script
from femhundre_services.store.wakeups import Wakeups

_SAY = Script(__package__, "say")
_CHANNEL = "fh:talk"
_KEPT_SECONDS = 600
_REMARKS_KEPT = 20
_GAMES_KEPT = 5000
_BURST = 5
_LATEST_SECONDS = 10  # how long after a later remark one may still arrive


class Remarks:
    def __init__(self, process: Process) -> None:
        self._store = process.store
        self._cost_ms = max(round(60_000 / process.settings.remarks_per_player), 1)
        self._remarks: TTLCache[str, list[Remark]] = TTLCache(_GAMES_KEPT, _KEPT_SECONDS)
        self._listeners: dict[str, list[Callable[[], None]]] = {}

    def recent(self, game_id: str) -> list[Remark]:
        """Oldest first."""
        oldest = clock.seconds() - _KEPT_SECONDS
        return [remark for remark in self._remarks.get(game_id, ()) if remark.time.seconds > oldest]

    async def forget(self, game_id: str) -> None:
        self._remarks.pop(game_id, None)

    async def say(self, game_id: str, player_id: str, remark: Remark) -> float:
        """Give 0 or, with nothing said since the player is at the limit, the seconds to wait."""
        arguments = (
            _CHANNEL,
            game_id,
            remark.SerializeToString().hex(),
            self._cost_ms,
            _BURST * self._cost_ms,
        )
        wait, message = await self._store.run(_SAY, [f"fh:{{talk}}:{player_id}"], arguments, replicated=False)
        if message:
            self._hear(message.decode())
        return float(wait) / 1000

    @contextmanager
    def listening(self, game_id: str, on_remark: Callable[[], None]) -> Iterator[None]:
        listeners = self._listeners.setdefault(game_id, [])
        listeners.append(on_remark)
        try:
            yield
        finally:
            listeners.remove(on_remark)
            if not listeners:
                del self._listeners[game_id]

    async def keep_listening(self) -> None:
        with Wakeups(self._store, _CHANNEL, poll_seconds=10).waiter() as waiter:
            async for news in waiter:
                for message in sorted(news.names):  # each begins with its time
                    self._hear(message)
                self._remarks.expire()

    def _hear(self, message: str) -> None:
        microseconds, game_id, words = message.split(":")
        remark, earlier = Remark.FromString(bytes.fromhex(words)), self.recent(game_id)
        if all(other.remark_id != remark.remark_id for other in earlier):
            remark.time.FromMicroseconds(int(microseconds))
            # Remarks from before the clock was set back would otherwise push out every new one.
            earlier = [
                other for other in earlier if other.time.seconds < remark.time.seconds + _LATEST_SECONDS
            ]
            remarks = sorted([*earlier, remark], key=lambda each: each.time.ToMicroseconds())
            self._remarks[game_id] = remarks[-_REMARKS_KEPT:]
            for on_remark in self._listeners.get(game_id, ()):
                on_remark()

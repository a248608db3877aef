"""Shares a few workers among players, so that one who asks for much work delays only their own."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic


@dataclass
class _Share:
    used: float
    """Seconds of work, on a scale that all players have in common."""
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    running: int = 0


class FairQueue:
    """Start-time fair queueing: a free worker goes to the waiting player who has used the least time."""

    def __init__(self, workers: int) -> None:
        self._free = workers
        self._shares: dict[str, _Share] = {}
        self._level = 0.0
        """What the player who was served last had used. A newcomer starts there, so idling earns nothing."""

    def length(self, player_id: str) -> int:
        """How many of a player's jobs wait or run."""
        share = self._shares.get(player_id)
        return len(share.waiting) + share.running if share else 0

    @asynccontextmanager
    async def worker_for(self, player_id: str, *, first: bool = False) -> AsyncIterator[None]:
        """Wait for a worker, and charge the player for the time until the block ends.

        With `first`, the job goes before the player's others.
        """
        share = self._shares.setdefault(player_id, _Share(self._level))
        granted = asyncio.get_running_loop().create_future()
        share.waiting.insert(0 if first else len(share.waiting), granted)
        self._grant()
        began = None
        try:
            await granted
            began = monotonic()
            yield
        finally:
            if not granted.cancelled():
                share.used += monotonic() - began if began else 0
                share.running -= 1
                self._free += 1
            elif granted in share.waiting:
                share.waiting.remove(granted)
            self._grant()

    def _grant(self) -> None:
        while self._free and (ready := [share for share in self._shares.values() if share.waiting]):
            share = min(ready, key=lambda share: (share.running, share.used))
            if not (granted := share.waiting.popleft()).cancelled():
                granted.set_result(None)
                self._level = max(self._level, share.used)
                share.running += 1
                self._free -= 1
        # A player who pauses between jobs is remembered until the others have caught up.
        is_idle = not any(share.waiting or share.running for share in self._shares.values())
        self._shares = {
            player_id: share
            for player_id, share in self._shares.items()
            if share.waiting or share.running or (share.used > self._level and not is_idle)
        }

"""Follows the activity streams while any inbox is open here, and hands each entry to its game's players."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from cachetools import LRUCache

from femhundre.v1.activity_records_pb2 import HAPPENING_TURN_BEGAN, ActivityRecord
from femhundre_services.lobby.tournaments.inbox import OwnTournaments
from femhundre_services.runtime.process import Part, Process
from femhundre_services.store.redis.keys import INBOX_CHANNEL
from femhundre_services.store.shared.activity import ActivityLog, Cursor, CursorLost
from femhundre_services.store.shared.setups import Setups
from femhundre_services.store.wakeups import Waiter, Wakeups

_PAGE = 250
_MOST_UNREAD = 1000
_GAMES_REMEMBERED = 20_000
# Wake-ups are lost only with their subscription, whose return wakes everyone. A poll would do so too.
_NEVER = 10**9
_SECONDS_BETWEEN_COUNTS = 1


class Mailbox:
    """What one open inbox has yet to look at. Its waiter's news says if more than games may have changed."""

    def __init__(self, waiter: Waiter, tournaments: OwnTournaments, except_game_id: str) -> None:
        self.waiter, self.tournaments, self.except_game_id = waiter, tournaments, except_game_id
        self.unread: deque[tuple[int, ActivityRecord]] = deque()
        """Each with the player's seat."""
        self.has_missed = True
        """Whether its games must be read anew."""

    def put(self, seat: int, record: ActivityRecord) -> None:
        if len(self.unread) >= _MOST_UNREAD:
            return self.miss()
        self.unread.append((seat, record))
        self.waiter.wake()

    def miss(self) -> None:
        self.unread.clear()
        self.has_missed = True
        self.waiter.wake()


class Delivery(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.activity, self.setups = ActivityLog(self.store), Setups(process.logs)
        self._wakeups = Wakeups(self.store, INBOX_CHANNEL, poll_seconds=_NEVER)
        self._mailboxes: dict[str, set[Mailbox]] = {}
        self._players: LRUCache[str, list[str]] = LRUCache(_GAMES_REMEMBERED)
        self._cursor: Cursor | None = None
        self._is_wanted = asyncio.Event()
        self._erasures, self._next_count = 0, 0.0

    async def erasures(self) -> int:
        """How many players had been erased a moment ago. All the inboxes here share one look at that."""
        if (now := asyncio.get_running_loop().time()) >= self._next_count:
            self._next_count = now + _SECONDS_BETWEEN_COUNTS
            self._erasures = await self.process.players.erased_count()
        return self._erasures

    @asynccontextmanager
    async def mailbox(self, player_id: str, except_game_id: str) -> AsyncIterator[Mailbox]:
        """It gets all that happens from now on."""
        with self._wakeups.waiter(player_id) as waiter:
            mailbox = Mailbox(waiter, OwnTournaments(self.process, player_id, waiter.wake), except_game_id)
            (mailboxes := self._mailboxes.setdefault(player_id, set())).add(mailbox)
            try:
                if self._cursor is None:
                    newest = await self.activity.newest()
                    self._cursor = self._cursor or newest
                    self._is_wanted.set()
                yield mailbox
            finally:
                mailbox.tournaments.close()
                mailboxes.remove(mailbox)
                if not mailboxes:
                    del self._mailboxes[player_id]

    async def keep_delivering(self) -> None:
        while await self._is_wanted.wait():
            with self.activity.wakeups.waiter() as waiter:
                async for news in waiter:
                    if not self._mailboxes:
                        break
                    await self._catch_up(None if news.poll else set(map(int, news.names)))
            self._cursor = None
            self._is_wanted.clear()

    async def _catch_up(self, partitions: Collection[int] | None) -> None:
        try:
            while True:
                page = await self.activity.read(self._cursor, _PAGE, partitions)
                await self._deliver([entry.record for entry in page.entries if entry.record.kind])
                self._cursor = page.end
                if not page.has_more:
                    return
        except CursorLost:
            self._cursor = await self.activity.newest()
            for mailbox in set().union(*self._mailboxes.values()):
                mailbox.miss()

    async def _deliver(self, records: list[ActivityRecord]) -> None:
        if new := list({record.game_id for record in records if record.game_id not in self._players}):
            for game_id, setup in zip(new, await asyncio.gather(*map(self.setups.get, new)), strict=True):
                if setup:
                    self._players[game_id] = [occupant.player_id for occupant in setup.seats]
        for record in records:
            players = self._players.get(game_id := record.game_id, ())
            for seat, player_id in enumerate(players):
                for mailbox in self._mailboxes.get(player_id, ()):
                    if game_id != mailbox.except_game_id and _concerns(seat, len(players), record):
                        mailbox.put(seat, record)


def _concerns(seat: int, seats: int, record: ActivityRecord) -> bool:
    """A turn's beginning is news only to its player, and to the one whose turn has ended."""
    return record.kind != HAPPENING_TURN_BEGAN or record.seat in (seat, (seat + 1) % seats)

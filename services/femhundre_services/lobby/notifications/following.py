"""Follows the activity streams and the lobby's offers, and nudges the notices of those who subscribe."""

import asyncio
from collections.abc import Iterable

from femhundre.v1 import activity_records_pb2 as pb
from femhundre.v1.push_records_pb2 import NoticeRecord
from femhundre_services.lobby.notifications.notices import Notices
from femhundre_services.lobby.notifications.subscriptions import Subscriptions
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.process import Part, Process
from femhundre_services.store import clock
from femhundre_services.store.shared.activity import ActivityLog, Cursor, CursorLost
from femhundre_services.store.shared.setups import Setups

_CHECKPOINT = "fh:{push}:checkpoint"
"""`TIME CURSOR`: all that happened before has been followed. It exists only while somebody subscribes."""
_PAGE = 200
_FOR_EVERY_SEAT = (pb.HAPPENING_GAME_STARTED, pb.HAPPENING_SEATS_CHANGED)
_LONGEST_WRITE_MS = 10_000
"""A table or a commit gets its time before it is stored."""


class Following(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._activity, self._setups = ActivityLog(self.store), Setups(process.logs)
        self._subscriptions, self._notices = Subscriptions(self.store), Notices(self.store)
        self._offers_seen: set[str] = set()

    async def begin(self) -> None:
        """Follow from now on, unless that is under way."""
        if not await self.store.call("EXISTS", _CHECKPOINT):
            await self.store.call("SET", _CHECKPOINT, f"{clock.now()} {await self._activity.newest()}", "NX")

    async def end(self) -> None:
        """If nobody subscribes."""
        if await self.store.call("EXISTS", _CHECKPOINT):
            writing = self._subscriptions.transaction()
            writing.expect_below(1, None, "HLEN", Subscriptions.key)
            writing.write("DEL", _CHECKPOINT)
            await writing.commit()

    async def catch_up(self) -> None:
        began = clock.now()
        time, _, text = (await self.store.call("GET", _CHECKPOINT) or b"").decode().partition(" ")
        since = min(int(time or began), began)
        try:
            cursor = await self._follow_games(Cursor.parse(text, self.store.partitions))
        except (CursorLost, ValueError):  # After a long outage, or a restore.
            cursor = await self._activity.newest()
            async for each in self._subscriptions.scan():
                await self._notices.nudge_open_games(each.player_id, each.device_id, since)
        if await self._follow_offers(since) or str(cursor) != text:
            await self.store.call("SET", _CHECKPOINT, f"{began} {cursor}")

    async def note_pad(self, pad_id: str, table: int, player_ids: Iterable[str]) -> None:
        """A heat has seated these players at a table with real cards. It is safe to repeat."""
        for record in (records := await self._records_for(player_ids, pad_id, clock.now())):
            record.pad_table = table
        await self._nudge(records)

    async def _follow_games(self, cursor: Cursor) -> Cursor:
        while True:
            page = await self._activity.read(cursor, _PAGE)
            first_news: dict[tuple[str, int | None], int] = {}
            for _, _, entry in page.entries:
                if entry.kind in _FOR_EVERY_SEAT:
                    first_news.setdefault((entry.game_id, None), entry.time)
                elif entry.kind == pb.HAPPENING_TURN_BEGAN:
                    first_news.setdefault((entry.game_id, entry.seat), entry.time)
            nudges = []
            for (game_id, seat), time in first_news.items():
                seats = enumerate(setup.seats if (setup := await self._setups.get(game_id)) else ())
                players = [occupant.player_id for at, occupant in seats if seat in (None, at)]
                nudges += await self._records_for(players, game_id, time)
            await self._nudge(nudges)
            if not page.has_more:
                return page.end
            cursor = page.end

    async def _follow_offers(self, since: int) -> bool:
        """Says whether it found any."""
        tables = self.process.one(TableRecords)
        offers = await tables.look_up("offer", -1, after=f"{since - _LONGEST_WRITE_MS:013d}")
        for offer in offers:
            if offer not in self._offers_seen:
                time, table_id, player_id = offer.split(":")
                await self._nudge(await self._records_for([player_id], table_id, int(time), is_table=True))
        self._offers_seen = set(offers)
        return bool(offers)

    async def _records_for(
        self, player_ids: Iterable[str], subject_id: str, time: int, *, is_table: bool = False
    ) -> list[NoticeRecord]:
        return [
            NoticeRecord(
                player_id=player, device_id=device, subject_id=subject_id, is_table=is_table, since=time - 1
            )
            for player in filter(None, player_ids)
            for device in await self._subscriptions.device_ids(player)
        ]

    async def _nudge(self, records: list[NoticeRecord]) -> None:
        """Of several for one device and game the first counts, since more is news to it."""
        earliest = {(each.player_id, each.device_id, each.subject_id): each for each in reversed(records)}
        unique = list(earliest.values())
        for start in range(0, len(unique), 20):
            await asyncio.gather(*map(self._notices.nudge, unique[start : start + 20]))

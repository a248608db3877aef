"""For each device and each game or table, what it has been told and when to see if there is more."""

from femhundre.v1.push_records_pb2 import NoticeRecord
from femhundre_services.store import clock
from femhundre_services.store.records import Limit, Records
from femhundre_services.store.shared.indexes import open_games_of


def notice_id(record: NoticeRecord) -> str:
    return f"{record.player_id}:{record.device_id}:{record.subject_id}"


class Notices(Records[NoticeRecord]):
    kind, key, index_key = NoticeRecord, "fh:{push}:notices", "fh:{push}:notices:index"

    def index_entries(self, record: NoticeRecord) -> dict[str, Limit | None]:
        return {f"due:{max(record.due, record.leased_until):013d}:{notice_id(record)}": None}

    async def due(self, count: int) -> list[NoticeRecord]:
        entries = (entry.partition(":") for entry in await self.look_up("due", count))
        ids = [record_id for time, _, record_id in entries if int(time) <= clock.now()]
        return list(filter(None, await self.get_many(ids)))

    async def nudge(self, first: NoticeRecord) -> None:
        """Have a game or table examined now. `first` is stored if it has no record. It is safe to repeat."""

        def nudged(stored: NoticeRecord | None) -> NoticeRecord:
            record = stored or first
            record.due, record.idle, record.failures = clock.now(), False, 0
            record.nudges += 1
            return record

        await self.change(notice_id(first), nudged)

    async def nudge_open_games(self, player_id: str, device_id: str, since: int) -> None:
        for game_id in await open_games_of(self.store, player_id):
            await self.nudge(
                NoticeRecord(player_id=player_id, device_id=device_id, subject_id=game_id, since=since)
            )

    async def replace(self, old: NoticeRecord, new: NoticeRecord | None) -> bool:
        """False if it has changed since it was read, so that what was decided may be out of date."""
        self.put(writing := self.transaction(), notice_id(old), old.SerializeToString(), new)
        return await writing.commit()

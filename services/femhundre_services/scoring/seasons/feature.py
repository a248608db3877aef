"""All that seasons add to the server."""

from collections.abc import AsyncIterator, Mapping, Sequence

from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.season_pb2 import SeasonRecord
from femhundre_services.runtime.backup import Backup, Export, Progress
from femhundre_services.runtime.feature import Feature
from femhundre_services.scoring.seasons.calls import SeasonCalls
from femhundre_services.scoring.seasons.real_cards import Rankings
from femhundre_services.scoring.seasons.records import SeasonRecords
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.redis.keys import HEX_ID


class SeasonsBackup(Backup[SeasonRecord]):
    kind, name = SeasonRecord, "seasons"

    @staticmethod
    def fault_in(record: SeasonRecord) -> str:
        season = record.season
        if not (HEX_ID.fullmatch(season.season_id) and record.revision):
            return "a season needs an id and a revision"
        if not (record.deleted or (season.name and 0 < season.start_time.seconds <= season.end_time.seconds)):
            return "a season needs a name, a start and an end that is no earlier"
        return ""

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        record = line.season
        return (
            Progress("seasons", record.season.season_id, record.revision) if line.HasField("season") else None
        )

    async def is_worth_a_backup(self) -> bool:
        return bool(await SeasonRecords(self.store).all())

    async def records(self, export: Export) -> AsyncIterator[SeasonRecord]:
        for record in await SeasonRecords(self.store).all():
            yield record

    async def load_record(self, record: SeasonRecord) -> bool:
        """The later revision wins. One whose name is taken is loaded all the same, since none may be lost."""

        def later(stored: SeasonRecord | None) -> SeasonRecord:
            return stored if stored and stored.revision >= record.revision else record

        return await SeasonRecords(self.store).change(record.season.season_id, later, limits=False) is record


class Seasons(Feature):
    service = "scoring"
    calls = (SeasonCalls,)
    stores = ("fh:{results}:season*",)
    backup = SeasonsBackup
    personal = "Their wins, points and games in each season, by id."

    async def upgrade(self) -> None:
        await SeasonRecords(self.store).fill_index()  # Format 2 had no index of names.

    async def projections(self) -> list[Standings]:
        return [Standings(self.store, season) for season in await SeasonRecords(self.store).seasons()]

    async def download(self, player_id: str) -> Mapping[str, object]:
        page = self.process.one(Rankings).page
        lines = [(each.season, (await page(each, 0, 1, player_id))[1]) for each in await self.projections()]
        return {"seasons": [{"season": season, "standing": line} for season, line in lines if line]}

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        names = {each.season.season_id: each.season.name for each in await SeasonRecords(self.store).all()}
        for named in entries:
            named.season_name = names.get(named.entry.season_id, "")

"""The seasons' definitions. A deleted one leaves a record, so that an older backup does not bring it back."""

import hashlib

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.season_pb2 import Season, SeasonRecord
from femhundre_log.files.names import folded
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.store.records import Limit, Records
from femhundre_services.store.shared.results import RESULTS_CHANNEL
from femhundre_services.store.transaction import Transaction


def season_not_found() -> ApiError:
    return ApiError(ErrorReason.SEASON_NOT_FOUND, "No season has that id")


def standings_keys(record: SeasonRecord | None) -> tuple[str, ...]:
    """They depend on which games count, so a season that is changed is counted anew from the first result."""
    if record is None or record.deleted:
        return ()
    season = record.season
    counted = f"{season.start_time.seconds} {season.end_time.seconds} {season.private_tables}"
    prefix = f"fh:{{results}}:season:{season.season_id}:{hashlib.sha256(counted.encode()).hexdigest()[:12]}"
    return f"{prefix}:tallies", f"{prefix}:ranking"


class SeasonRecords(Records[SeasonRecord]):
    kind, key, index_key = SeasonRecord, "fh:{results}:seasons", "fh:{results}:seasons:names"

    def index_entries(self, record: SeasonRecord) -> dict[str, Limit]:
        claim = Limit(1, ApiError(ErrorReason.SEASON_NAME_TAKEN, "Another season has that name"))
        return (
            {}
            if record.deleted
            else {f"{digest(folded(record.season.name))}:{record.season.season_id}": claim}
        )

    def on_write(
        self, writing: Transaction, record_id: str, old: SeasonRecord | None, new: SeasonRecord | None
    ) -> None:
        for outdated in set(standings_keys(old)) - set(standings_keys(new)):
            writing.write("UNLINK", outdated)
        writing.announce(RESULTS_CHANNEL, record_id)

    async def all(self) -> list[SeasonRecord]:
        """Deleted ones too. The last to begin comes first."""
        return sorted(await super().all(), key=lambda r: (-r.season.start_time.seconds, r.season.season_id))

    async def seasons(self) -> list[Season]:
        return [record.season for record in await self.all() if not record.deleted]

    async def season(self, season_id: str) -> Season:
        if (record := await self.get(checked_id(season_id, "season_id"))) is None or record.deleted:
            raise season_not_found()
        return record.season

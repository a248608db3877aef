"""The seasons' definitions. A deleted one leaves its id, so that an older backup does not bring it back."""

from femhundre.v1.season_pb2 import Season, SeasonRecord
from femhundre_services.scoring.seasons.standings import Standings, standings_keys
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

_SAVE = Script(__package__, "save_season")
_SEASONS = "fh:{results}:seasons"


def _keys_in_use(record: SeasonRecord | None) -> set[str]:
    return set(standings_keys(record.season)) if record and not record.deleted else set()


class Seasons:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def record(self, season_id: str) -> SeasonRecord | None:
        stored = await self._store.call("HGET", _SEASONS, season_id)
        return SeasonRecord.FromString(stored) if stored else None

    async def records(self) -> list[SeasonRecord]:
        """Deleted ones too. The last to begin comes first."""
        records = map(SeasonRecord.FromString, await self._store.call("HVALS", _SEASONS))
        return sorted(records, key=lambda each: (-each.season.start_time.seconds, each.season.season_id))

    async def all(self) -> list[Season]:
        return [record.season for record in await self.records() if not record.deleted]

    async def save(self, record: SeasonRecord, before: SeasonRecord | None) -> bool:
        """A compare-and-set on the record that was read."""
        arguments: list[str | bytes] = [
            record.season.season_id,
            before.SerializeToString() if before else b"",
            record.SerializeToString(),
        ]
        outdated = _keys_in_use(before) - _keys_in_use(record)
        return bool(await self._store.run(_SAVE, [_SEASONS, *outdated], arguments))

    async def restore(self, record: SeasonRecord) -> bool:
        """Load one from a backup, unless the store has it or a later revision. Says whether it was loaded."""
        while True:
            stored = await self.record(record.season.season_id)
            if stored and stored.revision >= record.revision:
                return False
            if await self.save(record, stored):
                return True

    async def is_current(self, standings: Standings) -> bool:
        return standings.keys[0] in _keys_in_use(await self.record(standings.season.season_id))

    async def drop_if_outdated(self, standings: Standings) -> bool:
        """Call it after writing standings, since their season may have been changed or deleted meanwhile."""
        if await self.is_current(standings):
            return False
        await self._store.call("UNLINK", *standings.keys)
        return True

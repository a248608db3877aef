"""Whose challenges, offers of a rematch and score pads each player has blocked."""

from collections.abc import Collection, Sequence

from femhundre.v1.challenge_pb2 import BlocksRecord
from femhundre_services.store.records import Records


def without(record: BlocksRecord | None, player_ids: Collection[str]) -> BlocksRecord | None:
    """A record that becomes empty stays, so that an older backup does not bring its blocks back."""
    if record is None:
        return None
    kept = [each for each in record.blocked_ids if each not in player_ids]
    if kept == record.blocked_ids[:]:
        return record
    return BlocksRecord(player_id=record.player_id, blocked_ids=kept, revision=record.revision + 1)


class Blocks(Records[BlocksRecord]):
    kind, key = BlocksRecord, "fh:{lobby}:blocks"

    async def blocked_by(self, player_id: str) -> list[str]:
        return record.blocked_ids[:] if (record := await self.get(player_id)) else []

    async def blockers_of(self, player_id: str, among: Sequence[str]) -> list[str]:
        records = filter(None, await self.get_many(among))
        return [record.player_id for record in records if player_id in record.blocked_ids]

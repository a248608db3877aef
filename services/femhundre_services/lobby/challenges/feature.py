"""All that challenges add to the server. Their tables are kept with all other tables."""

from collections.abc import AsyncIterator, Mapping

from femhundre.v1.challenge_pb2 import BlocksRecord
from femhundre.v1.export_pb2 import ExportLine
from femhundre_services.lobby.challenges.calls import ChallengeCalls
from femhundre_services.runtime.backup import Backup, Export, Progress
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.blocks import Blocks, without


def _without_erased(record: BlocksRecord | None, erased: set[str]) -> BlocksRecord | None:
    return record and without(record, record.blocked_ids if record.player_id in erased else erased)


class BlocksBackup(Backup[BlocksRecord]):
    kind, name = BlocksRecord, "blocks"

    @staticmethod
    def fault_in(record: BlocksRecord) -> str:
        is_sound = record.revision and all(map(HEX_ID.fullmatch, [record.player_id, *record.blocked_ids]))
        return "" if is_sound else "blocks need players' ids and a revision"

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        record = line.blocks
        return Progress("blocks", record.player_id, record.revision) if line.HasField("blocks") else None

    async def records(self, export: Export) -> AsyncIterator[BlocksRecord]:
        async for record in Blocks(self.store).scan():
            yield record

    async def load_record(self, record: BlocksRecord) -> bool:
        """The later revision wins."""
        erased = await self.process.players.erased_among([record.player_id, *record.blocked_ids])
        loaded = _without_erased(record, erased)

        def later(stored: BlocksRecord | None) -> BlocksRecord | None:
            return stored if stored and stored.revision >= record.revision else loaded

        return await Blocks(self.store).change(record.player_id, later) is loaded


class Challenges(Feature):
    service = "lobby"
    calls = (ChallengeCalls,)
    stores = (Blocks.key,)
    backup = BlocksBackup
    personal = "Whom they have blocked, by id. Who has blocked them is those players' own secret."

    async def download(self, player_id: str) -> Mapping[str, object]:
        return {"blockedPlayerIds": await Blocks(self.store).blocked_by(player_id)}

    async def erase(self, erasing: Erasing) -> bool:
        blocks, erased = Blocks(self.store), set(erasing.player_ids)
        found = [each.player_id async for each in blocks.scan() if _without_erased(each, erased) != each]
        for player_id in found:
            await blocks.change(player_id, lambda record: _without_erased(record, erased))
        return bool(found)

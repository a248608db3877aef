"""The read-only tokens in a backup. Neither an import nor a restore undoes a withdrawal."""

import re
from collections.abc import AsyncIterator

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import ReadTokenRecord
from femhundre_services.runtime.backup import Backup, Export, Import, Progress
from femhundre_services.store.shared.read_tokens import ReadTokenRecords, token_id_of


def position_of(record: ReadTokenRecord) -> str:
    return f"{record.time.ToMicroseconds():018d}{token_id_of(record.token_hash)}"


class ReadTokensBackup(Backup[ReadTokenRecord]):
    kind, name = ReadTokenRecord, "read_tokens"

    @staticmethod
    def fault_in(record: ReadTokenRecord) -> str:
        is_sound = re.fullmatch("[0-9a-f]{64}", record.token_hash) and record.time.seconds > 0
        return "" if is_sound else "a read-only token needs its hash and a time"

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        record = line.read_token
        progress = Progress("read-only tokens", record.token_hash, 1 + record.withdrawn)
        return progress if line.HasField("read_token") else None

    async def records(self, export: Export) -> AsyncIterator[ReadTokenRecord]:
        for record in sorted(await ReadTokenRecords(self.store).all(), key=position_of):
            yield record

    async def load_record(self, record: ReadTokenRecord) -> bool:
        if (maker := await self.process.players.get(record.issuer.player_id)) and maker.account.erased:
            record.name = ""

        def merge(stored: ReadTokenRecord | None) -> ReadTokenRecord:
            if stored:
                stored.withdrawn |= record.withdrawn
            return stored or record

        return await ReadTokenRecords(self.store).change(token_id_of(record.token_hash), merge) is record

    async def carry_over(self, loading: Import) -> None:
        """Also those that the backup lacks, so that no later backup brings them back to life."""
        for record in loading.replaced_records(ReadTokenRecord):
            if record.withdrawn:
                await self.load_record(record)

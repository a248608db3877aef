"""The players in a backup. Neither an import nor a restore undoes an erasure, a ban or a sign-out."""

import copy
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_log.files.verifying import has_id_and_tokens
from femhundre_services.accounts.changing import AccountPart
from femhundre_services.runtime.backup import Backup, Counts, Export, Import, Progress
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.log import START
from femhundre_services.store.shared.devices import devices_of
from femhundre_services.store.shared.player_log import whole_records
from femhundre_services.store.shared.players import TokenTaken, UserNameTaken
from femhundre_services.store.shared.scrubbing import erase_record

_LOADED_AT_ONCE = 200
"""So many records may gather in Redis before they move to the archive."""
DROPPED_KEY = "fh:{players}:dropped"
"""The last records of players whom a restore has dropped, because they signed up after its backup.

A later backup may bring them back as they were before a ban, a lost role or a sign-out. The records hold no
names, since no erasure can reach a player who is not in the store.
"""


class PlayersBackup(AccountPart, Backup[PlayerRecord]):
    kind, name = PlayerRecord, "player_records"

    @staticmethod
    def progress_in(line: ExportLine) -> Progress | None:
        revision = math.inf if line.player.account.erased else line.player.revision
        return Progress("players", line.player.player_id, revision) if line.HasField("player") else None

    async def is_worth_a_backup(self) -> bool:
        return not await self.process.players.are_none()

    async def records(self, export: Export) -> AsyncIterator[PlayerRecord]:
        """A file with a gap would be refused whole. So a later record stands in for one that is damaged."""
        revisions: dict[str, int] = defaultdict(int)
        log, after = self.process.players.log, START
        try:
            damaged = await log.count_lost()
        except ArchiveUnavailable:
            if not export.may_lack_archive:
                raise
            after, damaged, _ = await log.trimmed()

        def up_to(record: PlayerRecord) -> Iterator[PlayerRecord]:
            for revision in range(revisions[record.player_id] + 1, record.revision + 1):
                numbered = record if revision == record.revision else copy.copy(record)
                revisions[record.player_id] = numbered.revision = revision
                yield numbered

        def fits(record: PlayerRecord) -> bool:
            return (
                has_id_and_tokens(record) and 0 < record.revision - revisions[record.player_id] <= damaged + 1
            )

        async for record in whole_records(stored async for _, stored in log.entries(after)):
            if record and fits(record):
                for numbered in up_to(record):
                    yield numbered
            else:
                damaged += 1
        if damaged:
            export.note(
                f"Damaged player records, each replaced by that player's next or current one: {damaged}"
            )
            async for record in self.process.players.scan():
                for numbered in up_to(record) if fits(record) else ():
                    yield numbered

    async def load(self, loading: Import) -> None:
        """An erasure wins, whichever of the store and the file knows of it."""
        loading.counts[self.name], players = Counts(), self.process.players
        loading.erased |= {record.player_id for record, _ in loading.spool.players() if record.account.erased}
        loading.erased |= {r.player_id for r in loading.replaced_records(PlayerRecord) if r.account.erased}
        for player_id in loading.erased:
            with suppress(ApiError):  # The store does not have them.
                await self.change(player_id, erase_record)
        has_gaps, position = await players.log.count_lost(), 0
        for count, (record, before) in enumerate(loading.spool.players(), 1):
            if record.player_id in loading.erased:
                for each in filter(None, (record, before)):
                    erase_record(each)
            is_new, problem = await self._load(record, before)
            loading.count(self.name, is_new, problem)
            if has_gaps and not (is_new or problem):
                position = await players.log.fill_in(record, position)
            if count % _LOADED_AT_ONCE == 0:
                await players.log.move()
        # A record of each of the rest keeps a later import from bringing them back.
        for player_id in loading.erased - await players.erased_ids():
            erase_record(record := PlayerRecord(player_id=player_id, revision=1))
            await players.save(record, None)
        await self._bring_back_dropped()
        if loading.counts[self.name].loaded:
            await players.log.move()

    async def _load(self, record: PlayerRecord, before: PlayerRecord | None) -> tuple[bool, str | None]:
        try:
            if await self.process.players.save(record, before):
                return True, None
        except UserNameTaken:
            return False, f"player {record.player_id}: another player in the store has their user name"
        except TokenTaken:
            pass
        if await self._is_known(record):
            return False, None
        return False, f"player {record.player_id}: revision {record.revision} differs from the stored one"

    async def _is_known(self, record: PlayerRecord) -> bool:
        """Whether the store has this record, or a later one. It knows every token that a player has had."""
        stored = await self.process.players.get(record.player_id)
        if stored and stored.account.erased:
            return True
        if stored is None or stored.revision <= record.revision:
            return stored == record
        owners = [await self.process.players.by_token(device.token_hash) for device in devices_of(record)]
        return all(owner and owner.player_id == record.player_id for owner in owners)

    async def _bring_back_dropped(self) -> None:
        """Give those who are in the store again the access that they had last."""
        for known in map(PlayerRecord.FromString, await self.store.call("HVALS", DROPPED_KEY)):

            def decide(stored: PlayerRecord | None, known: PlayerRecord = known) -> PlayerRecord | None:
                if stored is None or stored.account.erased or not _is_later(known, stored):
                    return stored
                known.name, known.account.user_name = stored.name, stored.account.user_name
                known.revision = stored.revision + 1
                return known

            with suppress(TokenTaken):
                if await self.process.players.change(known.player_id, decide) is None:
                    continue
            await self.store.call("HDEL", DROPPED_KEY, known.player_id)

    async def carry_over(self, loading: Import) -> None:
        histories = defaultdict(list)
        for record in loading.replaced_records(PlayerRecord):
            histories[record.player_id].append(record)
        for player_id, history in histories.items():
            if restored := await self.process.players.get(player_id):
                if not restored.account.erased:
                    await self._append_later_records(restored, history, loading)
            elif history[-1].revision > 1:
                await self.store.call("HSET", DROPPED_KEY, player_id, _without_names(history[-1]))
        async for record in self.process.players.scan():
            for feature in self.process.features if record.account.HasField("ban") else ():
                await feature.shut_out(record.player_id)

    async def _append_later_records(
        self, stored: PlayerRecord, history: list[PlayerRecord], loading: Import
    ) -> None:
        """Each record holds the whole player, so this needs no list of fields."""
        save, player_id = self.process.players.save, stored.player_id
        same = [index for index, record in enumerate(history) if _unnumbered(record) == _unnumbered(stored)]
        # Times decide only between histories that have parted, since a clock can be set back.
        for record in (
            history[same[-1] + 1 :] if same else [each for each in history if _is_later(each, stored)]
        ):
            record.revision = stored.revision + 1
            with suppress(TokenTaken):
                try:
                    is_saved = await save(record, stored)
                except UserNameTaken:
                    record.account.user_name = ""
                    is_saved = await save(record, stored)
                    if record is history[-1]:
                        loading.warn(f"Player {player_id} has lost their user name to a player in the backup")
                stored = record if is_saved else stored
            if stored is not record:
                loading.warn(f"A later change to player {player_id} conflicts with the backup, and is lost")


def _is_later(record: PlayerRecord, other: PlayerRecord) -> bool:
    return record.time.ToNanoseconds() > other.time.ToNanoseconds()


def _unnumbered(record: PlayerRecord) -> PlayerRecord:
    (record := copy.copy(record)).revision = 0
    return record


def _without_names(record: PlayerRecord) -> bytes:
    record = copy.deepcopy(record)
    record.name = record.account.user_name = ""
    if record.account.HasField("ban"):
        record.account.ban.reason = ""
    for device in record.account.devices:
        device.name = ""
    return record.SerializeToString()

"""What a restore keeps of the data that it replaces: erasures, and who may come in.

It is read from the folder that the restore has set aside, so it outlasts an interruption.
"""

import copy
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from femhundre.v1.audit_pb2 import AuditEntry
from femhundre.v1.export_pb2 import ClubAccess
from femhundre.v1.log_pb2 import InvitationRecord, PlayerRecord
from femhundre_log import LogError
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import verified_parts
from femhundre_services.accounts.invitations.records import Invitations
from femhundre_services.accounts.players import dropped
from femhundre_services.operations.admin import unseating
from femhundre_services.operations.backup.replaced_data import ACCOUNTS, ARCHIVE, REDIS_FILES
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.players import PlayerLog, Saved

Record = TypeVar("Record")


class Carried:
    def __init__(self, aside: Path) -> None:
        """Raises OperatorError if what lies in `aside` cannot be read."""
        self._aside = aside
        self._parts = _parts_of(aside / ACCOUNTS) if (aside / ACCOUNTS).exists() else []

    def erased_ids(self) -> set[str]:
        erased = {record.player_id for record in self._all(PlayerRecord) if record.account.erased}
        archive = f"{(self._aside / ARCHIVE).as_uri()}?mode=ro"  # It knows them even if Redis is lost.
        with suppress(sqlite3.Error), closing(sqlite3.connect(archive, uri=True)) as db:
            erased.update(player_id for (player_id,) in db.execute("SELECT player_id FROM erased_players"))
        return erased

    def may_have_been_closed(self) -> bool:
        """A Redis that did not start may have lost the very write that closed the club."""
        return ClubAccess(members_only=True) in self._parts or (self._aside / REDIS_FILES).exists()

    async def apply(self, store: Store, settings: Settings, notes: list[str]) -> None:
        """Call it when the backup has been loaded."""
        histories: dict[str, list[PlayerRecord]] = {}
        for record in self._all(PlayerRecord):
            histories.setdefault(record.player_id, []).append(record)
        players, gone = PlayerLog(store), []
        for player_id, history in histories.items():
            if (restored := (await players.by_ids([player_id]))[0]) is None:
                gone.append(history[-1])
            elif not restored.account.erased:
                await _append_later_records(players, restored, history, notes)
        await dropped.remember(store, (record for record in gone if record.revision > 1))
        await self._end_invitations(Invitations(store), [history[-1] for history in histories.values()])
        for entry in self._all(AuditEntry):
            await AuditLog(store).restore(entry)
        async for records in players.latest_records():
            for record in records:
                if record.account.HasField("ban"):
                    await unseating.hand_seats_over(store, settings, record.player_id)

    def _all(self, kind: type[Record]) -> Iterator[Record]:
        return (part for part in self._parts if isinstance(part, kind))

    async def _end_invitations(self, invitations: Invitations, players: list[PlayerRecord]) -> None:
        """Also those that the backup lacks, so that no later one brings them back open."""
        uses = Counter(player.account.invitation_id for player in players)
        for record in self._all(InvitationRecord):
            found = await invitations.by_id(record.invitation_id)
            # Its uses are counted from the players, and those who came after the backup are gone.
            record.withdrawn |= (found.used if found else 0) < record.uses <= uses[record.invitation_id]
            if record.withdrawn:
                await invitations.restore(record)


async def _append_later_records(
    players: PlayerLog, stored: PlayerRecord, history: list[PlayerRecord], notes: list[str]
) -> None:
    """Each record holds the whole player, so this needs no list of fields."""
    same = [index for index, record in enumerate(history) if _unnumbered(record) == _unnumbered(stored)]
    # Times decide only between histories that have parted, since a clock can be set back.
    by_time = [record for record in history if record.time.ToNanoseconds() > stored.time.ToNanoseconds()]
    for record in history[same[-1] + 1 :] if same else by_time:
        record.revision = stored.revision + 1
        if (saved := await players.save(record, stored)) is Saved.USER_NAME_TAKEN:
            record.account.user_name = ""
            saved = await players.save(record, stored)
            if record is history[-1]:
                notes.append(f"Player {record.player_id} has lost their user name to a player in the backup")
        if saved is Saved.SAVED:
            stored = record
        else:
            notes.append(
                f"A later change to player {record.player_id} conflicts with the backup, and is lost"
            )


def _parts_of(file: Path) -> list[object]:
    try:
        with file.open("rb") as stream:
            return list(verified_parts(ExportFile(stream)))
    except (OSError, LogError) as error:
        raise OperatorError(
            f"cannot read {file}, which says whose access has ended: {error}. Move it away to do without it"
        ) from error


def _unnumbered(record: PlayerRecord) -> bytes:
    record = copy.copy(record)
    record.revision = 0
    return record.SerializeToString()

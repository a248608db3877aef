"""What a restore keeps of the data that it replaces: erasures, and who may come in.

It is read from the folders that restores have set aside. So it outlasts an interruption, and a player
whom one restore drops is still banned when a later one brings them back.
"""

import copy
import sqlite3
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
from femhundre_services.operations.backup.replaced_data import ACCOUNTS, ARCHIVE
from femhundre_services.store import membership
from femhundre_services.store.audit_log import AuditLog
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.invitations import Invitations
from femhundre_services.store.players import PlayerLog, Saved
from femhundre_services.store.redis.connection import Store

Record = TypeVar("Record")


class Carried:
    def __init__(self, aside: Path) -> None:
        """`aside` is this restore's folder. Those of earlier restores lie beside it."""
        self._aside = aside
        self._parts = {file.parent: _parts_of(file) for file in sorted(aside.parent.glob(f"*/{ACCOUNTS}"))}

    def erased_ids(self) -> set[str]:
        erased = {record.player_id for record in self._all(PlayerRecord) if record.account.erased}
        for file in self._aside.parent.glob(f"*/{ARCHIVE}"):  # It knows them even if Redis is lost.
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db,
            ):
                erased.update(
                    player_id for (player_id,) in db.execute("SELECT player_id FROM erased_players")
                )
        return erased

    async def apply(self, store: Store, notes: list[str]) -> None:
        """Call it when the backup has been loaded."""
        if ClubAccess(members_only=True) in self._parts.get(self._aside, []):
            await membership.set_access(store, "members")
        await self._players(PlayerLog(store), notes)
        await self._invitations(Invitations(store))
        for entry in self._all(AuditEntry):
            await AuditLog(store).restore(entry)

    def _all(self, kind: type[Record]) -> Iterator[Record]:
        return (part for parts in self._parts.values() for part in parts if isinstance(part, kind))

    async def _players(self, players: PlayerLog, notes: list[str]) -> None:
        """Each record holds the whole player, so the later ones are appended with no look at their fields."""
        latest: dict[str, PlayerRecord] = {}
        known = set()
        async for _, record in players.records():
            latest[record.player_id] = record
            known.add(_unnumbered(record))
        previous: dict[str, bytes] = {}
        for record in self._all(PlayerRecord):
            player_id, content, stored = record.player_id, _unnumbered(record), latest.get(record.player_id)
            before, previous[player_id] = previous.get(player_id), content
            if stored is None or stored.account.erased or content in known:
                continue
            # Times decide only between histories that have parted, since a clock can be set back.
            if before == _unnumbered(stored) or record.time.ToNanoseconds() > stored.time.ToNanoseconds():
                later = copy.copy(record)
                later.revision = stored.revision + 1
                if await players.save(later, stored) is Saved.SAVED:
                    latest[player_id] = later
                    known.add(content)
                else:
                    notes.append(
                        f"A later change to player {player_id} conflicts with the backup, and is lost"
                    )

    async def _invitations(self, invitations: Invitations) -> None:
        users: dict[str, set[str]] = {}
        for player in self._all(PlayerRecord):
            users.setdefault(player.account.invitation_id, set()).add(player.player_id)
        for record in self._all(InvitationRecord):
            if (found := await invitations.by_id(record.invitation_id)) is None:
                continue
            # Its uses are counted from the players, and those who came after the backup are gone.
            was_used_up = found.used < record.uses <= len(users.get(record.invitation_id, ()))
            if record.withdrawn or was_used_up:
                await invitations.withdraw(record.invitation_id)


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

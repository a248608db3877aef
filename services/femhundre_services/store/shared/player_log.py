"""Every record that each player has had. An entry leaves out the devices that have not changed."""

import copy
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from functools import partial

from google.protobuf.message import DecodeError
from sqlalchemy import Connection, select

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.archive.database import writing
from femhundre_services.store.archive.erasing import erased_among
from femhundre_services.store.archive.schema import PLAYER_RECORDS
from femhundre_services.store.long_log import LongLog, as_bytes
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.rewriting import values_with
from femhundre_services.store.shared.scrubbing import scrub_record

PLAYERS_KEY = "fh:{players}:log"
_FEWEST_DEVICES = 2
"""A record that follows one with fewer is stored whole, so that damage to one entry spoils no other."""


def parse_record(stored: bytes) -> PlayerRecord | None:
    """None if the record is damaged."""
    with suppress(DecodeError):
        return PlayerRecord.FromString(stored)
    return None


def entry_for(record: PlayerRecord, before: PlayerRecord) -> bytes:
    (entry := copy.copy(record)).ClearField("unchanged")
    earlier, account = before.account.devices, entry.account
    if account.devices and _FEWEST_DEVICES <= len(earlier) <= 64 and record.revision == before.revision + 1:
        for number, device in enumerate(earlier):
            if account.devices and account.devices[0] == device:
                del account.devices[0]
                entry.unchanged.devices |= 1 << number
        if entry.unchanged.devices and account.password_hash == before.account.password_hash:
            account.password_hash, entry.unchanged.password_hash = "", True
    return entry.SerializeToString()


async def whole_records(entries: AsyncIterable[bytes]) -> AsyncIterator[PlayerRecord | None]:
    """The record that each entry stands for. None if it is damaged, or depends on one that is."""
    latest: dict[str, PlayerRecord] = {}
    async for stored in entries:
        if (record := parse_record(stored)) and record.HasField("unchanged"):
            record = _completed(record, latest.get(record.player_id))
        if record and len(record.account.devices) >= _FEWEST_DEVICES:
            latest[record.player_id] = copy.copy(record)
        yield record


def _completed(entry: PlayerRecord, before: PlayerRecord | None) -> PlayerRecord | None:
    if before is None or entry.revision != before.revision + 1:
        return None
    kept = [
        each for number, each in enumerate(before.account.devices) if entry.unchanged.devices >> number & 1
    ]
    for number, device in enumerate(kept):
        entry.account.devices.insert(number, device)
    if entry.unchanged.password_hash:
        entry.account.password_hash = before.account.password_hash
    entry.ClearField("unchanged")
    return entry


class PlayerLog(LongLog):
    table, sequence_bits = PLAYER_RECORDS, 21

    def __init__(self, store: Store) -> None:
        super().__init__(store, PLAYERS_KEY)

    def put(self, connection: Connection, after: int, entries: dict[int, bytes]) -> None:
        with writing(connection):
            # Any other rows in this range are from before Redis was set back.
            connection.execute(
                PLAYER_RECORDS.delete().where(PLAYER_RECORDS.c.position.between(after + 1, max(entries)))
            )
            _insert(connection, entries)

    async def records_of(self, player_id: str) -> list[PlayerRecord]:
        """One player's sound records, oldest first."""

        async def entries() -> AsyncIterator[bytes]:
            while True:
                trimmed, tail = await self.trimmed(), await values_with(self.store, self.key, player_id)
                if trimmed == await self.trimmed():
                    break
            read = partial(_rows_of, player_id=player_id, until=self.number(trimmed.position))
            for stored in (*(await self.store.archive.run(read) if trimmed.entries else {}).values(), *tail):
                yield stored

        return [
            record async for record in whole_records(entries()) if record and record.player_id == player_id
        ]

    async def fill_in(self, record: PlayerRecord, after: int) -> int:
        """Give an older archive a record that it has lost, just after a position. Gives the record's own."""
        until = self.number((await self.trimmed()).position)
        tail = map(parse_record, await values_with(self.store, self.key, record.player_id))
        if any(
            each and (each.player_id, each.revision) == (record.player_id, record.revision) for each in tail
        ):
            return until

        def fill(connection: Connection) -> int:
            with writing(connection):
                for position, stored in _rows_of(connection, record.player_id, until).items():
                    if (known := parse_record(stored)) and known.revision == record.revision:
                        return position
                is_taken = connection.scalar(select(PLAYER_RECORDS.c.position).filter_by(position=after + 1))
                if after < until and not is_taken:
                    _insert(connection, {after + 1: record.SerializeToString()})
            return after + 1

        return await write_archive(self.store, fill)


def _rows_of(connection: Connection, player_id: str, until: int) -> dict[int, bytes]:
    query = select(PLAYER_RECORDS.c.position, PLAYER_RECORDS.c.value).filter_by(player_id=player_id)
    return {
        position: as_bytes(value)
        for position, value in sorted(connection.execute(query))
        if position <= until
    }


def _insert(connection: Connection, entries: dict[int, bytes]) -> None:
    owners = {
        position: (record.player_id or None)
        if (record := parse_record(stored)) and record.player_id.isprintable()
        else None
        for position, stored in entries.items()
    }
    erased = erased_among(connection, None if None in owners.values() else set(filter(None, owners.values())))
    rows = [
        {"position": at, "value": scrub_record(stored, erased) if erased else stored, "player_id": owners[at]}
        for at, stored in entries.items()
    ]
    connection.execute(PLAYER_RECORDS.insert(), rows)

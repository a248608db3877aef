"""Takes names out of the archive. These functions block, so they are called through `Archive.run`."""

import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError
from sqlalchemy import Connection, select

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre_services.store.archive.database import sole_writer, writing
from femhundre_services.store.archive.schema import ERASED_PLAYERS, LOGS, SEATS
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.shared.scrubbing import blanked, scrub_commit

_ZLIB_CHECKSUM_BYTES = 4


def mark_erased(connection: Connection, player_ids: Collection[str]) -> list[str]:
    """Gives their archived games. From now on, a game that is archived loses their names on its way in."""
    with writing(connection):
        connection.execute(ERASED_PLAYERS.delete().where(ERASED_PLAYERS.c.player_id.in_(player_ids)))
        connection.execute(ERASED_PLAYERS.insert(), [{"player_id": each} for each in player_ids])
    return list(
        connection.scalars(select(SEATS.c.game_id).where(SEATS.c.player_id.in_(player_ids)).distinct())
    )


def scrub_logs(connection: Connection, game_ids: Sequence[str], player_ids: Collection[str]) -> bool:
    """Says whether any of the games held a name."""
    has_names = False
    with writing(connection):
        for game_id, stored in connection.execute(select(LOGS).where(LOGS.c.game_id.in_(game_ids))).all():
            if isinstance(stored, bytes) and (scrubbed := _scrubbed(stored, player_ids)) != stored:
                connection.execute(LOGS.update().where(LOGS.c.game_id == game_id).values(commits=scrubbed))
                has_names = True
    return has_names


def drop_old_pages(connection: Connection) -> None:
    """SQLite overwrites what is replaced, but its write-ahead log keeps the pages as they were."""
    if connection.dialect.name == "sqlite":
        with sole_writer(connection):
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise ArchiveUnavailable(
                    "Another program is reading the archive, so its write-ahead log cannot be emptied"
                )


def _scrubbed(stored: bytes, player_ids: Collection[str]) -> bytes:
    try:
        log = ArchivedLog.FromString(zlib.decompress(stored))
        first = log.commits[0]
    except (zlib.error, DecodeError, IndexError):
        readable = _readable_part(stored)
        if (scrubbed := blanked(readable, player_ids)) == readable:
            return stored
        return zlib.compress(scrubbed)[:-_ZLIB_CHECKSUM_BYTES]  # so that it is still known to be damaged
    log.commits[0] = scrub_commit(first, player_ids)
    return stored if log.commits[0] == first else zlib.compress(log.SerializeToString())


def _readable_part(damaged: bytes) -> bytes:
    """What comes before the damage. The two bytes of zlib's header are passed over."""
    stream, readable = zlib.decompressobj(-zlib.MAX_WBITS), bytearray()
    with suppress(zlib.error):
        for at in range(2, len(damaged)):
            readable += stream.decompress(damaged[at : at + 1])
    return bytes(readable)

"""Takes names out of the archive. These functions block, so they are called through `Archive.run`."""

import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError
from sqlalchemy import ColumnElement, Connection, Table, select

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre_services.store.archive.database import replace_rows, writing
from femhundre_services.store.archive.schema import (
    ERASED_PLAYERS,
    GAMES,
    LOGS,
    PLAYER_RECORDS,
    RESULTS,
    SEATS,
    UNLISTED,
)
from femhundre_services.store.shared.scrubbing import blanked, scrub_commit, scrub_record, scrub_result

_ZLIB_CHECKSUM_BYTES = 4


def mark_erased(connection: Connection, player_ids: Collection[str]) -> list[str]:
    """Gives the games that may name them. From now on, all that is archived loses their names first."""
    with writing(connection):
        rows = [{"player_id": each} for each in player_ids]
        replace_rows(connection, ERASED_PLAYERS.c.player_id, player_ids, rows)
    seated = select(SEATS.c.game_id).where(SEATS.c.player_id.in_(player_ids))
    return list(connection.scalars(seated.union(select(UNLISTED.c.game_id))))


def erased_among(connection: Connection, player_ids: Collection[str] | None) -> list[str]:
    """With None, all who are erased: a damaged value may name anyone."""
    query = select(ERASED_PLAYERS)
    if player_ids is not None:
        query = query.where(ERASED_PLAYERS.c.player_id.in_(player_ids))
    return list(connection.scalars(query))


def scrub_results(connection: Connection, game_ids: Sequence[str], player_ids: Collection[str]) -> bool:
    """Says whether any of the games' results held a name. With no games, it looks at the damaged results."""
    positions = select(GAMES.c.position).where(GAMES.c.game_id.in_(game_ids))
    wanted = RESULTS.c.position.in_(positions) if game_ids else RESULTS.c.damaged
    return _scrub_values(connection, RESULTS, wanted, lambda stored: scrub_result(stored, player_ids))


def scrub_records(connection: Connection, player_ids: Collection[str]) -> bool:
    """Says whether any of the players' old records held a name."""
    wanted = PLAYER_RECORDS.c.player_id.in_(player_ids) | PLAYER_RECORDS.c.player_id.is_(None)
    return _scrub_values(connection, PLAYER_RECORDS, wanted, lambda stored: scrub_record(stored, player_ids))


def _scrub_values(
    connection: Connection, table: Table, wanted: ColumnElement[bool], scrub: Callable[[bytes], bytes]
) -> bool:
    has_names = False
    with writing(connection):
        for position, stored in connection.execute(
            select(table.c.position, table.c.value).where(wanted)
        ).all():
            if isinstance(stored, bytes) and (scrubbed := scrub(stored)) != stored:
                connection.execute(table.update().where(table.c.position == position).values(value=scrubbed))
                has_names = True
    return has_names


def scrub_logs(connection: Connection, game_ids: Sequence[str], player_ids: Collection[str]) -> bool:
    """Says whether any of the games held a name."""
    has_names = False
    with writing(connection):
        for game_id, stored in connection.execute(select(LOGS).where(LOGS.c.game_id.in_(game_ids))).all():
            if isinstance(stored, bytes) and (scrubbed := _scrubbed(stored, player_ids)) != stored:
                connection.execute(LOGS.update().where(LOGS.c.game_id == game_id).values(commits=scrubbed))
                has_names = True
    return has_names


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
